"""Gets one plugin's verdicts or scores for many nodes, in the cheapest way that the plugin allows.

A plugin without array methods is asked about one node of each class that it cannot tell apart, or else node by
node. Its answers are kept under its own signature.
"""

from collections.abc import Callable, Hashable
from functools import partial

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
from schedspec.reference.scheduler.node_arrays import Array, NodeArrays
from schedspec.reference.scheduler.search.ranking import Plan
from schedspec.reference.scheduler.status import Code, Status

_FEW_NODES = 12


class StatusNumbers:
    """Lets an array hold verdicts. 0 is success."""

    def __init__(self) -> None:
        self.statuses: list[Status] = [Status(Code.SKIP)]
        self._numbers: dict[Status, int] = {}

    def number(self, status: Status | None) -> int:
        if status is None:
            return 0
        if status.code is Code.ERROR:
            raise NoArraysError
        if status not in self._numbers:
            self._numbers[status] = len(self.statuses)
            self.statuses.append(status)
        return self._numbers[status]


class PluginAnswers:
    """For one attempt. Each method may raise NoArraysError."""

    def __init__(self, nodes: NodeArrays, numbers: StatusNumbers, plan: Plan) -> None:
        self._nodes, self.numbers, self._plan, self._attempt = nodes, numbers, plan, plan.attempt
        self._filtered: set[tuple[Plugin, str]] = set()

    def filter(self, plugin: FilterPlugin, rows: Array) -> Array:
        attempt, verdict = self._attempt, partial(self._verdict, plugin)
        if isinstance(plugin, ArrayFilter):
            return self._nodes.by_class(plugin.verdict_keys(attempt, attempt.pod, self._nodes), rows, verdict)
        return self._ask("filter", plugin, verdict, rows)

    def screen(self, plugin: ScreenPlugin, rows: Array) -> Array:
        attempt, nodes = self._attempt, self._nodes
        key = "screen", plugin, plugin.sign_screen(attempt, attempt.pod)
        passes = partial(plugin.screen, attempt, attempt.pod)
        fails = 1 - nodes.kept(key, lambda some: [passes(nodes.infos[row]) for row in some.tolist()], rows)
        if not nodes.count_nonzero(fails):
            return fails
        assert isinstance(plugin, FilterPlugin)
        if not (verdict := self._verdict(plugin, nodes.infos[rows[fails.argmax()]])):
            raise NoArraysError
        return fails * verdict

    def score(self, plugin: ScorePlugin, rows: Array) -> Array:
        attempt = self._attempt
        if isinstance(plugin, ArrayScore):
            return plugin.scores(attempt, attempt.pod, self._nodes, rows)
        noting = next((each for each in self._plan.noting if each.name == plugin.name), None)

        def score(node: NodeInfo) -> int:
            # Its verdict may have come from an earlier pod, and Score reads what Filter writes.
            if noting and (noting, node.name) not in self._filtered and self._verdict(noting, node):
                raise NoArraysError
            return plugin.score(attempt, attempt.pod, node)

        return self._ask("score", plugin, score, rows)

    def _verdict(self, plugin: FilterPlugin, node: NodeInfo) -> int:
        self._filtered.add((plugin, node.name))
        status = plugin.filter(self._attempt, self._attempt.pod, node)
        return self.numbers.number(blame(plugin, status)) if status else 0

    def _ask(self, point: str, plugin: Plugin, value_of: Callable[[NodeInfo], int], rows: Array) -> Array:
        attempt, nodes = self._attempt, self._nodes
        if (names := plugin.nodes_read(attempt, attempt.pod)) is not None:
            return nodes.by_class([nodes.numbered(names)], rows, value_of)

        def values_of(some: Array) -> Array | list[int]:
            if len(some) > _FEW_NODES and (labels := plugin.labels_read(attempt, attempt.pod)) is not None:
                return nodes.by_class([nodes.domains(label).of_nodes for label in labels], some, value_of)
            return [value_of(nodes.infos[row]) for row in some.tolist()]

        return nodes.kept(
            (point, plugin, self._signature(plugin)), values_of, rows, lasting=plugin.reads_node_only
        )

    def _signature(self, plugin: Plugin) -> Hashable:
        signatures = self._plan.signatures
        if signatures[plugin] is None:
            raise NoArraysError
        if plugin not in self._plan.noting:
            return signatures[plugin]
        if not plugin.stands_alone or any(each.name in plugin.reads_notes_of for each in self._plan.eager):
            raise NoArraysError
        return signatures[plugin], *(signatures[each] for each in self._attempt.restorers)
