"""Nodes in order of score for one signature, kept up to date by looking only at those that change."""

import heapq
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from schedspec.reference.scheduler.attempt import Attempt, blame
from schedspec.reference.scheduler.framework import (
    FilterPlugin,
    NormalizePlugin,
    Plugin,
    ScorePlugin,
    ScreenPlugin,
)
from schedspec.reference.scheduler.infos import NodeInfo
from schedspec.reference.scheduler.status import Code, Status

Entry = tuple[int, int, str]
"""Minus the score, the number of pods and the name: of equal nodes the emptiest comes first."""


@dataclass(slots=True)
class Plan:
    """How one attempt divides its plugins."""

    attempt: Attempt
    signatures: Mapping[Plugin, Hashable | None]
    eager: Sequence[FilterPlugin]
    """Asked about a node as it is ranked."""
    noting: Sequence[FilterPlugin]
    """Those of them that may write to the state."""
    screens: Sequence[ScreenPlugin]
    lazy: Sequence[FilterPlugin]
    """Asked only about a node that would otherwise win."""
    plain: Sequence[ScorePlugin]
    normalized: Sequence[NormalizePlugin]
    needed: ScorePlugin | None
    """Only nodes that this plugin scores above 0 are ranked."""
    asked: set[str] = field(default_factory=set)
    refused: dict[str, Status] = field(default_factory=dict)
    """What the lazy Filters have said, which holds for this pod alone."""
    error: Status | None = None

    def refuses(self, name: str) -> bool:
        """Whether a lazy Filter does."""
        attempt = self.attempt
        status = self.refused.get(name) or attempt.check(attempt.view(attempt.cache.nodes[name]), self.lazy)
        if status:
            self.refused[name] = status
            if status.code is Code.ERROR:
                self.error = status
        return status is not None


class RankedNodes(ABC):
    """Normalized scores depend on which other nodes fit, so nodes are grouped by their raw ones.

    Within a group the order is the same whatever else fits, and only its head can win.
    """

    def best(self, plan: Plan) -> str | None:
        """The best node. Every Filter that writes to the state has run on it in this attempt."""
        while True:
            plan.error = plan.error or self._error()
            heads = {raw: head for raw in self._raw_scores() if (head := self._first(plan, raw))}
            if plan.error or not heads:
                return None
            name = _winner(plan.attempt, plan.normalized, heads)[2]
            if self._confirm(plan, name):
                return name

    @abstractmethod
    def refusals(self) -> tuple[Mapping[str, Status], Counter[Status]]:
        """What the eager Filters and the screens said: by node, and how often."""

    @abstractmethod
    def _raw_scores(self) -> list[tuple[int, ...]]:
        """Those of each group."""

    @abstractmethod
    def _first(self, plan: Plan, raw: tuple[int, ...]) -> Entry | None:
        """The group's best node that passes the lazy Filters."""

    def _error(self) -> Status | None:
        return None

    @abstractmethod
    def _confirm(self, plan: Plan, name: str) -> bool:
        """Runs the Filters again on a node whose verdict was cached, since Reserve needs what they write."""


class Ranking(RankedNodes):
    """It is built node by node, and kept for the next pod with the same signature."""

    def __init__(self) -> None:
        self.caught_up: int | None = None
        """How much of the cache's log of touched nodes it has seen. None until it has ranked its pool."""
        self.last_used = 0
        """The length of that log when a pod last asked for it, even if arrays then answered."""
        self.credit = 0
        """In rankings of single nodes, what keeping it up to date would have saved against arrays."""
        self.entries: dict[str, Entry] = {}
        self.rejections: dict[str, Status] = {}
        self.tally: Counter[Status] = Counter()
        self._groups: dict[tuple[int, ...], list[Entry]] = {}
        self._errors: dict[str, Status] = {}
        self._screened: dict[str, Status | None] = {}

    def drop(self, name: str) -> None:
        if not self.entries.pop(name, None) and (status := self.rejections.pop(name, None)):
            self.tally[status] -= 1
            self._errors.pop(name, None)

    def rank(self, plan: Plan, node: NodeInfo) -> None:
        attempt, name = plan.attempt, node.name
        pod, view = attempt.pod, attempt.view(node)
        plan.asked.add(name)
        if status := self.refusal(plan, view):
            self.rejections[name] = status
            self.tally[status] += 1
            if status.code is Code.ERROR:
                self._errors[name] = status
        elif plan.needed is None or plan.needed.score(attempt, pod, view) > 0:
            score, weights = 0, attempt.profile.weights
            for plugin in plan.plain:
                score += weights[plugin] * plugin.score(attempt, pod, view)
            raw = tuple([plugin.score(attempt, pod, view) for plugin in plan.normalized])
            entry = self.entries[name] = (-score, len(view.pods), name)
            heapq.heappush(self._groups.setdefault(raw, []), entry)

    def refusal(self, plan: Plan, view: NodeInfo) -> Status | None:
        return plan.attempt.check(view, plan.eager) or self._screen(plan, view)

    def refusals(self) -> tuple[Mapping[str, Status], Counter[Status]]:
        return self.rejections, self.tally

    def _raw_scores(self) -> list[tuple[int, ...]]:
        return list(self._groups)

    def _error(self) -> Status | None:
        return next(iter(self._errors.values()), None)

    def _confirm(self, plan: Plan, name: str) -> bool:
        attempt, node = plan.attempt, plan.attempt.cache.nodes[name]
        if name in plan.asked or not plan.noting or not attempt.check(attempt.view(node), plan.noting):
            return True
        self.drop(name)
        self.rank(plan, node)
        return False

    def _first(self, plan: Plan, raw: tuple[int, ...]) -> Entry | None:
        heap, passed_over, first = self._groups[raw], [], None
        while heap and not plan.error:
            entry = heap[0]
            if self.entries.get(entry[2]) is not entry:
                heapq.heappop(heap)
            elif plan.lazy and plan.refuses(entry[2]):
                passed_over.append(heapq.heappop(heap))
            else:
                first = entry
                break
        for entry in passed_over:
            heapq.heappush(heap, entry)
        if not heap:
            del self._groups[raw]
        return first

    def _screen(self, plan: Plan, view: NodeInfo) -> Status | None:
        attempt = plan.attempt
        for plugin in plan.screens:
            if not plugin.screen(attempt, attempt.pod, view):
                if not self._screened.get(plugin.name):
                    assert isinstance(plugin, FilterPlugin)
                    status = plugin.filter(attempt, attempt.pod, view)
                    # An error is about this pod's claims, and others share the ranking.
                    wording = blame(plugin, status) if status and status.code is not Code.ERROR else None
                    self._screened[plugin.name] = wording
                return self._screened[plugin.name]
        return None


def _winner(
    attempt: Attempt, plugins: Sequence[NormalizePlugin], heads: dict[tuple[int, ...], Entry]
) -> Entry:
    """`heads` has the best node for each combination of these plugins' raw scores."""
    entries = list(heads.values())
    if len(entries) > 1:
        for plugin, raws in zip(plugins, zip(*heads, strict=True), strict=True):
            entries = [
                (total - attempt.profile.weights[plugin] * score, pods, name)
                for (total, pods, name), score in zip(entries, plugin.normalize(attempt, raws), strict=True)
            ]
    return min(entries)
