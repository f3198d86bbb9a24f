"""Nodes in order of score for one signature, kept up to date by looking only at those that change."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from schedspec.reference.attempt import Attempt, blame
from schedspec.reference.framework import FilterPlugin, NormalizePlugin, ScorePlugin, ScreenPlugin
from schedspec.reference.infos import NodeInfo
from schedspec.reference.status import Code, Status

_Entry = tuple[int, int, str]
"""Minus the score, the number of pods and the name: of equal nodes the emptiest comes first."""


@dataclass(slots=True)
class Plan:
    """How one attempt divides its plugins."""

    attempt: Attempt
    eager: Sequence[FilterPlugin]
    """Asked about a node as it is ranked."""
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


class Ranking:
    """Normalized scores depend on which other nodes fit, so nodes are grouped by their raw ones.

    Within a group the order is the same whatever else fits, and only its head can win.
    """

    def __init__(self) -> None:
        self.caught_up = 0
        """How much of the cache's log of touched nodes it has seen."""
        self.entries: dict[str, _Entry] = {}
        self.rejections: dict[str, Status] = {}
        self.tally: Counter[Status] = Counter()
        self._groups: dict[tuple[int, ...], list[_Entry]] = {}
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
        if status := attempt.check(view, plan.eager) or self._screen(plan, view):
            self.rejections[name] = status
            self.tally[status] += 1
            if status.code is Code.ERROR:
                self._errors[name] = status
        elif plan.needed is None or plan.needed.score(attempt, pod, view) > 0:
            score = 0
            for plugin in plan.plain:
                score += plugin.weight * plugin.score(attempt, pod, view)
            raw = tuple([plugin.score(attempt, pod, view) for plugin in plan.normalized])
            entry = self.entries[name] = (-score, len(view.pods), name)
            heapq.heappush(self._groups.setdefault(raw, []), entry)

    def best(self, plan: Plan) -> str | None:
        """The winner, which every Filter that takes notes has passed in this attempt."""
        attempt = plan.attempt
        while True:
            plan.error = plan.error or next(iter(self._errors.values()), None)
            heads = {raw: head for raw in list(self._groups) if (head := self._head(plan, raw))}
            if plan.error or not heads:
                return None
            name = self._winner(plan, heads)
            if name in plan.asked:
                return name
            node = attempt.cache.nodes[name]
            noting = [plugin for plugin in plan.eager if not plugin.cheap]
            if not noting or not attempt.check(attempt.view(node), noting):
                return name
            self.drop(name)
            self.rank(plan, node)

    def _winner(self, plan: Plan, heads: dict[tuple[int, ...], _Entry]) -> str:
        entries = list(heads.values())
        if len(entries) > 1:
            for plugin, raws in zip(plan.normalized, zip(*heads, strict=True), strict=True):
                scores = plugin.normalize(plan.attempt, raws)
                entries = [
                    (total - plugin.weight * score, pods, name)
                    for (total, pods, name), score in zip(entries, scores, strict=True)
                ]
        return min(entries)[2]

    def _head(self, plan: Plan, raw: tuple[int, ...]) -> _Entry | None:
        heap, passed_over, head = self._groups[raw], [], None
        while heap and not plan.error:
            entry = heap[0]
            if self.entries.get(entry[2]) is not entry:
                heapq.heappop(heap)
            elif plan.lazy and self._refuses(plan, entry[2]):
                passed_over.append(heapq.heappop(heap))
            else:
                head = entry
                break
        for entry in passed_over:
            heapq.heappush(heap, entry)
        if not heap:
            del self._groups[raw]
        return head

    def _refuses(self, plan: Plan, name: str) -> bool:
        attempt = plan.attempt
        status = plan.refused.get(name) or attempt.check(attempt.view(attempt.cache.nodes[name]), plan.lazy)
        if status:
            plan.refused[name] = status
            if status.code is Code.ERROR:
                plan.error = status
        return status is not None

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
