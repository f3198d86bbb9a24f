"""How the outcome of Reserve reaches the pod or Reservation: in one patch, just before it is bound."""

from schedspec.kube.faults import FaultPoint
from schedspec.kube.objects import merged
from schedspec.reference.framework import CycleState, PreBindPlugin
from schedspec.reference.handle import Handle
from schedspec.reference.infos import PodInfo
from schedspec.reference.status import Status


class DefaultPreBind(PreBindPlugin):
    name = "DefaultPreBind"

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def pre_bind(self, state: CycleState, pod: PodInfo, node_name: str) -> Status | None:
        if annotations := state.get(self.name):
            if not pod.is_stand_in:
                self._handle.check_fault(FaultPoint.POD_ANNOTATE, pod.namespace, pod.key.name)
            self._handle.store.patch(pod.key, {"metadata": {"annotations": annotations}})
        return None


def assume(handle: Handle, state: CycleState, pod: PodInfo, annotation: str, text: str) -> None:
    """Puts the annotation on the cache's copy of the pod, and keeps it for DefaultPreBind.

    All use is read from the cache, so it counts from now on, and ends when a failed pod is forgotten.
    """
    state.setdefault(DefaultPreBind.name, {})[annotation] = text
    assumed = handle.cache.pods[pod.key]
    handle.cache.put(
        assumed.replace(pod=merged(assumed.pod, {"metadata": {"annotations": {annotation: text}}}))
    )
