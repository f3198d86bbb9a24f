"""The Reservation plugin's rules for reserve pods: how a Reservation itself gets a node."""

from collections.abc import Collection, Hashable, Mapping

from schedspec.kube.koordinator import (
    RESERVATION_ALLOCATED,
    allocated_annotation,
    phase_of,
    policy_of,
    template_spec,
)
from schedspec.kube.objects import Object, key_of
from schedspec.kube.pods import DEFAULT_SCHEDULER
from schedspec.reference.plugins.koordinator.reservation import causes
from schedspec.reference.plugins.koordinator.reservation import statuses as reservation_status
from schedspec.reference.plugins.koordinator.reservation.cache import ReservationCache
from schedspec.reference.plugins.koordinator.reservation.info import ReservationInfo
from schedspec.reference.plugins.koordinator.reservation.preallocation import PreAllocation
from schedspec.reference.plugins.koordinator.reserve_pod import reserve_pod
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import (
    BindPlugin,
    CycleState,
    FilterPlugin,
    PostFilterPlugin,
    PreFilterPlugin,
    ReservePodSource,
    RestorePlugin,
    ScorePlugin,
)
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo
from schedspec.reference.scheduler.status import SKIP, Status, unresolvable, unschedulable

OTHER_NODE = "node(s) didn't match the nodeName specified by reservation"
POLICY_CONFLICT = "node(s) reservation allocate policy conflict"
NOT_RESTRICTED = "node(s) reservation pre allocation is unsupported with current attributes"
PRE_ALLOCATION = "PreAllocation"
"""Where the state has the attempt's PreAllocation."""


@register_plugin
class ReservePodPlugin(
    ReservePodSource, PreFilterPlugin, RestorePlugin, FilterPlugin, PostFilterPlugin, ScorePlugin, BindPlugin
):
    name = "ReservePod"
    gives_hints = True
    part_of = "Reservation"
    kind = "Reservation"
    watches = ("Reservation",)

    def __init__(self, handle: Handle) -> None:
        self._handle, self._reservations = handle, handle.shared(ReservationCache)
        handle.cache.listeners.append(self._on_pod)

    @staticmethod
    def to_reserve_pod(obj: Object) -> PodInfo:
        return reserve_pod(obj)

    def observe(self, old: Object | None, new: Object | None) -> None:
        queue = self._handle.queue
        if new and phase_of(new) == "Pending" and self._is_served(new):
            queue.put(reserve_pod(new))
            if old and old["spec"] != new["spec"]:
                queue.activate(key_of(new))
        else:
            queue.remove(key_of(new or old or {}))

    def _is_served(self, reservation: Object) -> bool:
        profile = self._handle.profiles.get(
            template_spec(reservation).get("schedulerName") or DEFAULT_SCHEDULER
        )
        return bool(profile and profile.reserve_pods)

    def pre_filter(self, state: CycleState, pod: PodInfo) -> Status | None:
        if not pod.is_reserve_pod:
            return SKIP
        reservation = self._reservation(pod)
        policy = state[self.name] = policy_of(reservation)
        if pinned := template_spec(reservation).get("nodeName"):
            state.narrow("Reservation", [pinned], causes.PinnedElsewhere())
        if reservation["spec"].get("preAllocation"):
            if policy != "Restricted":
                return unresolvable(NOT_RESTRICTED, cause=causes.NotRestricted())
            state[PRE_ALLOCATION] = PreAllocation(reservation)
        return None

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable | None:
        return None if PRE_ALLOCATION in state else state[self.name]

    def restore(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> NodeInfo:
        if PRE_ALLOCATION in state:
            candidates, node = state[PRE_ALLOCATION].candidates_on(node), node.clone()
            for candidate in candidates:
                node.remove(candidate.key)
        return node

    def nodes_restored(self, state: CycleState, pod: PodInfo) -> Collection[str] | None:
        return None if PRE_ALLOCATION in state else ()

    def filter(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Status | None:
        if self.conflicting(state, pod, node):
            return unresolvable(POLICY_CONFLICT, cause=causes.PolicyConflict())
        if pre_allocation := state.get(PRE_ALLOCATION):
            candidates = pre_allocation.candidates_on(self._handle.cache.nodes[node.name])
            if reasons := pre_allocation.adopt(node, candidates, self._reservations.on(node.name)):
                lacks_pod = pre_allocation.is_required and not candidates
                cause = causes.NoPodToTakeIn() if lacks_pod else causes.PreAllocationFailed()
                return unschedulable(*reasons, cause=cause)
        return None

    def conflicting(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> list[ReservationInfo]:
        """The default allocatePolicy cannot share a node with the others."""
        is_default = state[self.name] == "Default"
        return [each for each in self._reservations.on(node.name) if (each.policy == "Default") != is_default]

    def post_filter(self, state: CycleState, pod: PodInfo, statuses: Mapping[str, Status]) -> Status | None:
        pinned = template_spec(self._reservation(pod)).get("nodeName") if pod.is_reserve_pod else None
        if pinned and (others := self._handle.cache.nodes.keys() - {pinned}):
            return unschedulable(f"{len(others)} {OTHER_NODE}")
        return unschedulable()

    def report_failure(self, pod: PodInfo, reason: str, message: str) -> None:
        status = reservation_status.unschedulable(self._reservation(pod), message, self._handle.timestamp())
        self._handle.store.patch(pod.key, {"status": status})

    def pre_score(self, state: CycleState, pod: PodInfo) -> Status | None:
        return None if PRE_ALLOCATION in state else SKIP

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        pre_allocation: PreAllocation = state[PRE_ALLOCATION]
        return max(map(pre_allocation.info.fullness_with, pre_allocation.adopted[node.name]), default=0)

    def bind(self, state: CycleState, pod: PodInfo, node_name: str) -> Status | None:
        if not pod.is_reserve_pod:
            return SKIP
        store, reservation = self._handle.store, self._reservation(pod)
        for adopted in state[PRE_ALLOCATION].adopted[node_name] if PRE_ALLOCATION in state else ():
            annotations = {RESERVATION_ALLOCATED: allocated_annotation(reservation)}
            store.patch(adopted.key, {"metadata": {"annotations": annotations}})
        status = reservation_status.available(reservation, node_name, self._handle.timestamp())
        store.put(reservation | {"status": status})
        return None

    def _reservation(self, pod: PodInfo) -> Object:
        return self._handle.store.require(pod.key)

    def _on_pod(self, old: PodInfo | None, new: PodInfo | None) -> None:
        # A reserve pod that goes may end a policy conflict; a pod that comes may be one to take in.
        if not (old and new):
            self._handle.queue.wake(self.name)
