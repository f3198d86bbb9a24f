"""InterPodAffinity: the pod's own terms, and those of the pods already placed."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from schedspec.kube.objects import Object
from schedspec.reference.plugins.inter_pod_affinity.terms import StatedTerms, Term, terms_of
from schedspec.reference.plugins.topology_counts import CountingPlugin, CountQuery, TopologyCounts
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import (
    MAX_SCORE,
    ArrayFilter,
    ArrayScore,
    CycleState,
    PluginArgs,
    ScreenPlugin,
)
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo
from schedspec.reference.scheduler.status import SKIP, Cause, Status, unresolvable, unschedulable

if TYPE_CHECKING:
    from schedspec.reference.scheduler.node_arrays import Array, NodeArrays

_WORTH_SCREENING = 100
"""With a term's pods in fewer domains, asking their nodes again costs less than a ranking of its own."""


class AffinityUnmet(Cause, frozen=True):
    """`InterPodAffinity.unmet` gives the term."""


class AntiAffinityViolated(Cause, frozen=True):
    """`InterPodAffinity.avoided` gives the pod's own term and the pods that it avoids."""


class ExistingAntiAffinity(Cause, frozen=True):
    """`InterPodAffinity.repelling` gives the other pods and their terms."""


_AFFINITY_UNMET = unresolvable("node(s) didn't match pod affinity rules", cause=AffinityUnmet())
_ANTI_AFFINITY = unschedulable("node(s) didn't match pod anti-affinity rules", cause=AntiAffinityViolated())
_EXISTING_ANTI_AFFINITY = unschedulable(
    "node(s) didn't satisfy existing pods anti-affinity rules", cause=ExistingAntiAffinity()
)

TermPods = list[tuple[Term, list[PodInfo]]]
"""Terms, each with some pods in order of name."""


class _Count(NamedTuple):
    term: Term
    query: CountQuery
    pods: Counter[str]

    def around(self, node: NodeInfo) -> int:
        domain = node.labels.get(self.term.topology_key)
        return 0 if domain is None else self.pods[domain]

    def around_each(self, nodes: "NodeArrays") -> "Array":
        return nodes.counts(nodes.domains(self.term.topology_key), self.pods)


class _State(NamedTuple):
    wanted: list[_Count]
    avoided: list[_Count]
    repelling: list[_Count]
    """Other pods' required anti-affinity that selects this one."""
    scored: list[_Count]
    matches_itself: bool


class InterPodAffinityArgs(PluginArgs, frozen=True):
    hard_pod_affinity_weight: int = 1
    ignore_preferred_terms_of_existing_pods: bool = False


@register_plugin
class InterPodAffinity(CountingPlugin, ScreenPlugin, ArrayFilter, ArrayScore):
    name = "InterPodAffinity"
    args_type = InterPodAffinityArgs
    gives_hints = True
    watches = ("Namespace", "Node")

    def __init__(self, handle: Handle, args: InterPodAffinityArgs) -> None:
        self._args = args
        self._store, self._cache, self._queue = handle.store, handle.cache, handle.queue
        self._topology = handle.shared(TopologyCounts)
        self._stated = StatedTerms()
        handle.cache.listeners.append(self._pod_changed)

    def observe(self, old: Object | None, new: Object | None) -> None:
        self._queue.wake(self.name)

    def _pod_changed(self, old: PodInfo | None, new: PodInfo | None) -> None:
        if old and "affinity" in old.spec:
            self._stated.remove(old)
        if new and "affinity" in new.spec:
            self._stated.add(new)
        if old and new and old.labels == new.labels:
            return
        for pod in self._queue.waiting_on(self.name):
            attracted = new and any(term.selects(new, self._store) for term in terms_of(pod) if term.attracts)
            if attracted or (old and (self._selects(pod, old) or self._selects(old, pod))):
                self._queue.activate(pod.key)

    def _selects(self, owner: PodInfo, other: PodInfo) -> bool:
        return any(term.selects(other, self._store) for term in terms_of(owner))

    def pre_filter(self, state: CycleState, pod: PodInfo) -> Status | None:
        own = list(terms_of(pod)) if "affinity" in pod.spec else []
        if not own and not self._stated.pods:
            return SKIP
        others = self._stated.perhaps_about(pod)
        for nominees in self._cache.nominated.values():
            others |= {term.identity: term for nominee in nominees.values() for term in terms_of(nominee)}
        about_it = [self._stating(state, term) for term in others.values() if term.selects(pod, self._store)]
        if not own and not about_it:
            return SKIP
        required = [term for term in own if term.weight is None]
        wanted = [term for term in required if term.attracts]
        repelling = [count for count in about_it if not count.term.attracts and count.term.weight is None]
        state[self.name] = _State(
            # Only a pod that meets every required affinity term counts for any of them.
            wanted=[self._selected(state, term, wanted) for term in wanted],
            avoided=[self._selected(state, term, [term]) for term in required if not term.attracts],
            # Upstream overlooks a nominated pod's anti-affinity unless it has another reason to filter.
            repelling=repelling if required or any(count.pods for count in repelling) else [],
            scored=[self._selected(state, term, [term]) for term in own if term.weight]
            + [count for count in about_it if count.term.attracts or count.term.weight],
            matches_itself=all(term.selects(pod, self._store) for term in wanted),
        )
        return None

    def _selected(self, state: CycleState, term: Term, all_of: list[Term]) -> _Count:
        def counts(other: PodInfo) -> bool:
            return all(each.selects(other, self._store) for each in all_of)

        identity = term.topology_key, *(each.identity for each in all_of)
        query = CountQuery(identity, term.selector, term.only_namespaces, counts, _domain(term))
        return _Count(term, query, self._topology.count(query, but=state.restored_pods))

    def _stating(self, state: CycleState, term: Term) -> _Count:
        def counts(other: PodInfo) -> bool:
            return "affinity" in other.spec and term in terms_of(other)

        query = CountQuery(term.identity, None, None, counts, _domain(term))
        stating = self._stated.pods.get(term.identity, {})
        return _Count(
            term, query, self._topology.count(query, but=state.restored_pods, among=stating.values())
        )

    def sign_screen(self, state: CycleState, pod: PodInfo) -> Hashable:
        return tuple(term.identity for term in _screening(state[self.name])) or None

    def screen(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> bool:
        """Rules out a node that itself runs an avoided pod, as most do once replicas go one to a node."""
        for term in _screening(state[self.name]):
            others = (other for other in node.pods.values() if not other.is_reserve_pod)
            if term.topology_key in node.labels and any(term.selects(each, self._store) for each in others):
                return False
        return True

    def filter(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Status | None:
        notes: _State = state[self.name]
        if not all(count.around(node) for count in notes.wanted):
            # The first pod of a group with affinity to itself may go anywhere.
            is_first = notes.matches_itself and not any(count.pods for count in notes.wanted)
            if not is_first or any(count.term.topology_key not in node.labels for count in notes.wanted):
                return _AFFINITY_UNMET
        if any(count.around(node) for count in notes.avoided):
            return _ANTI_AFFINITY
        if any(count.around(node) for count in notes.repelling):
            return _EXISTING_ANTI_AFFINITY
        return None

    def verdict_keys(self, state: CycleState, pod: PodInfo, nodes: "NodeArrays") -> "list[Array]":
        notes: _State = state[self.name]
        return [count.around_each(nodes) for count in (*notes.wanted, *notes.avoided, *notes.repelling)]

    def unmet(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> TermPods:
        """The required terms that select no pod in the node's domain, with the pods that they select elsewhere."""
        return [
            (term, _by_name(each for each in self._cache.pods.values() if term.selects(each, self._store)))
            for term in (count.term for count in state[self.name].wanted)
            if not any(term.selects(each, self._store) for each in self._in_domain(state, term, node))
        ]

    def avoided(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> TermPods:
        return self._counted(state, state[self.name].avoided, node)

    def repelling(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> TermPods:
        return self._counted(state, state[self.name].repelling, node)

    def _counted(self, state: CycleState, counts: list[_Count], node: NodeInfo) -> TermPods:
        return [
            (count.term, _by_name(filter(count.query.counts, self._in_domain(state, count.term, node))))
            for count in counts
            if count.around(node)
        ]

    def _in_domain(self, state: CycleState, term: Term, node: NodeInfo) -> Iterator[PodInfo]:
        domain, restored = node.labels.get(term.topology_key), {each.key for each in state.restored_pods}
        for other in self._cache.nodes.values():
            if domain is not None and other.labels.get(term.topology_key) == domain:
                # Only the view has the nominated pods, and it may lack placed pods that still count.
                pods = other.pods | node.pods if other.name == node.name else other.pods
                yield from (each for key, each in pods.items() if key not in restored)

    def recount(self, state: CycleState, other: PodInfo, sign: int) -> None:
        notes: _State = state[self.name]
        for count in (*notes.wanted, *notes.avoided, *notes.repelling):
            self._topology.tally(count.query, count.pods, other, sign)

    def pre_score(self, state: CycleState, pod: PodInfo) -> Status | None:
        if self._args.ignore_preferred_terms_of_existing_pods and not any(t.weight for t in terms_of(pod)):
            return SKIP
        return None if any(count.pods for count in state[self.name].scored) else SKIP

    def _weight(self, count: _Count) -> int:
        return count.term.weight or self._args.hard_pod_affinity_weight

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        scored: list[_Count] = state[self.name].scored
        return sum(self._weight(count) * count.around(node) for count in scored)

    def scores(self, state: CycleState, pod: PodInfo, nodes: "NodeArrays", rows: "Array") -> "Array":
        keys = [count.around_each(nodes) for count in state[self.name].scored]
        return nodes.by_class(keys, rows, lambda node: self.score(state, pod, node))

    def normalize(self, state: CycleState, scores: Sequence[int]) -> Sequence[int]:
        least, span = min(scores), max(scores) - min(scores)
        return [MAX_SCORE * (score - least) // span if span else 0 for score in scores]


def _screening(notes: _State) -> list[Term]:
    """A wanted term could give such a node another Status, and a namespace's labels change with no node."""
    widespread = (count.term for count in notes.avoided if len(count.pods) > _WORTH_SCREENING)
    return [] if notes.wanted else [term for term in widespread if term.namespace_selector is None]


def _domain(term: Term) -> Callable[[NodeInfo], str | None]:
    return lambda node: node.labels.get(term.topology_key)


def _by_name(pods: Iterable[PodInfo]) -> list[PodInfo]:
    return sorted(pods, key=lambda pod: pod.key.name)
