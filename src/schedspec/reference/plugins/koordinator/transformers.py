"""koord-scheduler rewrites each Node and Pod as it reads it, before any plugin sees it.

It takes the node's reservation annotation off its allocatable, and gives resources their current names. Other
schedulers see the objects unchanged, so the model does this in koord-scheduler's view of a node. The requests of
koord-scheduler's own pods are renamed in `PodInfo`.
"""

from collections.abc import Collection, Hashable

from schedspec.kube.koordinator import CURRENT_NAMES, with_current_names
from schedspec.kube.koordinator.topology import NODE_RESERVATION, reserved_on
from schedspec.kube.objects import Key, Object, annotations_of, dig, name_of
from schedspec.kube.pods import Resources
from schedspec.reference.plugins.koordinator.amounts import less
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import CycleState, PreFilterPlugin, RestorePlugin
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo, pod_slots
from schedspec.reference.scheduler.status import SKIP, Status


@register_plugin
class Transformers(PreFilterPlugin, RestorePlugin):
    name = "Transformers"
    part_of = "DefaultPreBind"  # koord-scheduler adds that plugin to every profile.
    watches = ("Node",)
    gives_hints = True

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._reserved: dict[str, Resources] = {}
        """By name, for each node that is rewritten."""
        self._pods_to_rename: set[Key] = set()
        handle.cache.listeners.append(self._on_pod)

    def observe(self, old: Object | None, new: Object | None) -> None:
        name = name_of(new or old or {})
        before = self._reserved.pop(name, None)
        has_old_names = not CURRENT_NAMES.keys().isdisjoint(dig(new, "status", "allocatable") or ())
        if new and (has_old_names or NODE_RESERVATION in annotations_of(new)):
            self._reserved[name] = reserved_on(new)
        if before and before != self._reserved.get(name):
            self._handle.queue.wake("NodeResourcesFit")

    def pre_filter(self, state: CycleState, pod: PodInfo) -> Status | None:
        return None if self._reserved or self._pods_to_rename else SKIP

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable:
        return ()

    def restore(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> NodeInfo:
        renamed = self._pods_to_rename and self._pods_to_rename & node.pods.keys()
        if node.name not in self._reserved and not renamed:
            return node
        node = node.clone()
        node.allocatable = with_current_names(less(node.allocatable, self._reserved.get(node.name, {})))
        node.most_pods = pod_slots(node.allocatable)
        for key in renamed:
            other = node.remove(key)
            node.add(other.replace(requests=with_current_names(other.requests)))
        return node

    def nodes_restored(self, state: CycleState, pod: PodInfo) -> Collection[str] | None:
        return None if self._pods_to_rename else self._reserved

    def _on_pod(self, old: PodInfo | None, new: PodInfo | None) -> None:
        if old:
            self._pods_to_rename.discard(old.key)
        if new and not new.is_reserve_pod and not CURRENT_NAMES.keys().isdisjoint(new.requests):
            self._pods_to_rename.add(new.key)
