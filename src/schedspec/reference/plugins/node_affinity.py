"""NodeAffinity: a pod's `nodeSelector`, and its required and preferred node affinity."""

from collections.abc import Collection, Hashable

from schedspec.kube.objects import Object, dig
from schedspec.kube.selectors import (
    REQUIRED,
    accepts_node,
    required_node_affinity,
    selects_node,
    term_selects_node,
)
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import (
    CycleState,
    FilterPlugin,
    NormalizePlugin,
    PluginArgs,
    PreFilterPlugin,
)
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo, fingerprint
from schedspec.reference.scheduler.status import SKIP, Cause, Status, unresolvable

PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


class NodeNotSelected(Cause, frozen=True):
    """The pod's nodeSelector or required node affinity does not match the node."""


class NotSelectedByProfile(Cause, frozen=True):
    """The node does not match `NodeAffinity.enforced`."""


class NodeAffinityArgs(PluginArgs, frozen=True):
    added_affinity: Object | None = None


_ENFORCED = unresolvable(
    "node(s) didn't match scheduler-enforced node affinity", cause=NotSelectedByProfile()
)
_NOT_SELECTED = unresolvable("node(s) didn't match Pod's node affinity/selector", cause=NodeNotSelected())


@register_plugin
class NodeAffinity(PreFilterPlugin, FilterPlugin, NormalizePlugin):
    name = "NodeAffinity"
    args_type = NodeAffinityArgs
    gives_hints = True
    cheap = True
    reads_node_only = True

    def __init__(self, handle: Handle, args: NodeAffinityArgs) -> None:
        self._cache = handle.cache
        self.enforced: Object | None = dig(args.added_affinity, REQUIRED)
        self._added_preferences = dig(args.added_affinity, PREFERRED) or []

    def pre_filter(self, state: CycleState, pod: PodInfo) -> Status | None:
        selector = pod.spec.get("nodeSelector")
        if not (
            selector or self.enforced or self._added_preferences or dig(pod.spec, "affinity", "nodeAffinity")
        ):
            return SKIP
        if selector:
            state.candidates = min((self._cache.labelled(*label) for label in selector.items()), key=len)
        terms = dig(required_node_affinity(pod.spec), "nodeSelectorTerms") or ()
        named = [_named_nodes(term) for term in terms]
        if named and None not in named:
            names = dict.fromkeys(sorted(name for each in named for name in each or ()))
            if not names:
                return unresolvable("pod affinity terms conflict", cause=NodeNotSelected())
            state.narrow(self.name, names, NodeNotSelected())
        return None

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable:
        return fingerprint((pod.spec.get("nodeSelector"), dig(pod.spec, "affinity", "nodeAffinity")))

    def labels_read(self, state: CycleState, pod: PodInfo) -> Collection[str] | None:
        preferences = (
            *self._added_preferences,
            *(dig(pod.spec, "affinity", "nodeAffinity", PREFERRED) or ()),
        )
        terms = [each["preference"] for each in preferences]
        for selector in (self.enforced, required_node_affinity(pod.spec)):
            terms += dig(selector, "nodeSelectorTerms") or ()
        if any(term.get("matchFields") for term in terms):
            return None
        in_terms = (each["key"] for term in terms for each in term.get("matchExpressions") or ())
        return {*(pod.spec.get("nodeSelector") or ()), *in_terms}

    def filter(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Status | None:
        if self.enforced and not selects_node(self.enforced, node.node):
            return _ENFORCED
        return None if accepts_node(pod.spec, node.node) else _NOT_SELECTED

    def pre_score(self, state: CycleState, pod: PodInfo) -> Status | None:
        state[self.name] = self._added_preferences + (
            dig(pod.spec, "affinity", "nodeAffinity", PREFERRED) or []
        )
        return None if state[self.name] else SKIP

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        preferences = state[self.name]
        return sum(
            preference["weight"]
            for preference in preferences
            if term_selects_node(preference["preference"], node.node)
        )


def _named_nodes(term: Object) -> set[str] | None:
    """The only nodes that the term can select, if it names any."""
    names = [
        set(field.get("values") or ())
        for field in term.get("matchFields") or ()
        if field["key"] == "metadata.name" and field["operator"] == "In"
    ]
    return set.intersection(*names) if names else None
