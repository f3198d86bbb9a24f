"""A `Ranking` for one attempt, worked out on arrays. It gives the answers that ranking node by node would."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property, partial

import numpy as np

from schedspec.reference.scheduler.attempt import blame
from schedspec.reference.scheduler.framework import (
    ArrayFilter,
    ArrayScore,
    FilterPlugin,
    NoArraysError,
    Plugin,
    ScorePlugin,
    ScreenPlugin,
)
from schedspec.reference.scheduler.infos import NodeInfo
from schedspec.reference.scheduler.node_arrays import Array, NodeArrays, classes_of, highest
from schedspec.reference.scheduler.search.ranking import Entry, Plan, RankedNodes
from schedspec.reference.scheduler.status import Code, Status


class StatusNumbers:
    """Lets an array hold verdicts. 0 is success."""

    def __init__(self) -> None:
        self.statuses: list[Status] = [Status(Code.SKIP)]
        self._numbers: dict[Status, int] = {}

    def number(self, plugin: Plugin, status: Status | None) -> int:
        if status is None:
            return 0
        if status.code is Code.ERROR:
            raise NoArraysError
        status = blame(plugin, status)
        if status not in self._numbers:
            self._numbers[status] = len(self.statuses)
            self.statuses.append(status)
        return self._numbers[status]


class _Rejections(Mapping[str, Status]):
    """Mostly only the tally is read, so the dict is made when it is needed."""

    def __init__(
        self, names: Sequence[str], statuses: Sequence[Status], rows: Array, verdicts: Array
    ) -> None:
        self._names, self._statuses, self._rows, self._verdicts = names, statuses, rows, verdicts

    @cached_property
    def _by_name(self) -> dict[str, Status]:
        pairs = zip(self._rows.tolist(), self._verdicts.tolist(), strict=True)
        return {self._names[row]: self._statuses[verdict] for row, verdict in pairs if verdict}

    def __getitem__(self, name: str) -> Status:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)


class ArrayRanking(RankedNodes):
    """The constructor runs the eager Filters and the screens, and `score` the rest. Both raise NoArraysError."""

    def __init__(
        self,
        nodes: NodeArrays,
        numbers: StatusNumbers,
        plan: Plan,
        label_keys: Mapping[Plugin, Sequence[Array]],
        pool: Collection[str],
        start: int,
    ) -> None:
        """The pool is taken in its order, from `start` on and round again."""
        self._nodes, self._numbers, self._plan, self._label_keys = nodes, numbers, plan, label_keys
        rows = nodes.all_rows
        if pool is not plan.attempt.cache.nodes:
            rows = np.array([nodes.row_of.get(name, -1) for name in pool])
            if rows.min() < 0:
                raise NoArraysError
        self._rows = rows = np.concatenate((rows[start:], rows[:start]))
        self._verdicts = np.zeros(len(nodes.names), np.int64)
        steps = [partial(self._filter, each) for each in plan.eager]
        for step in (*steps, *(partial(self._screen, each) for each in plan.screens)):
            if len(rows) and np.count_nonzero(verdicts := step(rows)):
                self._verdicts[rows] = verdicts
                rows = rows[verdicts == 0]
        self.fitting = rows
        self._members: dict[tuple[int, ...], Array] = {}

    def score(self, count: int) -> None:
        """Ranks the first so many of the nodes that fit."""
        plan, nodes, rows = self._plan, self._nodes, self.fitting[:count]
        if not len(rows):
            return
        self._scores = np.zeros(len(rows), np.int64)
        for plugin in plan.plain:
            self._scores += plan.attempt.profile.weights[plugin] * self._score(plugin, rows)
        tie_breaks = nodes.tie_breaks()[rows]
        self._places = tie_breaks - self._scores * (highest(tie_breaks) + 1)
        self._members = self._group([self._score(plugin, rows) for plugin in plan.normalized], len(rows))

    def examined(self, count: int) -> int:
        """How many nodes of the pool it takes to find so many that fit."""
        return int((self._rows == self.fitting[count - 1]).argmax()) + 1

    def refusals(self) -> tuple[Mapping[str, Status], Counter[Status]]:
        statuses, verdicts = self._numbers.statuses, self._verdicts[self._rows]
        totals = np.bincount(verdicts)
        tally = Counter({statuses[number]: int(totals[number]) for number in totals.nonzero()[0] if number})
        return _Rejections(self._nodes.names, statuses, self._rows, verdicts), tally

    def _raw_scores(self) -> list[tuple[int, ...]]:
        return list(self._members)

    def _first(self, plan: Plan, raw: tuple[int, ...], will_do: Callable[[Entry], bool]) -> Entry | None:
        for position in self._best_first(self._members[raw]):
            node = self._nodes.infos[self.fitting[position]]
            entry = -int(self._scores[position]), len(node.pods), node.name
            if plan.error:
                break
            if not (plan.lazy and plan.refuses(node.name)) and will_do(entry):
                return entry
        return None

    def _best_first(self, members: Array) -> Iterator[int]:
        places = self._places[members]
        yield members[places.argmin()]
        yield from members[places.argsort()[1:]].tolist()

    def _group(self, raws: list[Array], count: int) -> dict[tuple[int, ...], Array]:
        """The positions in `fitting` that have each combination of raw scores."""
        if not raws:
            return {(): self._nodes.all_rows[:count]}
        classes, _ = classes_of(raws, count)
        groups = ((classes == number).nonzero()[0] for number in np.bincount(classes).nonzero()[0])
        return {tuple([int(raw[members[0]]) for raw in raws]): members for members in groups}

    def _filter(self, plugin: FilterPlugin, rows: Array) -> Array:
        attempt = self._plan.attempt

        def verdict(node: NodeInfo) -> int:
            return self._numbers.number(plugin, plugin.filter(attempt, attempt.pod, node))

        if isinstance(plugin, ArrayFilter):
            return self._nodes.by_class(plugin.verdict_keys(attempt, attempt.pod, self._nodes), rows, verdict)
        return self._ask("filter", plugin, verdict, rows)

    def _screen(self, plugin: ScreenPlugin, rows: Array) -> Array:
        attempt, nodes = self._plan.attempt, self._nodes
        key = "screen", plugin, plugin.sign_screen(attempt, attempt.pod)
        fails = 1 - nodes.column(key, partial(plugin.screen, attempt, attempt.pod), rows)
        if not fails.any():
            return fails
        assert isinstance(plugin, FilterPlugin)
        status = plugin.filter(attempt, attempt.pod, nodes.infos[rows[fails.argmax()]])
        if status is None:
            raise NoArraysError
        return fails * self._numbers.number(plugin, status)

    def _score(self, plugin: ScorePlugin, rows: Array) -> Array:
        attempt = self._plan.attempt
        if isinstance(plugin, ArrayScore):
            return plugin.scores(attempt, attempt.pod, self._nodes, rows)
        return self._ask("score", plugin, partial(plugin.score, attempt, attempt.pod), rows)

    def _ask(self, point: str, plugin: Plugin, value_of: Callable[[NodeInfo], int], rows: Array) -> Array:
        if keys := self._label_keys.get(plugin):
            return self._nodes.by_class(keys, rows, value_of)
        return self._nodes.column((point, plugin, self._plan.signatures[plugin]), value_of, rows)
