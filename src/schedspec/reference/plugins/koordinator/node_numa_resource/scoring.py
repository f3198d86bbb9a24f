"""NodeNUMAResource's Score. It counts for every pod with requests, even where its Filter has nothing to check."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from schedspec.reference.plugins.koordinator.amounts import add_up, less
from schedspec.reference.plugins.koordinator.node_numa_resource.placement import fullness_score
from schedspec.reference.plugins.koordinator.node_numa_resource.plugin import (
    NodeNUMAResourceArgs,
    NumaAttempt,
)
from schedspec.reference.plugins.koordinator.node_numa_resource.topology import NODE_NUMA_RESOURCE
from schedspec.reference.plugins.node_resources.scoring import use_arrays
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import ArrayScore, CycleState, NoArraysError
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo
from schedspec.reference.scheduler.status import SKIP, Status

if TYPE_CHECKING:
    from schedspec.reference.scheduler.node_arrays import Array, NodeArrays


@register_plugin
class NodeNUMAResourceScore(ArrayScore):
    name = "NodeNUMAResourceScore"
    part_of = NODE_NUMA_RESOURCE
    reads_notes_of = (NODE_NUMA_RESOURCE,)
    args_type = NodeNUMAResourceArgs

    def __init__(self, handle: Handle, args: NodeNUMAResourceArgs) -> None:
        self._scoring = args.scoring_strategy

    def pre_score(self, state: CycleState, pod: PodInfo) -> Status | None:
        return None if any(pod.requests.values()) else SKIP

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable:
        return tuple(pod.requests.get(each.name) for each in self._scoring.resources)

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        """By the zones that the pod would get, and with none by the whole node."""
        attempt: NumaAttempt | None = state.get(NODE_NUMA_RESOURCE)
        total, used = node.allocatable, node.requested
        if attempt and node.name in attempt.placements:
            planner, placement = attempt.placements[node.name]
            if placement.amounts:
                total = add_up(planner.totals[zone] for zone in placement.amounts)
                used = less(total, add_up(planner.pool.zones[zone] for zone in placement.amounts))
        return fullness_score(self._scoring, total, used, pod.requests)

    def scores(self, state: CycleState, pod: PodInfo, nodes: "NodeArrays", rows: "Array") -> "Array":
        if NODE_NUMA_RESOURCE in state:
            raise NoArraysError
        shares = []
        for each in self._scoring.resources:
            name, asked = each.name, pod.requests.get(each.name, 0)
            is_scored = name in pod.requests or "/" not in name
            if is_scored and (arrays := use_arrays(nodes, name, rows, nodes.requested(name), asked)):
                shares.append((each.weight, *arrays))
        return self._scoring.scores(shares, nodes)
