"""A `Ranking` for one attempt, worked out on arrays. It gives the answers that ranking node by node would."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property, partial

import numpy as np

from schedspec.reference.scheduler.framework import NoArraysError, ScorePlugin
from schedspec.reference.scheduler.node_arrays import Array, NodeArrays, classes_of, highest
from schedspec.reference.scheduler.search.arrays.answers import PluginAnswers
from schedspec.reference.scheduler.search.ranking import Entry, Plan, RankedNodes, Ranking
from schedspec.reference.scheduler.status import Status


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
    """`find_fitting` runs the eager Filters and the screens, and `score` the rest. Both raise NoArraysError."""

    def __init__(
        self,
        nodes: NodeArrays,
        answers: PluginAnswers,
        plan: Plan,
        altered: Collection[str],
        pool: Collection[str],
        start: int,
    ) -> None:
        """The pool is taken in its order, from `start` on and round again. `altered` nodes are asked one by one."""
        self._nodes, self._answers, self._plan = nodes, answers, plan
        rows = nodes.all_rows
        if pool is not plan.attempt.cache.nodes:
            rows = np.array([nodes.row_of.get(name, -1) for name in pool])
            if rows.min() < 0:
                raise NoArraysError
        self._rows = np.concatenate((rows[start:], rows[:start]))
        self._is_altered = nodes.numbered(altered) > 0 if altered else None
        self._filtered = 0
        """How many of the rows have a verdict."""
        self._verdicts = np.zeros(len(nodes.names), np.int64)
        self._fitting = rows[:0]
        self._members: dict[tuple[int, ...], Array] = {}

    def find_fitting(self, count: int) -> bool:
        """Filters further nodes until so many fit. False if the pool has fewer."""
        while len(self._fitting) < count and self._filtered < len(self._rows):
            # As many as the share of those that fit so far suggests, and some more.
            lacking = (count - len(self._fitting)) * (self._filtered + 1) // (len(self._fitting) + 1)
            rows = self._rows[self._filtered : self._filtered + lacking + lacking // 2]
            self._filtered += len(rows)
            fitting = self._filter(rows)
            self._fitting = np.concatenate((self._fitting, fitting)) if len(self._fitting) else fitting
        return len(self._fitting) >= count

    def score(self, count: int) -> None:
        """Ranks the first so many of the nodes that fit."""
        plan, nodes, rows = self._plan, self._nodes, self._fitting[:count]
        if not len(rows):
            return
        views = {at: plan.attempt.view(nodes.infos[rows[at]]) for at in self._altered_among(rows)}
        plain_rows = np.delete(rows, list(views)) if views else rows

        def scores_by(plugin: ScorePlugin) -> Array:
            scores = self._answers.score(plugin, plain_rows) if len(plain_rows) else plain_rows
            if not views:
                return scores
            others = [plugin.score(plan.attempt, plan.attempt.pod, view) for view in views.values()]
            return np.insert(scores, [at - before for before, at in enumerate(views)], others)

        self._scores = np.zeros(len(rows), np.int64)
        for plugin in plan.plain:
            self._scores += plan.attempt.profile.weights[plugin] * scores_by(plugin)
        self._tie_breaks = nodes.column("tie break", nodes.tie_break)[rows]
        for at, view in views.items():
            self._tie_breaks[at] = nodes.tie_break(view)
        self._places = self._tie_breaks - self._scores * (highest(self._tie_breaks) + 1)
        self._members = self._group(list(map(scores_by, plan.normalized)), len(rows))

    def examined(self, count: int) -> int:
        """How many nodes of the pool it takes to find so many that fit."""
        return int((self._rows[: self._filtered] == self._fitting[count - 1]).argmax()) + 1

    def refusals(self) -> tuple[Mapping[str, Status], Counter[Status]]:
        statuses, verdicts = self._answers.numbers.statuses, self._verdicts[self._rows]
        totals = np.bincount(verdicts)
        tally = Counter({statuses[number]: int(totals[number]) for number in totals.nonzero()[0] if number})
        return _Rejections(self._nodes.names, statuses, self._rows, verdicts), tally

    def _filter(self, rows: Array) -> Array:
        """Records the verdicts, and returns the rows that fit."""
        plan, answers, passing = self._plan, self._answers, rows
        if altered := self._altered_among(rows):
            passing, singly = np.delete(rows, altered), Ranking()
            for row in rows[altered].tolist():
                refusal = singly.refusal(plan, plan.attempt.view(self._nodes.infos[row]))
                self._verdicts[row] = answers.numbers.number(refusal)
        steps = [partial(answers.filter, each) for each in plan.eager]
        for step in (*steps, *(partial(answers.screen, each) for each in plan.screens)):
            if len(passing) and np.count_nonzero(verdicts := step(passing)):
                self._verdicts[passing] = verdicts
                passing = passing[verdicts == 0]
        return rows[self._verdicts[rows] == 0] if altered else passing

    def _altered_among(self, rows: Array) -> list[int]:
        """Their positions in `rows`."""
        return [] if self._is_altered is None else self._is_altered[rows].nonzero()[0].tolist()

    def _raw_scores(self) -> list[tuple[int, ...]]:
        return list(self._members)

    def _first(self, plan: Plan, raw: tuple[int, ...]) -> Entry | None:
        for position in self._best_first(self._members[raw]):
            name = self._nodes.names[self._fitting[position]]
            if plan.error:
                break
            if not (plan.lazy and plan.refuses(name)):
                pods = int(self._tie_breaks[position]) // len(self._nodes.names)
                return -int(self._scores[position]), pods, name
        return None

    def _confirm(self, plan: Plan, name: str) -> bool:
        attempt = plan.attempt
        if plan.noting and attempt.check(attempt.view(attempt.cache.nodes[name]), plan.noting):
            attempt.cache.touch(name)  # The verdict that was kept for it is out of date.
            raise NoArraysError
        return True

    def _best_first(self, members: Array) -> Iterator[int]:
        places = self._places[members]
        yield members[places.argmin()]
        yield from members[places.argsort()[1:]].tolist()

    def _group(self, raws: list[Array], count: int) -> dict[tuple[int, ...], Array]:
        """The positions among the fitting nodes that have each combination of raw scores."""
        if not raws:
            return {(): self._nodes.all_rows[:count]}
        classes, _ = classes_of(raws, count)
        groups = ((classes == number).nonzero()[0] for number in np.bincount(classes).nonzero()[0])
        return {tuple([int(raw[members[0]]) for raw in raws]): members for members in groups}
