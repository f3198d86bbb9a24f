"""Nodes in order of score for one signature, kept up to date by looking only at those that change."""

import heapq
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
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
_LAST: Entry = (2**62, 0, "")


@dataclass(slots=True)
class Plan:
    """How one attempt divides its plugins."""

    attempt: Attempt
    signatures: Mapping[Plugin, Hashable | None]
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
            heads = {raw: head for raw in self._raw_scores() if (head := self._first(plan, raw, bool))}
            if plan.error or not heads:
                return None
            name = _winner(plan.attempt, plan.normalized, heads)[2]
            if self._confirm(plan, name):
                return name

    def unbeatable(self, plan: Plan, unranked: Sequence[NormalizePlugin], patience: int) -> str | None:
        """The best node when the `unranked` plugins' scores count too, or None if that is not quick to tell.

        It is the first node with their best possible scores, unless a node ranked higher could still beat it.
        """
        attempt = plan.attempt
        bounds = [plugin.bounds(attempt) for plugin in unranked]
        if None in bounds or self._error() or self._raw_scores() != [()]:
            return None
        ideal, worst = zip(*filter(None, bounds), strict=True)
        heads: dict[tuple[int, ...], Entry] = {}
        steps = iter(range(patience))

        def ends_search(entry: Entry) -> bool:
            view = attempt.view(attempt.cache.nodes[entry[2]])
            raw = tuple([plugin.score(attempt, attempt.pod, view) for plugin in unranked])
            heads.setdefault(raw, entry)
            return raw == ideal or next(steps, None) is None

        self._first(plan, (), ends_search)
        if plan.error or ideal not in heads:
            return None
        # The wider the range of raw scores, the less the others lose by not being ideal.
        heads.setdefault(worst, _LAST)
        name = heads[ideal][2]
        return name if _winner(attempt, unranked, heads)[2] == name and self._confirm(plan, name) else None

    @abstractmethod
    def refusals(self) -> tuple[Mapping[str, Status], Counter[Status]]:
        """What the eager Filters and the screens said: by node, and how often."""

    @abstractmethod
    def _raw_scores(self) -> list[tuple[int, ...]]:
        """Those of each group."""

    @abstractmethod
    def _first(self, plan: Plan, raw: tuple[int, ...], will_do: Callable[[Entry], bool]) -> Entry | None:
        """The group's best node that passes the lazy Filters and `will_do`."""

    def _error(self) -> Status | None:
        return None

    def _confirm(self, plan: Plan, name: str) -> bool:
        return True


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
        if status := attempt.check(view, plan.eager) or self._screen(plan, view):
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

    def refusals(self) -> tuple[Mapping[str, Status], Counter[Status]]:
        return self.rejections, self.tally

    def _raw_scores(self) -> list[tuple[int, ...]]:
        return list(self._groups)

    def _error(self) -> Status | None:
        return next(iter(self._errors.values()), None)

    def _confirm(self, plan: Plan, name: str) -> bool:
        """Runs the Filters again on a node whose verdict was cached, since Reserve needs what they write."""
        attempt, node = plan.attempt, plan.attempt.cache.nodes[name]
        noting = name not in plan.asked and [plugin for plugin in plan.eager if not plugin.cheap]
        if not noting or not attempt.check(attempt.view(node), noting):
            return True
        self.drop(name)
        self.rank(plan, node)
        return False

    def _first(self, plan: Plan, raw: tuple[int, ...], will_do: Callable[[Entry], bool]) -> Entry | None:
        heap, passed_over, first = self._groups[raw], [], None
        while heap and not plan.error:
            entry = heap[0]
            if self.entries.get(entry[2]) is not entry:
                heapq.heappop(heap)
            elif (plan.lazy and plan.refuses(entry[2])) or not will_do(entry):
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
