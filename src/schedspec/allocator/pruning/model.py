"""One node's allocation problem as numbers and bit masks.

Devices are numbered, and a mask is a set of them. An `Ask` is one option of a request, with the devices that
could serve it before any pick. A `Tie` is a matchAttribute or distinctAttribute constraint between asks.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from schedspec.allocator.devices import Device, Values
from schedspec.allocator.ledger import Ledger
from schedspec.allocator.outcomes import AbortError
from schedspec.allocator.pruning.bits import masks_by, members, merge_overlapping, union
from schedspec.allocator.pruning.ties import Column, constraint_columns, group_columns
from schedspec.allocator.requests import Constraint, Option
from schedspec.allocator.search import Search
from schedspec.kube.quantity import Amount

Draws = tuple[tuple[int, int], ...]
"""(resource, amount) pairs. A resource is a counter, or one capacity of one shareable device."""

_NANO = 10**9


@dataclass(eq=False, slots=True)
class Ask:
    """A need for `count` devices out of `mask`.

    With `is_error`, it stands for the search reaching one device on which one of the option's expressions fails.
    """

    index: int
    request: int
    option: Option
    count: int
    mask: int
    is_error: bool = False
    extra: int = 0
    """How many more devices it takes than the request's smallest alternative."""
    shares: dict[int, Draws] = field(default_factory=dict)
    ties: list["Tie"] = field(default_factory=list)
    rivals: list[int] = field(default_factory=list)
    """The asks that cannot have an exclusive device if this one has."""
    kind: Hashable = None
    """Asks of one kind differ at most in their counts and masks."""


@dataclass(eq=False, slots=True)
class Attribute:
    groups: tuple[int, ...]
    """The devices that have each value."""
    is_scalar: bool


@dataclass(eq=False, slots=True)
class Tie:
    """A constraint, and the asks that it covers."""

    index: int
    constraint: Constraint
    attribute: Attribute
    asks: list[int] = field(default_factory=list)


class Model:
    def __init__(self, search: Search) -> None:
        self._ledger = ledger = search.ledger
        self.spare = dict(search.spare)
        options = [option for request in search.requests for option in request]
        classified = _classify_devices(options, search)
        involved = {device for pair in classified.values() for devices in pair for device in devices}
        devices = [each for each in ledger.view.devices if each in involved]
        columns = constraint_columns(devices, {option: pair[0] for option, pair in classified.items()})
        order = _symmetric_order(devices, columns.values())
        self.devices = [devices[at] for at in order]
        groups = dict(group_columns(devices, ledger))
        self._group_constraints = list(groups)
        columns |= groups
        self.number = {device: number for number, device in enumerate(self.devices)}
        self.shareable = self.mask_of([device for device in self.devices if ledger.is_shareable(device)])
        self.attributes = {
            each: _attribute([each[at] for at in order]) for each in dict.fromkeys(columns.values())
        }
        self._compared = {constraint: self.attributes[column] for constraint, column in columns.items()}

        self.resources: dict[Hashable, int] = {}
        self.names: list[str] = []
        self.left: list[int] = []
        self.users: list[int] = []
        """For each resource, the devices that draw on it."""
        self.counters = [self._counter_draws(device) for device in self.devices]
        self.counter_count = len(self.left)
        self.blocks = merge_overlapping([*self.users, *(1 << number for number in range(len(self.devices)))])
        """Devices that are linked through counters."""
        self._exceeding: dict[tuple[int, int], int] = {}
        self._shares: dict[Hashable, dict[int, Draws]] = {}

        self.asks: list[Ask] = []
        self.ties: dict[Constraint, Tie] = {}
        for index, request in enumerate(search.requests):
            fewest = search.fewest[index]
            for option in request:
                eligible, failing = map(self.mask_of, classified[option])
                size = search.size(option)
                self._add(Ask(len(self.asks), index, option, size or 1, eligible, extra=size - fewest))
                if failing:
                    self.asks.append(Ask(len(self.asks), index, option, 1, failing, is_error=True))
        self.has_admin = any(option.admin for option in options)
        self._relate()

    def mask_of(self, devices: list[Device]) -> int:
        return union(1 << self.number[device] for device in devices)

    def exceeding(self, counter: int, left: int) -> int:
        """The devices that draw more than `left` of a counter."""
        mask = self._exceeding.get((counter, left))
        if mask is None:
            users = members(self.users[counter])
            mask = union(1 << device for device in users if dict(self.counters[device])[counter] > left)
            self._exceeding[counter, left] = mask
        return mask

    def _draw(
        self, key: Hashable, name: str, left: Amount, device: Device, amount: Amount
    ) -> tuple[int, int]:
        resource = self.resources.setdefault(key, len(self.left))
        if resource == len(self.left):
            self.names.append(name)
            self.left.append(int(left * _NANO))
            self.users.append(0)
        self.users[resource] |= 1 << self.number[device]
        return resource, int(amount * _NANO)

    def _counter_draws(self, device: Device) -> Draws:
        left = self._ledger.counters_left()
        due = self._ledger.counters_due(device).items()
        return tuple(
            self._draw(key, key.name, left.get(key, 0), device, amount) for key, amount in due if amount
        )

    def _add(self, ask: Ask) -> None:
        self.asks.append(ask)
        ask.shares = self._shares.setdefault(frozenset(ask.option.capacity.items()), {})
        for number in members(ask.mask & self.shareable):
            if number not in ask.shares:
                device = self.devices[number]
                ask.shares[number] = tuple(
                    self._draw((device, name), name, self._ledger.capacity_left(device, name), device, amount)
                    for name, amount in (self._ledger.consumption(device, ask.option.capacity) or {}).items()
                )
        for constraint in (*ask.option.constraints, *self._group_constraints):
            if attribute := self._compared.get(constraint):
                tie = self.ties.setdefault(constraint, Tie(len(self.ties), constraint, attribute))
                tie.asks.append(ask.index)
                ask.ties.append(tie)

    def _relate(self) -> None:
        everyone = list(range(len(self.asks)))
        for ask in self.asks:
            ask.rivals = everyone
            standing = None
            if self.has_admin:
                ask.rivals = [other.index for other in self.asks if _compete(ask.option, other.option)]
                standing = ask.option.claim, ask.option.admin
            shares = id(ask.shares) if ask.mask & self.shareable else None
            ask.kind = ask.index if ask.is_error else (standing, shares, *(tie.index for tie in ask.ties))


def _compete(one: Option, other: Option) -> bool:
    """Admin access may take a device that an earlier claim has."""
    later = one if one.claim > other.claim else other
    return one.claim == other.claim or not later.admin


def _classify_devices(
    options: list[Option], search: Search
) -> dict[Option, tuple[list[Device], list[Device]]]:
    """For each option, the devices that could be its first pick, and the free ones on which it would fail."""
    classified, known = {}, {}
    for option in options:
        attributes = [constraint.attribute for constraint in option.constraints]
        wants = (option.class_selectors, option.selectors, option.tolerations, option.capacity, attributes)
        key = repr((*wants, option.admin, option.derived))
        if key not in known:
            known[key] = _try_each(option, search.ledger)
        classified[option] = known[key]
    return classified


def _try_each(option: Option, ledger: Ledger) -> tuple[list[Device], list[Device]]:
    eligible, failing = [], []
    for device in ledger.candidates(option):
        try:
            if not (
                ledger.in_use(option, device)
                or ledger.mismatch(option, device)
                or ledger.obstacle(option, device)
            ):
                eligible.append(device)
        except AbortError:
            failing.append(device)
    return eligible, failing


def _symmetric_order(devices: list[Device], columns: Iterable[Column]) -> list[int]:
    """The devices' positions, ordered so that symmetric groups get the same pattern of bits."""
    coarse_first = sorted(dict.fromkeys(columns), key=lambda column: len(set(column)))
    ranks: dict[Hashable, int] = {}

    def place(at: int) -> list[int]:
        counter_sets = frozenset(counter[:3] for counter in devices[at].counters)
        marks: list[Hashable] = [*enumerate(column[at] for column in coarse_first), counter_sets]
        return [ranks.setdefault(mark, len(ranks)) for mark in marks]

    return sorted(range(len(devices)), key=place)


def _attribute(values: list[Values]) -> Attribute:
    groups = masks_by(
        (value, number) for number, each in enumerate(values) for value in sorted(each, key=repr)
    )
    return Attribute(tuple(dict.fromkeys(groups.values())), all(len(each) <= 1 for each in values))
