"""How many pods of some sort each topology domain holds, brought up to date when a pod asks."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import NamedTuple

from schedspec.kube.label_indexes import LabelIndex
from schedspec.kube.objects import Object
from schedspec.reference.scheduler.framework import (
    CycleState,
    FilterPlugin,
    NormalizePlugin,
    Observer,
    PreFilterExtensions,
    PreFilterPlugin,
)
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo

_KEPT = 32
_LONGEST_LOG = 100_000


class CountQuery(NamedTuple):
    identity: Hashable
    """Equal for queries that have the same result."""
    selector: Object | None
    namespaces: Collection[str] | None
    """Every counted pod passes the selector and is in one of these, if they are given. That helps to find them."""
    counts: Callable[[PodInfo], bool]
    domain_of: Callable[[NodeInfo], str | None]


class _Counts(NamedTuple):
    pods: Counter[str]
    reserve_pods: Counter[str]
    """How many of `pods` are reserve pods, which an attempt may leave out."""


class TopologyCounts(Observer):
    watches = ("Node", "Namespace")

    def __init__(self, handle: Handle) -> None:
        self._cache = handle.cache
        self._results: dict[Hashable, tuple[_Counts, int]] = {}
        """Each with how much of the log it has counted."""
        self._log: list[tuple[PodInfo, int]] = []
        """The pods that came, with 1, and went, with -1."""
        self._domains: dict[Hashable, int] = {}
        self._pods: LabelIndex[PodInfo] = LabelIndex(
            handle.cache.pods, lambda pod: (pod.namespace, pod.labels)
        )
        handle.cache.listeners.append(self._pod_changed)

    def observe(self, old: Object | None, new: Object | None) -> None:
        self._results.clear()
        self._log.clear()
        self._domains.clear()

    def count(
        self, query: CountQuery, but: Iterable[PodInfo], among: Collection[PodInfo] | None = None
    ) -> Counter[str]:
        """By domain, with no entry for an empty one. `among` holds every pod that counts, if that is known."""
        known, caught_up = self._results.pop(query.identity, (None, 0))
        pods = self._pods.perhaps_selected(query.selector, query.namespaces) if among is None else among
        if known and len(self._log) - caught_up <= len(pods):
            changes = self._log[caught_up:]
        else:
            known, changes = _Counts(Counter(), Counter()), [(pod, 1) for pod in pods]
        for pod, sign in changes:
            self.tally(query, known.pods, pod, sign)
            if pod.is_reserve_pod:
                self.tally(query, known.reserve_pods, pod, sign)
        if len(self._results) >= _KEPT:
            del self._results[next(iter(self._results))]
        self._results[query.identity] = known, len(self._log)
        counts = known.pods.copy()
        for pod in but if known.reserve_pods else ():
            self.tally(query, counts, pod, -1)
        return counts

    def domains(self, identity: Hashable, domain_of: Callable[[NodeInfo], str | None]) -> int:
        if identity not in self._domains:
            self._domains[identity] = len(set(map(domain_of, self._cache.nodes.values())) - {None})
        return self._domains[identity]

    def tally(self, query: CountQuery, counts: Counter[str], pod: PodInfo, sign: int) -> None:
        node = self._cache.nodes.get(pod.node_name or "")
        if node and query.counts(pod) and (domain := query.domain_of(node)) is not None:
            counts[domain] += sign
            if not counts[domain]:
                del counts[domain]

    def _pod_changed(self, old: PodInfo | None, new: PodInfo | None) -> None:
        if pod := new or old:
            self._pods.changed(pod.key, old, new)
        if len(self._log) > _LONGEST_LOG:
            self.observe(None, None)
        if self._results:
            self._log += [(pod, sign) for pod, sign in ((old, -1), (new, 1)) if pod]


class CountingPlugin(PreFilterPlugin, FilterPlugin, PreFilterExtensions, NormalizePlugin):
    """Judges a node by the pods on other nodes too, so it never signs."""

    @abstractmethod
    def recount(self, state: CycleState, other: PodInfo, sign: int) -> None: ...

    def add_pod(self, state: CycleState, pod: PodInfo, added: PodInfo, node: NodeInfo) -> None:
        self.recount(state, added, 1)

    def remove_pod(self, state: CycleState, pod: PodInfo, removed: PodInfo, node: NodeInfo) -> None:
        self.recount(state, removed, -1)


def with_label_keys(owner: PodInfo, rule: Object) -> Object | None:
    """The rule's label selector, narrowed to the owner's own values of its (mis)matchLabelKeys."""
    selector: Object | None = rule.get("labelSelector")
    extra = [
        {"key": key, "operator": operator, "values": [owner.labels[key]]}
        for field, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn"))
        for key in rule.get(field) or ()
        if key in owner.labels
    ]
    if selector is None or not extra:
        return selector
    return {**selector, "matchExpressions": [*(selector.get("matchExpressions") or ()), *extra]}
