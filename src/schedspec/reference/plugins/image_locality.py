"""ImageLocality: prefers nodes that already have the pod's images."""

from collections.abc import Collection, Hashable

from schedspec.kube.objects import Object, dig, name_of
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import MAX_SCORE, CycleState, ScorePlugin, few_names
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo
from schedspec.reference.scheduler.status import SKIP, Status

_MIB = 1_048_576
_TOO_SMALL_TO_MATTER = 23 * _MIB
_FULL_SCORE_PER_CONTAINER = 1000 * _MIB


@register_plugin
class ImageLocality(ScorePlugin):
    name = "ImageLocality"
    watches = ("Node",)

    def __init__(self, handle: Handle) -> None:
        self._cache = handle.cache
        self._sizes: dict[str, dict[str, int]] = {}
        """By image, then by node."""

    def observe(self, old: Object | None, new: Object | None) -> None:
        for node in filter(None, (old, new)):
            for image in dig(node, "status", "images") or ():
                for reference in image.get("names") or ():
                    holders = self._sizes.setdefault(reference, {})
                    if node is new:
                        holders[name_of(node)] = image.get("sizeBytes") or 0
                    else:
                        holders.pop(name_of(node), None)

    def pre_score(self, state: CycleState, pod: PodInfo) -> Status | None:
        if not self._sizes:
            return SKIP
        containers = [*(pod.spec.get("initContainers") or ()), *(pod.spec.get("containers") or ())]
        images = [_tagged(container.get("image") or "") for container in containers]
        held = tuple((image, len(self._sizes[image])) for image in images if self._sizes.get(image))
        state[self.name] = held, len(containers), len(self._cache.nodes)
        return None if held else SKIP

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable:
        signature: Hashable = state[self.name]
        return signature

    def nodes_read(self, state: CycleState, pod: PodInfo) -> Collection[str] | None:
        return few_names(self._sizes[image] for image, _ in state[self.name][0])

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        held, containers, nodes = state[self.name]
        # An image that few nodes hold counts for less, or all its pods would go to those nodes.
        size = sum(self._sizes[image].get(node.name, 0) * holders // nodes for image, holders in held)
        span = _FULL_SCORE_PER_CONTAINER * containers - _TOO_SMALL_TO_MATTER
        return int(MAX_SCORE * min(max(size - _TOO_SMALL_TO_MATTER, 0), span) // span)


def _tagged(image: str) -> str:
    return image if ":" in image.rpartition("/")[2] else f"{image}:latest"
