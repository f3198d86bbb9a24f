"""Sets of devices as the bits of an int."""

from collections.abc import Hashable, Iterable, Iterator
from functools import reduce
from operator import or_
from typing import TypeVar

_Label = TypeVar("_Label", bound=Hashable)


def members(mask: int) -> Iterator[int]:
    while mask:
        bit = mask & -mask
        yield bit.bit_length() - 1
        mask ^= bit


def lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def masks_by(labelled: Iterable[tuple[_Label, int]]) -> dict[_Label, int]:
    """Gathers (label, member) pairs into a mask for each label."""
    masks: dict[_Label, int] = {}
    for label, member in labelled:
        masks[label] = masks.get(label, 0) | 1 << member
    return masks


def merge_overlapping(masks: Iterable[int]) -> list[int]:
    """The connected components of these sets."""
    merged: list[int] = []
    seen = 0
    for mask in dict.fromkeys(masks):
        if mask & seen:
            mask |= union(other for other in merged if other & mask)
            merged = [other for other in merged if not other & mask]
        merged.append(mask)
        seen |= mask
    return merged
