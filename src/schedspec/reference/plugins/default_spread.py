"""The topology spread constraints of a pod that states none, and the selector that they get.

Upstream joins the selectors of the pod's Services and of its ReplicaSet, StatefulSet or ReplicationController.
Dumps and snapshots seldom have the owner, so the labels that its template gave the pod stand for its selector.
"""

from collections.abc import Sequence
from typing import Literal

from schedspec.kube.builders import HOSTNAME_LABEL
from schedspec.kube.label_indexes import SelectorIndex
from schedspec.kube.objects import Key, Object, dig, key_of, labels_of
from schedspec.kube.selectors import has_labels
from schedspec.reference.scheduler.framework import Observer, PluginArgs
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import PodInfo

_SYSTEM_DEFAULTS = (
    {"topologyKey": HOSTNAME_LABEL, "maxSkew": 3, "whenUnsatisfiable": "ScheduleAnyway"},
    {"topologyKey": "topology.kubernetes.io/zone", "maxSkew": 5, "whenUnsatisfiable": "ScheduleAnyway"},
)
_OWNERS = (("apps/v1", "ReplicaSet"), ("apps/v1", "StatefulSet"), ("v1", "ReplicationController"))
_NOT_FROM_TEMPLATE = (
    *("statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash"),
    *("topology.kubernetes.io/zone", "topology.kubernetes.io/region"),
)


class SpreadArgs(PluginArgs, frozen=True):
    defaulting_type: Literal["System", "List"] = "System"
    default_constraints: tuple[Object, ...] = ()

    @property
    def constraints(self) -> Sequence[Object]:
        return _SYSTEM_DEFAULTS if self.defaulting_type == "System" else self.default_constraints


def owner_selector(pod: Object) -> dict[str, str]:
    """Empty if the pod has no owner whose pods are spread."""
    for owner in pod["metadata"].get("ownerReferences") or ():
        if owner.get("controller") and (owner["apiVersion"], owner["kind"]) in _OWNERS:
            return {key: value for key, value in labels_of(pod).items() if key not in _NOT_FROM_TEMPLATE}
    return {}


class DefaultSelectors(Observer):
    watches = ("Service",)

    def __init__(self, handle: Handle) -> None:
        self._selectors: SelectorIndex[Key, dict[str, str]] = SelectorIndex()

    def observe(self, old: Object | None, new: Object | None) -> None:
        key = key_of(new or old or {})
        self._selectors.remove(key)
        if selector := dig(new, "spec", "selector"):
            self._selectors.put(key, selector, {"matchLabels": selector}, [key.namespace or ""])

    def selector_for(self, pod: PodInfo) -> dict[str, str]:
        wanted = owner_selector(pod.pod)
        for selector in self._selectors.perhaps_selecting(pod.namespace, pod.labels).values():
            if has_labels(selector, pod.labels):
                wanted |= selector
        return wanted
