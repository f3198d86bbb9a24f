"""NodePorts: refuses a node on which another pod uses one of the pod's host ports."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable

from schedspec.kube.objects import Key
from schedspec.kube.pods import HostPort
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import (
    CycleState,
    FilterPlugin,
    PreFilterPlugin,
    few_names,
)
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo
from schedspec.reference.scheduler.status import SKIP, Cause, Status, unschedulable


class PortsTaken(Cause, frozen=True):
    """`NodePorts.conflicts` gives the ports and their holders."""


_PORTS_TAKEN = unschedulable("node(s) didn't have free ports for the requested pod ports", cause=PortsTaken())


@register_plugin
class NodePorts(PreFilterPlugin, FilterPlugin):
    name = "NodePorts"
    gives_hints = True
    cheap = True

    def __init__(self, handle: Handle) -> None:
        self._queue = handle.queue
        self._holders: defaultdict[int, Counter[str]] = defaultdict(Counter)
        """By port number, the nodes on which it is in use."""
        handle.cache.listeners.append(self._pod_changed)

    def _pod_changed(self, old: PodInfo | None, new: PodInfo | None) -> None:
        for pod, sign in ((old, -1), (new, 1)):
            for port in pod.ports if pod else ():
                holders, node = self._holders[port.number], str(pod and pod.node_name)
                holders[node] += sign
                if not holders[node]:
                    del holders[node]
        if old and old.ports and not new:
            self._queue.wake(self.name)

    def pre_filter(self, state: CycleState, pod: PodInfo) -> Status | None:
        return None if pod.ports else SKIP

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable:
        return tuple(pod.ports)

    def nodes_read(self, state: CycleState, pod: PodInfo) -> Collection[str] | None:
        return few_names(self._holders[port.number] for port in pod.ports)

    def filter(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Status | None:
        return _PORTS_TAKEN if self.conflicts(state, pod, node) else None

    def conflicts(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> dict[Key, HostPort]:
        """The pods that hold a host port that this pod needs, each with the port."""
        return {
            key: port
            for key, other in node.pods.items()
            for port in other.ports
            if any(map(port.conflicts_with, pod.ports))
        }
