"""A pod's affinity and anti-affinity terms, resolved against the pod that states them."""

from collections.abc import Iterator
from typing import NamedTuple

from schedspec.kube.label_indexes import SelectorIndex
from schedspec.kube.objects import Key, Object, dig, labels_of
from schedspec.kube.selectors import REQUIRED, selects_labels
from schedspec.reference.apiserver.store import Store
from schedspec.reference.plugins.node_affinity import PREFERRED
from schedspec.reference.plugins.topology_counts import with_label_keys
from schedspec.reference.scheduler.infos import PodInfo, fingerprint


class Term(NamedTuple):
    attracts: bool
    weight: int | None
    """None for a required term. Negative for a preferred one that repels."""
    topology_key: str
    selector: Object | None
    namespaces: list[str]
    namespace_selector: Object | None

    @property
    def identity(self) -> bytes:
        return fingerprint(self)

    @property
    def only_namespaces(self) -> list[str] | None:
        """None if it may select pods in others too."""
        return self.namespaces if self.namespace_selector is None else None

    def selects(self, pod: PodInfo, store: Store) -> bool:
        if not selects_labels(self.selector, pod.labels):
            return False
        if pod.namespace in self.namespaces:
            return True
        if self.namespace_selector is None:
            return False
        namespace = store.get(Key("Namespace", None, pod.namespace))
        labels = {**(labels_of(namespace) if namespace else {}), "kubernetes.io/metadata.name": pod.namespace}
        return selects_labels(self.namespace_selector, labels)


class StatedTerms:
    """The distinct terms of the placed pods."""

    def __init__(self) -> None:
        self._terms: SelectorIndex[bytes, Term] = SelectorIndex()
        self.pods: dict[bytes, dict[Key, PodInfo]] = {}
        """By a term's identity, the pods that state it."""

    def add(self, pod: PodInfo) -> None:
        for term in terms_of(pod):
            if (identity := term.identity) not in self.pods:
                self._terms.put(identity, term, term.selector, term.only_namespaces)
            self.pods.setdefault(identity, {})[pod.key] = pod

    def remove(self, pod: PodInfo) -> None:
        for identity in {term.identity for term in terms_of(pod)}:
            del self.pods[identity][pod.key]
            if not self.pods[identity]:
                del self.pods[identity]
                self._terms.remove(identity)

    def perhaps_about(self, pod: PodInfo) -> dict[bytes, Term]:
        return self._terms.perhaps_selecting(pod.namespace, pod.labels)


def terms_of(pod: PodInfo) -> Iterator[Term]:
    for field, attracts in (("podAffinity", True), ("podAntiAffinity", False)):
        rules = dig(pod.spec, "affinity", field) or {}
        for rule in rules.get(REQUIRED) or ():
            yield _term(pod, rule, attracts, None)
        for preference in rules.get(PREFERRED) or ():
            yield _term(
                pod, preference["podAffinityTerm"], attracts, preference["weight"] * (1 if attracts else -1)
            )


def _term(pod: PodInfo, rule: Object, attracts: bool, weight: int | None) -> Term:
    namespace_selector = rule.get("namespaceSelector")
    namespaces = rule.get("namespaces") or ([pod.namespace] if namespace_selector is None else [])
    selector = with_label_keys(pod, rule)
    return Term(attracts, weight, rule["topologyKey"], selector, namespaces, namespace_selector)
