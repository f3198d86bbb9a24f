"""The Reservation plugin's rules for ordinary pods: matching, fitting and choosing a reservation."""

import sys
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from schedspec.errors import InputError
from schedspec.kube.koordinator import RESERVATION_ALLOCATED, allocated_annotation, reservation_of
from schedspec.kube.objects import annotations_of
from schedspec.kube.pods import node_of
from schedspec.kube.selectors import accepts_node
from schedspec.reference.plugins.koordinator.default_pre_bind import assume, forget
from schedspec.reference.plugins.koordinator.reservation import causes
from schedspec.reference.plugins.koordinator.reservation.cache import ReservationCache
from schedspec.reference.plugins.koordinator.reservation.choice import Chooser
from schedspec.reference.plugins.koordinator.reservation.free_resources import by_node, lacking
from schedspec.reference.plugins.koordinator.reservation.summary import Summary, summarize
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import (
    MAX_SCORE,
    CycleState,
    FilterPlugin,
    NormalizePlugin,
    PostFilterPlugin,
    PreFilterPlugin,
    ReservePlugin,
    RestorePlugin,
)
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo, fingerprint
from schedspec.reference.scheduler.status import SKIP, Status, error, unresolvable, unschedulable

_NO_MATCH = unresolvable(
    "node(s) no reservations match reservation affinity", cause=causes.NoUsableReservation()
)
_NO_ROOM = causes.NoRoomInReservation()
NOTHING_TO_GAIN = "node(s) preemption failed due to insufficient resources"

_FEW_NODES = 32
_ORDER_STEP = MAX_SCORE + 1
_LAST_ORDER = sys.maxsize


@register_plugin
class ReservationPlugin(
    PreFilterPlugin, RestorePlugin, FilterPlugin, PostFilterPlugin, NormalizePlugin, ReservePlugin
):
    name = "Reservation"
    gives_hints = True

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._reservations = handle.shared(ReservationCache)
        self._last_own_nodes: list[str] = []
        self._summaries: dict[Hashable, Summary] = {}
        """Of pods that were rejected since any node last changed."""
        self._summarized_at: tuple[int, int] | None = None

    def pre_filter(self, state: CycleState, pod: PodInfo) -> Status | None:
        if pod.is_reserve_pod:
            return SKIP
        try:
            chooser = state[self.name] = Chooser(state, pod, self._reservations)
        except InputError as problem:
            return error(problem.cause, cause=causes.InvalidAnnotation())
        if chooser.options.affinity:
            if not any(map(chooser.matched_on, self._reachable(chooser))):
                return _NO_MATCH
            state.narrow(self.name, chooser.nodes, _NO_MATCH.cause)
        elif not self._reservations.by_key:
            return SKIP
        if chooser.rules:
            state.restored_pods = _RestoredPods(self._handle, chooser)
            state.preferred_nodes = None if chooser.options.ignores else (self, chooser.nodes)
        return None

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable:
        """On nodes without its reservations, an owner is like any other pod, so such pods share a signature.

        Its own few nodes are touched now and again for the next pod, so that its view of them is not cached.
        """
        chooser: Chooser = state[self.name]
        shares_signature = not chooser.options.affinity and len(chooser.nodes) <= _FEW_NODES
        own_nodes = list(chooser.nodes) if shares_signature else []
        for name in (*self._last_own_nodes, *own_nodes):
            self._handle.cache.touch(name)
        self._last_own_nodes = own_nodes
        return chooser.options.ignores if shares_signature else _signature(chooser)

    def restore(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> NodeInfo:
        """Without the reserve pods that it matches, their capacity, ports and labels are the pod's to use."""
        if matched := node.reserve_pods and state[self.name].matched_on(node):
            node = node.clone()
            for info in matched:
                node.remove(info.key)
        return node

    def nodes_restored(self, state: CycleState, pod: PodInfo) -> Collection[str]:
        chooser: Chooser = state[self.name]
        return chooser.nodes

    def filter(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Status | None:
        chooser: Chooser = state[self.name]
        reservations, matched = self._reservations.on(node.name), chooser.matched_on(node)
        if chooser.options.affinity and not matched:
            return _NO_MATCH
        if chooser.options.ignores or not reservations:
            return None
        fits = [chooser.fit(info, node) for info in matched if chooser.draws_on(info)]
        chooser.chosen[node.name] = chooser.best(fits)
        if chooser.chosen[node.name]:
            return None
        if chooser.options.affinity:
            return unschedulable(
                *dict.fromkeys(reason for fit in fits for reason in fit.reasons), cause=_NO_ROOM
            )
        if short := lacking(pod.requests, node, reservations):
            # With no reserve pod restored, only a trial eviction gets past NodeResourcesFit and fails here.
            on_node = by_node(short) if matched else [NOTHING_TO_GAIN]
            refusals = dict.fromkeys(fit.refusal.message for fit in fits if fit.refusal)
            return unschedulable(*refusals or on_node, cause=_NO_ROOM)
        return None

    def post_filter(self, state: CycleState, pod: PodInfo, statuses: Mapping[str, Status]) -> Status | None:
        chooser: Chooser | None = state.get(self.name)
        if not chooser:
            return unschedulable()
        cache = self._handle.cache
        if self._summarized_at != (moment := (cache.epoch, len(cache.touched))):
            self._summarized_at, self._summaries = moment, {}
        alike = (
            *_signature(chooser),
            fingerprint((pod.namespace, pod.labels, annotations_of(pod.pod), pod.spec)),
        )
        if alike not in self._summaries:
            self._summaries[alike] = summarize(chooser, self._reachable(chooser), statuses)
        summary = self._summaries[alike]
        self._reservations.wake_on_change(pod, lacks_resources=summary.any_matched)
        return unschedulable(*summary.reasons)

    def pre_score(self, state: CycleState, pod: PodInfo) -> Status | None:
        return None if state.preferred_nodes and state.preferred_nodes[0] is self else SKIP

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        """The fullness of the chosen reservation, below a multiple that grows as the node's order falls."""
        chooser: Chooser = state[self.name]
        chosen = chooser.chosen.get(node.name)
        order = min((each.order for each in chooser.matched_on(node) if each.order), default=_LAST_ORDER)
        return (_LAST_ORDER - order) * _ORDER_STEP + (chosen.fullness_with(pod) if chosen else 0)

    def normalize(self, state: CycleState, scores: Sequence[int]) -> Sequence[int]:
        if first := max(scores) // _ORDER_STEP:
            return [MAX_SCORE * (score // _ORDER_STEP == first) for score in scores]
        return super().normalize(state, scores)

    def reserve(self, state: CycleState, pod: PodInfo, node_name: str) -> Status | None:
        chooser: Chooser | None = state.get(self.name)
        if chooser and (chosen := chooser.chosen.get(node_name)):
            assume(self._handle, state, pod, RESERVATION_ALLOCATED, allocated_annotation(chosen.reservation))
        return None

    def unreserve(self, state: CycleState, pod: PodInfo, node_name: str) -> None:
        forget(self._handle, state, pod)
        current = None if pod.is_reserve_pod else self._handle.store.get(pod.key)
        if current and reservation_of(current) and not node_of(current):
            self._handle.store.patch(pod.key, {"metadata": {"annotations": {RESERVATION_ALLOCATED: None}}})

    def _reachable(self, chooser: Chooser) -> Iterator[NodeInfo]:
        nodes = filter(None, map(self._handle.cache.nodes.get, chooser.nodes))
        return (node for node in nodes if accepts_node(chooser.pod.spec, node.node))


class _RestoredPods:
    """The reserve pods that `restore` removes, found only if pod affinity or topology spread needs them."""

    def __init__(self, handle: Handle, chooser: Chooser) -> None:
        self._cache, self._chooser = handle.cache, chooser

    def __iter__(self) -> Iterator[PodInfo]:
        for node in filter(None, map(self._cache.nodes.get, self._chooser.nodes)):
            yield from (node.pods[info.key] for info in self._chooser.matched_on(node))


def _signature(chooser: Chooser) -> tuple[Hashable, ...]:
    return chooser.rules, fingerprint((chooser.pod.requests, chooser.options.affinity, chooser.options.exact))
