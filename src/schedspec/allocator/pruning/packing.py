"""Bounds for items of different sizes that must go into bins: shares, counters, and groups of devices."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import gcd

from schedspec.allocator.pruning.bits import members, union
from schedspec.allocator.pruning.matching import match_groups

Item = tuple[int, int, int]
"""Its size, how many there are of it, and the devices that it could use."""
Bin = tuple[int, int]
"""Its room, and its devices."""

_FINEST_GRAIN = 1 << 16
"""The most units in a bin for which all sums of items are worked out."""


def can_pack(items: Sequence[Item], bins: Sequence[Bin]) -> bool:
    """False only if the items cannot all go in."""
    if not items:
        return True
    unit = gcd(*[size for size, _, _ in items])
    reach = dict.fromkeys([mask for _, _, mask in items], 0)
    for number, (_, devices) in enumerate(bins):
        for mask in reach:
            if mask & devices:
                reach[mask] |= 1 << number
    rooms = [room // unit for room, _ in bins]
    loose = []
    for size, count, mask in items:
        if reach[mask].bit_count() == 1:
            rooms[reach[mask].bit_length() - 1] -= size // unit * count
        else:
            loose.append((size // unit, count, reach[mask]))
    if min(rooms, default=0) < 0:
        return False
    if not loose:
        return True
    scopes = {scope for _, _, scope in loose}
    everywhere = union(scopes)
    if not _sizes_fit(loose, [rooms[number] for number in members(everywhere)]):
        return False
    for scope in scopes - {everywhere}:
        confined = sum([size * count for size, count, within in loose if not within & ~scope])
        if confined > sum([rooms[number] for number in members(scope)]):
            return False
    if len(scopes) == 1:
        return True
    smallest, total = min(loose)[0], sum([count for _, count, _ in loose])
    limits = [(min(room // smallest, total), 1 << number) for number, room in enumerate(rooms)]
    return match_groups([(count, scope) for _, count, scope in loose], limits)


def _sizes_fit(items: list[Item], rooms: list[int]) -> bool:
    """Bin packing's bounds, as if any item could go into any bin."""
    sizes = sorted([size for size, count, _ in items for _ in range(count)])
    totals = [0, *accumulate(sizes)]
    rooms = _fillable(rooms, sizes)
    if totals[-1] > sum(rooms):
        return False
    for start, size in enumerate(sizes):
        if start and size == sizes[start - 1]:
            continue
        # Of the items this large or larger: how many fit at best, and how many times this size they hold.
        if (
            sum([bisect_right(totals, totals[start] + room) - 1 - start for room in rooms])
            < len(sizes) - start
        ):
            return False
        if sum([room // size for room in rooms]) < sum([larger // size for larger in sizes[start:]]):
            return False
    return True


def _subset_sums(sizes: Iterable[int], largest: int) -> int:
    """Bit n is set if some of the sizes add up to n."""
    sums, within = 1, (2 << largest) - 1
    for size in sizes:
        if size <= largest:
            sums |= sums << size & within
    return sums


def _fillable(rooms: list[int], sizes: list[int]) -> list[int]:
    """A bin is worth only as much as some of the items add up to."""
    if not rooms or max(rooms) >= _FINEST_GRAIN:
        return rooms
    sums = _subset_sums(sizes, max(rooms))
    return [(sums & (2 << room) - 1).bit_length() - 1 for room in rooms]


def wasteful_bins(items: list[Item], bins: list[Bin]) -> dict[int, int] | None:
    """For each size, the bins in which it would leave more room unfilled than can be spared.

    None if the bins cannot be filled well enough with just as many of each size as there are.
    """
    unit = gcd(*[size for size, _, _ in items]) or 1
    sizes = [size // unit for size, count, _ in items for _ in range(count)]
    rooms = _fillable([room // unit for room, _ in bins], sizes)
    slack = sum(rooms) - sum(sizes)
    if slack < 0:
        return None
    if slack >= max(sizes, default=0) or max(rooms) >= _FINEST_GRAIN:
        return {}
    wasteful, near_enough = {}, (2 << slack) - 1
    for size in set(sizes):
        number = sizes.count(size)
        # Shifted, so that the window of `near_enough` at n covers the sums from n - slack to n.
        others = _subset_sums([each for each in sizes if each != size], max(rooms)) << slack
        takes = {
            room: [
                many
                for many in range(min(number, room // size) + 1)
                if others >> room - many * size & near_enough
            ]
            for room in set(rooms)
        }
        if not sum([takes[room][0] for room in rooms]) <= number <= sum([takes[room][-1] for room in rooms]):
            return None
        wasteful[size * unit] = union(
            [each for (_, each), room in zip(bins, rooms, strict=True) if not takes[room][-1]]
        )
    return wasteful
