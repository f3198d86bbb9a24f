"""Facts about the nodes as arrays with one row for each node. Plugins import this for its types only."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from schedspec.reference.scheduler.cache import Cache
from schedspec.reference.scheduler.infos import TAINTS, NodeInfo

Array = NDArray[np.int64]
Mask = NDArray[np.bool_]

_KEPT_CELLS = 4_000_000
_FEW_CLASSES = 4096


class _Column:
    def __init__(self, size: int, caught_up: int) -> None:
        self.values: Array = np.zeros(size, np.int64)
        self.stale: Mask | None = np.ones(size, np.bool_)
        self.caught_up = caught_up
        """How much of the cache's log of touched nodes it has seen."""


class Domains(NamedTuple):
    numbers: dict[str | None, int]
    of_nodes: Array

    def count_among(self, rows: Iterable[Array], further: Iterable[str]) -> int:
        """How many domains these rows lie in, together with the `further` ones."""
        seen = np.zeros(len(self.numbers), np.bool_)
        for some in rows:
            seen[self.of_nodes[some]] = True
        seen[[self.numbers[domain] for domain in further]] = True
        return int(np.count_nonzero(seen))


class Capacity(NamedTuple):
    """How much of one resource each node has."""

    of_nodes: Array
    least: int
    most: int


class NodeArrays:
    """It holds until a Node changes. A column is worked out again only for the nodes that were touched."""

    # For plugins, which must not import numpy.
    minimum, sqrt = np.minimum, np.sqrt
    count_nonzero = staticmethod(np.count_nonzero)

    def __init__(self, cache: Cache) -> None:
        self._cache, self._epoch = cache, cache.epoch
        self.names = cache.node_names()
        self.infos = list(cache.nodes.values())
        self.row_of = {name: row for row, name in enumerate(self.names)}
        self.all_rows: Array = np.arange(len(self.names))
        self._alphabetical = {name: place for place, name in enumerate(sorted(self.names))}
        self._capacities: dict[str, Capacity] = {}
        self._columns: dict[Hashable, _Column] = {}
        self._domains: dict[Hashable, Domains] = {}

    def column(self, key: Hashable, value_of: Callable[[NodeInfo], int]) -> Array:
        """For all rows. Under one key, a node's value may change only when the node is touched."""
        column, touched = self._column(key)
        if column.stale is not None:
            column.values[:], column.stale = list(map(value_of, self.infos)), None
        for row in touched:
            column.values[row] = value_of(self.infos[row])
        self._columns[key] = column
        return column.values

    def kept(
        self,
        key: Hashable,
        values_of: Callable[[Array], Array | Sequence[int]],
        rows: Array,
        *,
        lasting: bool = False,
    ) -> Array:
        """As `column`, for costly values: only these rows get one. A `lasting` value outlives a touch."""
        if lasting and key in self._columns:
            self._columns[key].caught_up = len(self._cache.touched)
        column, touched = self._column(key)
        assert column.stale is not None
        column.stale[touched] = True
        if len(stale := rows[column.stale[rows]]):
            column.values[stale], column.stale[stale] = values_of(stale), False
        self._columns[key] = column
        return column.values[rows]

    def _column(self, key: Hashable) -> tuple[_Column, list[int]]:
        """Takes it out, so that one that is left half done is not kept. Also gives the rows touched since."""
        log = self._cache.touched
        if self._epoch != self._cache.epoch:
            self._epoch = self._cache.epoch
            self._columns.clear()
        column = self._columns.pop(key, None)
        if column is None or len(log) - column.caught_up > len(self.names):
            if len(self._columns) * len(self.names) > _KEPT_CELLS:
                del self._columns[next(iter(self._columns))]
            return _Column(len(self.names), len(log)), []
        names, column.caught_up = log[column.caught_up :], len(log)
        return column, [self.row_of[name] for name in set(names) if name in self.row_of] if names else []

    def allocatable(self, resource: str) -> Capacity:
        if resource not in self._capacities:
            amounts = [node.allocatable.get(resource, 0) for node in self.infos]
            self._capacities[resource] = Capacity(np.array(amounts, np.int64), min(amounts), max(amounts))
        return self._capacities[resource]

    def requested(self, resource: str) -> Array:
        return self.column(("requested", resource), lambda node: node.requested.get(resource, 0))

    def tie_break(self, node: NodeInfo) -> int:
        """A node with fewer pods has a lower number; of equal ones, the first by name."""
        return len(node.pods) * len(self.names) + self._alphabetical[node.name]

    def numbered(self, names: Iterable[str]) -> Array:
        """A number of its own for each of these nodes, and 0 for all others."""
        numbers = np.zeros(len(self.names), np.int64)
        rows = [self.row_of[name] for name in names if name in self.row_of]
        numbers[rows] = self.all_rows[: len(rows)] + 1
        return numbers

    def look_up(self, table: Sequence[int], positions: Array) -> Array:
        return np.array(table, np.int64)[positions]

    def grouped(self, key: Hashable, domain_of: Callable[[NodeInfo], str | None]) -> Domains:
        """Under one key, a node's domain depends on the Node alone."""
        if key not in self._domains:
            values = list(map(domain_of, self.infos))
            numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
            self._domains[key] = Domains(numbers, np.array([numbers[value] for value in values]))
        return self._domains[key]

    def domains(self, label: str, *, by_name: bool = False) -> Domains:
        """The label's values, or with `by_name` the nodes' names. None stands for a missing label."""
        return self.grouped(
            (label, by_name),
            lambda node: node.name if by_name and label in node.labels else _value(node, label),
        )

    def counts(self, domains: Domains, counts: Mapping[str, int]) -> Array:
        """For each node, the count of its domain plus 1, or 0 if it has no domain."""
        table = np.ones(len(domains.numbers), np.int64)
        for domain, count in counts.items():
            if domain in domains.numbers:
                table[domains.numbers[domain]] += count
        if None in domains.numbers:
            table[domains.numbers[None]] = 0
        return table[domains.of_nodes]

    def by_class(
        self, keys: Sequence[Array | Mask], rows: Array, value_of: Callable[[NodeInfo], int]
    ) -> Array:
        """The values for these rows. Of the nodes that are equal in all `keys`, only one is asked."""
        classes, size = classes_of([key[rows] for key in keys if np.count_nonzero(key)], len(rows))
        if size == 1:
            return classes + value_of(self.infos[rows[0]])
        samples, values = np.full(size, -1), np.zeros(size, np.int64)
        samples[classes] = rows
        for number in (samples >= 0).nonzero()[0].tolist():
            values[number] = value_of(self.infos[samples[number]])
        return values[classes]


def _value(node: NodeInfo, label: str) -> str | None:
    return str(node.taints) if label == TAINTS else node.labels.get(label)


def highest(values: Array | Mask) -> int:
    """For a few thousand values this is several times as quick as `max`."""
    return int(values[values.argmax()])


def classes_of(keys: Sequence[Array | Mask], length: int) -> tuple[Array, int]:
    """For each position a number, equal where all keys are equal; and a bound above those numbers."""
    classes, size = np.zeros(length, np.int64), 1
    for key in keys:
        least = int(key[key.argmin()])
        if (span := highest(key) - least + 1) > 1:
            digit = key - least if least else key
            classes, size = (classes * span if size > 1 else classes) + digit, size * span
        if size > _FEW_CLASSES:
            distinct, classes = np.unique(classes, return_inverse=True)
            size = len(distinct)
    return classes, size
