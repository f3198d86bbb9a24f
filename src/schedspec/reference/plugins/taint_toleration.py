"""TaintToleration: refuses nodes with untolerated taints, and avoids PreferNoSchedule ones."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

from schedspec.kube.objects import Object, dig, name_of
from schedspec.kube.selectors import (
    untolerated_taint,
)
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import (
    MAX_SCORE,
    CycleState,
    FilterPlugin,
    NormalizePlugin,
    PreFilterPlugin,
)
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import TAINTS, NodeInfo, PodInfo, fingerprint
from schedspec.reference.scheduler.status import SKIP, Cause, Status, unresolvable

_SOFT = "PreferNoSchedule"


class UntoleratedTaint(Cause, frozen=True):
    """`TaintToleration.untolerated` gives the taint."""


_TAINTED = unresolvable("node(s) had untolerated taint(s)", cause=UntoleratedTaint())


@register_plugin
class TaintToleration(PreFilterPlugin, FilterPlugin, NormalizePlugin):
    name = "TaintToleration"
    gives_hints = True
    watches = ("Node",)
    cheap = True
    reads_node_only = True

    def __init__(self, handle: Handle) -> None:
        self._nodes_by_effect: defaultdict[str, set[str]] = defaultdict(set)

    def observe(self, old: Object | None, new: Object | None) -> None:
        name = name_of(new or old or {})
        for nodes in self._nodes_by_effect.values():
            nodes.discard(name)
        for taint in dig(new, "spec", "taints") or ():
            self._nodes_by_effect[taint.get("effect")].add(name)

    def pre_filter(self, state: CycleState, pod: PodInfo) -> Status | None:
        return None if any(self._nodes_by_effect.values()) else SKIP

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable:
        return fingerprint(pod.spec.get("tolerations"))

    def labels_read(self, state: CycleState, pod: PodInfo) -> Collection[str]:
        return (TAINTS,)

    def filter(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Status | None:
        return _TAINTED if self.untolerated(pod, node) else None

    def untolerated(self, pod: PodInfo, node: NodeInfo) -> Object | None:
        return untolerated_taint(node.taints, pod.spec.get("tolerations"))

    def pre_score(self, state: CycleState, pod: PodInfo) -> Status | None:
        return None if self._nodes_by_effect[_SOFT] else SKIP

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        tolerations = pod.spec.get("tolerations")
        return sum(bool(untolerated_taint([t], tolerations, (_SOFT,))) for t in node.taints)

    def normalize(self, state: CycleState, scores: Sequence[int]) -> Sequence[int]:
        return [MAX_SCORE - score for score in super().normalize(state, scores)]
