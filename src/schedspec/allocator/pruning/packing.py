"""Bounds for items of different sizes that must go into bins: shares, counters, and groups of devices."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import gcd

from schedspec.allocator.pruning.bits import masks_by, members, union
from schedspec.allocator.pruning.matching import match_groups
from schedspec.allocator.pruning.model import Ask, Model
from schedspec.allocator.pruning.state import State

Item = tuple[int, int, int]
"""Its size, how many there are of it, and the devices that it could use."""
Bin = tuple[int, int]
"""Its room, and its devices."""

_FINEST_GRAIN = 1 << 16


class Measure:
    """Resources that can be added up, such as every GPU's memory, in bins that no pick spans."""

    def __init__(self, model: Model, resources: list[int]) -> None:
        self._model, self._resources = model, set(resources)
        self._is_counter = resources[0] < model.counter_count
        blocks = model.blocks if self._is_counter else [model.users[each] for each in resources]
        bins = ((block, [each for each in resources if model.users[each] & block]) for block in blocks)
        self._bins = [(block, inside) for block, inside in bins if inside]
        self._sizes: dict[object, list[tuple[int, int]]] = {}
        self._smallest = {ask: self._by_size(ask) for ask in model.asks}

    def size(self, ask: Ask, mask: int) -> int:
        """The least that a pick from `mask` draws."""
        for size, devices in self._smallest[ask]:
            if devices & mask:
                return size
        return 0

    def weight(self, ask: Ask) -> float:
        """The part of the largest bin that one pick fills."""
        room = max(sum(self._model.left[each] for each in inside) for _, inside in self._bins)
        return self.size(ask, ask.mask) / room if room > 0 else 0

    def holds(self, state: State) -> bool:
        masks, counts, items = state.masks, state.counts, []
        # A shareable device draws its counters once, so only a sole user can be charged for them.
        free = _used_twice(state) & self._model.shareable | state.paid if self._is_counter else 0
        for asks in state.needs.values():
            ask = asks[0]
            size, count, mask = self.size(ask, masks[ask.index]), counts[ask.index], masks[ask.index]
            for ask in asks[1:]:
                size = min(size, self.size(ask, masks[ask.index]))
                count, mask = min(count, counts[ask.index]), mask | masks[ask.index]
            if size and not mask & free:
                items.append((size, count, mask))
        live, left, users = union(item[2] for item in items), state.left, self._model.users
        bins = [
            (sum([left[each] for each in inside if users[each] & live]), block)
            for block, inside in self._bins
            if block & live
        ]
        return can_pack(items, bins)

    def _by_size(self, ask: Ask) -> list[tuple[int, int]]:
        if ask.is_trap:
            return []
        key = ask.mask, None if self._is_counter else id(ask.shares)
        if key not in self._sizes:
            sized = ((self._drawn(ask, device), device) for device in members(ask.mask))
            self._sizes[key] = sorted(masks_by(sized).items())
        return self._sizes[key]

    def _drawn(self, ask: Ask, device: int) -> int:
        draws = self._model.counters[device] if self._is_counter else ask.shares.get(device, ())
        return sum([amount for resource, amount in draws if resource in self._resources])


def measures(model: Model) -> Iterator[Measure]:
    """Resources of one name. Also counters of one size, which are often the slices of one whole."""
    alike: dict[object, list[int]] = {}
    for resource, name in enumerate(model.names):
        is_counter = resource < model.counter_count
        alike.setdefault((is_counter, name), []).append(resource)
        if is_counter:
            alike.setdefault(model.left[resource], []).append(resource)
    for resources in dict.fromkeys(map(tuple, alike.values())):
        users = union(model.users[each] for each in resources)
        if any(ask.mask and not ask.mask & ~users for ask in model.asks):
            yield Measure(model, list(resources))


def _used_twice(state: State) -> int:
    once = twice = 0
    for mask in state.masks if state.model.shareable else ():
        twice |= once & mask
        once |= mask
    return twice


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
    if rooms and max(rooms) < _FINEST_GRAIN:
        # A bin is worth only as much as some of the items add up to.
        sums, within = 1, (2 << max(rooms)) - 1
        for size in sizes:
            sums |= sums << size & within if size < _FINEST_GRAIN else 0
        rooms = [(sums & (2 << room) - 1).bit_length() - 1 for room in rooms]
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
