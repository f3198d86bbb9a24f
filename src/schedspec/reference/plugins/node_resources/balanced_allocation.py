"""NodeResourcesBalancedAllocation: keeps a node's use of several resources in step."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from operator import add
from typing import TYPE_CHECKING, Any

from schedspec.reference.plugins.node_resources.scoring import CPU_AND_MEMORY, ResourceWeight, ScoredResources
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import (
    MAX_SCORE,
    ArrayScore,
    CycleState,
    NoArraysError,
    PluginArgs,
)
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo
from schedspec.reference.scheduler.status import SKIP, Status

if TYPE_CHECKING:
    from schedspec.reference.scheduler.node_arrays import Array, NodeArrays

_HALF = MAX_SCORE // 2


class BalancedAllocationArgs(PluginArgs, frozen=True):
    resources: tuple[ResourceWeight, ...] = CPU_AND_MEMORY


@register_plugin
class NodeResourcesBalancedAllocation(ArrayScore):
    """Favours the node on which the pod does most to even out the shares in use."""

    name = "NodeResourcesBalancedAllocation"
    args_type = BalancedAllocationArgs

    def __init__(self, handle: Handle, args: BalancedAllocationArgs) -> None:
        self._resources = ScoredResources(handle, args.resources)

    def pre_score(self, state: CycleState, pod: PodInfo) -> Status | None:
        return None if any(name in pod.requests for name, _ in self._resources.weights) else SKIP

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable:
        return self._resources.sign(pod)

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        before, after = [], []
        for _, used, asked, capacity in self._resources.shares(pod, node, padded=False):
            before.append(used / capacity if used < capacity else 1)
            after.append((used + asked) / capacity if used + asked < capacity else 1)
        return _HALF + (_HALF + int(_balance(after, math.sqrt)) - int(_balance(before, math.sqrt))) // 2

    def scores(self, state: CycleState, pod: PodInfo, nodes: "NodeArrays", rows: "Array") -> "Array":
        shares = self._resources.share_arrays(pod, nodes, rows, padded=False)
        if not shares:
            raise NoArraysError
        before = _balance([used / capacity for _, used, _, capacity in shares], nodes.sqrt).astype(rows.dtype)
        after = _balance([used / capacity for _, _, used, capacity in shares], nodes.sqrt).astype(rows.dtype)
        scores: Array = _HALF + (_HALF + after - before) // 2
        return scores


def _balance(shares: Sequence[Any], sqrt: Callable[[Any], Any]) -> Any:
    """100, less the standard deviation in percent: of floats, or of arrays of them."""
    if len(shares) < 3:
        deviation = abs(shares[0] - shares[-1]) / 2 if shares else 0
    else:
        # `sum` rounds floats otherwise from Python 3.12 on.
        mean = reduce(add, shares) / len(shares)
        deviation = sqrt(reduce(add, [(share - mean) * (share - mean) for share in shares]) / len(shares))
    return (1 - deviation) * MAX_SCORE
