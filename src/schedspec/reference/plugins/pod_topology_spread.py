"""PodTopologySpread: a pod's own constraints, or else its profile's default ones."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from schedspec.kube.objects import Object, dig
from schedspec.kube.selectors import accepts_node, selects_labels, untolerated_taint
from schedspec.reference.plugins.default_spread import DefaultSelectors, SpreadArgs
from schedspec.reference.plugins.soft_spread import SoftConstraint, SoftSpread, soft_domain
from schedspec.reference.plugins.topology_counts import (
    CountingPlugin,
    CountQuery,
    TopologyCounts,
    with_label_keys,
)
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import ArrayFilter, ArrayScore, CycleState
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo, fingerprint
from schedspec.reference.scheduler.status import SKIP, Cause, Status, unresolvable, unschedulable

if TYPE_CHECKING:
    from schedspec.reference.scheduler.node_arrays import Array, NodeArrays

_REASON = "node(s) didn't match pod topology spread constraints"


class SpreadViolated(Cause, frozen=True):
    """`PodTopologySpread.violation` gives the constraint and the counts."""


_TOO_SKEWED = unschedulable(_REASON, cause=SpreadViolated())
_MISSING_LABEL = unresolvable(f"{_REASON} (missing required label)", cause=SpreadViolated())


class Violation(NamedTuple):
    constraint: Object
    skew: int | None = None
    """With the pod on this node. None if the node lacks the constraint's label."""
    pods: int = 0
    """The matching pods in the node's domain."""
    fewest: int = 0
    """The count that the skew is measured from."""
    domains: int = 0
    lacks_domains: bool = False
    """There are fewer than minDomains."""


class _Spread(NamedTuple):
    constraint: Object
    query: CountQuery
    counts: Counter[str]
    domains: int
    matches_itself: bool

    @property
    def lacks_domains(self) -> bool:
        return self.domains < (self.constraint.get("minDomains") or 1)

    def fewest(self) -> int:
        return 0 if len(self.counts) < self.domains or self.lacks_domains else min(self.counts.values())


class _State:
    def __init__(self, constraints: Sequence[Object], hard: list[_Spread], soft: SoftSpread | None) -> None:
        self.constraints, self.hard, self.soft = constraints, hard, soft
        self.fewest = [spread.fewest() for spread in hard]


def with_default_constraints(state: CycleState, pod: PodInfo) -> PodInfo:
    """The pod as if it stated the constraints that hold for it in this attempt."""
    notes: _State | None = state.get(PodTopologySpread.name)
    if not notes or not notes.hard or pod.spec.get("topologySpreadConstraints"):
        return pod
    return pod.replace(spec=pod.spec | {"topologySpreadConstraints": notes.constraints})


@register_plugin
class PodTopologySpread(CountingPlugin, ArrayFilter, ArrayScore):
    name = "PodTopologySpread"
    args_type = SpreadArgs
    gives_hints = True
    watches = ("Node", "Service")

    def __init__(self, handle: Handle, args: SpreadArgs) -> None:
        self._args, self._selectors = args, handle.shared(DefaultSelectors)
        self._queue, self._topology = handle.queue, handle.shared(TopologyCounts)
        handle.cache.listeners.append(self._pod_changed)

    def observe(self, old: Object | None, new: Object | None) -> None:
        if new is None or new["kind"] == "Service":
            self._queue.wake(self.name)

    def _pod_changed(self, old: PodInfo | None, new: PodInfo | None) -> None:
        for pod in self._queue.waiting_on(self.name):
            selectors = [each.get("labelSelector") for each in self._constraints(pod)]
            if any(_selects(pod, each, other) for other in (old, new) if other for each in selectors):
                self._queue.activate(pod.key)

    def _constraints(self, pod: PodInfo) -> Sequence[Object]:
        own: list[Object] | None = pod.spec.get("topologySpreadConstraints")
        if own or not pod.labels or not (labels := self._selectors.selector_for(pod)):
            return own or ()
        selector = {"labelSelector": {"matchLabels": labels}, "matchLabelKeys": None}
        return [each | selector for each in self._args.constraints]

    @property
    def has_hard_defaults(self) -> bool:
        return not all(map(_is_soft, self._args.constraints))

    def pre_filter(self, state: CycleState, pod: PodInfo) -> Status | None:
        if not (constraints := self._constraints(pod)):
            return SKIP
        hard = [each for each in constraints if not _is_soft(each)]
        labels = {each["topologyKey"] for each in hard}
        measured = [self._measure(state, pod, each, labels) for each in hard]
        soft = self._soft(state, pod, list(filter(_is_soft, constraints)))
        state[self.name] = _State(constraints, measured, soft)
        return None

    def _soft(self, state: CycleState, pod: PodInfo, constraints: list[Object]) -> SoftSpread | None:
        if not constraints:
            return None
        # The system's defaults also serve clusters whose nodes have no zone.
        needs_all = bool(pod.spec.get("topologySpreadConstraints")) or self._args.defaulting_type != "System"
        labels = {each["topologyKey"] for each in constraints if needs_all}
        parts = [
            SoftConstraint(
                each["topologyKey"], each["maxSkew"], self._measure(state, pod, each, labels).counts
            )
            for each in constraints
        ]
        return SoftSpread(parts, needs_all_labels=needs_all)

    def _measure(self, state: CycleState, pod: PodInfo, constraint: Object, labels: set[str]) -> _Spread:
        """Only nodes with all these labels count."""
        spec, selector, label = pod.spec, with_label_keys(pod, constraint), constraint["topologyKey"]
        is_soft = _is_soft(constraint)
        by_affinity = constraint.get("nodeAffinityPolicy") != "Ignore"
        by_taints = constraint.get("nodeTaintsPolicy") == "Honor"
        # Upstream counts no pod under an empty selector, though the pod itself matches it.
        is_empty = not any((selector or {}).values())

        def domain_of(node: NodeInfo) -> str | None:
            eligible = (
                labels <= node.labels.keys()
                and (not by_affinity or accepts_node(spec, node.node))
                and not (by_taints and untolerated_taint(node.taints, spec.get("tolerations")))
            )
            return (soft_domain(node, label) if is_soft else node.labels[label]) if eligible else None

        def counts(other: PodInfo) -> bool:
            return not is_empty and _selects(pod, selector, other) and not other.is_terminating

        affinity = by_affinity and (spec.get("nodeSelector"), dig(spec, "affinity", "nodeAffinity"))
        nodes = fingerprint(
            (label, is_soft, sorted(labels), affinity, by_taints and (spec.get("tolerations"),))
        )
        identity = nodes, pod.namespace, fingerprint(selector)
        query = CountQuery(identity, selector, (pod.namespace,), counts, domain_of)
        return _Spread(
            constraint,
            query,
            self._topology.count(query, but=state.restored_pods),
            self._topology.domains(nodes, domain_of),
            selects_labels(selector, pod.labels),
        )

    def filter(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Status | None:
        if violation := self.violation(state, pod, node):
            return _MISSING_LABEL if violation.skew is None else _TOO_SKEWED
        return None

    def verdict_keys(self, state: CycleState, pod: PodInfo, nodes: "NodeArrays") -> "list[Array]":
        hard: list[_Spread] = state[self.name].hard
        return [nodes.counts(nodes.domains(each.constraint["topologyKey"]), each.counts) for each in hard]

    def violation(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Violation | None:
        """The first constraint that the pod would break on this node."""
        notes: _State = state[self.name]
        for spread, fewest in zip(notes.hard, notes.fewest, strict=True):
            domain = node.labels.get(spread.constraint["topologyKey"])
            if domain is None:
                return Violation(spread.constraint)
            pods = spread.counts[domain]
            if (skew := pods + spread.matches_itself - fewest) > spread.constraint["maxSkew"]:
                return Violation(spread.constraint, skew, pods, fewest, spread.domains, spread.lacks_domains)
        return None

    def recount(self, state: CycleState, other: PodInfo, sign: int) -> None:
        notes: _State = state[self.name]
        for index, spread in enumerate(notes.hard):
            if spread.query.counts(other):
                self._topology.tally(spread.query, spread.counts, other, sign)
                notes.fewest[index] = spread.fewest()

    def pre_score(self, state: CycleState, pod: PodInfo) -> Status | None:
        return None if state[self.name].soft else SKIP

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        soft: SoftSpread = state[self.name].soft
        return soft.raw_score(node)

    def scores(self, state: CycleState, pod: PodInfo, nodes: "NodeArrays", rows: "Array") -> "Array":
        soft: SoftSpread = state[self.name].soft
        return soft.raw_scores(nodes, rows)

    def normalize(self, state: CycleState, scores: Sequence[int]) -> Sequence[int]:
        soft: SoftSpread = state[self.name].soft
        return soft.normalize(scores)


def _is_soft(constraint: Object) -> bool:
    return constraint.get("whenUnsatisfiable") == "ScheduleAnyway"


def _selects(owner: PodInfo, selector: Object | None, other: PodInfo) -> bool:
    return other.namespace == owner.namespace and selects_labels(selector, other.labels)
