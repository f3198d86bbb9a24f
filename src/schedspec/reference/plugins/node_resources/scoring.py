"""What the two resource scores share: which resources count, and how much of each a node has in use."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import TYPE_CHECKING

from schedspec.allocator.devices import reaches
from schedspec.kube.objects import dig
from schedspec.reference.plugins.dynamic_resources.tracker import DeviceTracker
from schedspec.reference.scheduler.framework import MAX_SCORE, NoArraysError, PluginArgs
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo

if TYPE_CHECKING:
    from schedspec.reference.scheduler.node_arrays import Array, NodeArrays

STANDARD_RESOURCES = ("cpu", "memory", "ephemeral-storage")
_HIGHEST_SHAPE_SCORE = 10
_EXACT_IN_ARRAYS = 2**53
"""A larger amount loses digits as a float, and may overflow."""


class ResourceWeight(PluginArgs, frozen=True):
    name: str
    weight: int = 1


class ShapePoint(PluginArgs, frozen=True):
    utilization: int = 0
    score: int = 0


CPU_AND_MEMORY = (ResourceWeight("cpu"), ResourceWeight("memory"))


Share = tuple[int, int, int, int]
"""A resource's weight. Then, in thousandths: what a node has in use, what the pod asks, and what the node has."""
ShareArrays = tuple[int, "Array", "Array", "Array"]
"""A resource's weight. Then for each node: its use before and with the pod, at most what it has; and that."""


class ScoredResources:
    def __init__(self, handle: Handle, resources: Sequence[ResourceWeight]) -> None:
        self.weights = [(each.name, each.weight or 1) for each in resources or CPU_AND_MEMORY]
        self._devices = handle.shared(DeviceTracker)

    def sign(self, pod: PodInfo) -> Hashable:
        classes = self._devices.resource_classes
        uses_devices = bool(classes) and any(
            name in classes and name in pod.requests for name, _ in self.weights
        )
        asked = tuple([pod.requests.get(name) for name, _ in self.weights])
        return asked, uses_devices and self._devices.widespread_allocations

    def shares(self, pod: PodInfo, node: NodeInfo, *, padded: bool) -> Iterator[Share]:
        """Leaves out what the node lacks, and any extended resource that the pod does not ask for.

        With `padded`, a container that asks for no cpu or memory counts as asking for a little.
        """
        for name, weight in self.weights:
            used, asked = node.requested.get(name, 0), pod.requests.get(name, 0)
            if padded and name == "cpu":
                used, asked = node.scored_cpu, pod.scored_requests[0]
            elif padded and name == "memory":
                used, asked = node.scored_memory, pod.scored_requests[1]
            elif not asked and name not in STANDARD_RESOURCES:
                continue
            if capacity := node.allocatable.get(name):
                yield weight, used, asked, capacity
            elif held := self._devices_in_use(name, node):
                yield weight, 1000 * sum(held), asked, 1000 * len(held)

    def share_arrays(
        self, pod: PodInfo, nodes: "NodeArrays", rows: "Array", *, padded: bool
    ) -> list[ShareArrays]:
        """As `shares`, where all these nodes have a resource or none does."""
        found = []
        for name, weight in self.weights:
            if padded and name in ("cpu", "memory"):
                field = f"scored_{name}"
                used, asked = nodes.column(field, attrgetter(field)), pod.scored_requests[name == "memory"]
            elif name in STANDARD_RESOURCES or pod.requests.get(name):
                used, asked = nodes.requested(name), pod.requests.get(name, 0)
            else:
                continue
            if arrays := use_arrays(nodes, name, rows, used, asked):
                found.append((weight, *arrays))
            elif name in self._devices.resource_classes:
                raise NoArraysError
        return found

    def _devices_in_use(self, resource: str, node: NodeInfo) -> list[bool]:
        """For each device on the node of the class that backs this resource, whether it is allocated."""
        inventory, device_class = self._devices.inventory, self._devices.resource_classes.get(resource)
        if device_class is None:
            return []
        selectors = dig(inventory.classes[device_class], "spec", "selectors") or ()
        expressions = [each["cel"]["expression"] for each in selectors if "cel" in each]
        return [
            inventory.usage.holds(device.id)
            for device in inventory.view(node.node).devices
            if reaches(device.placement, node.node)
            and all(device.verdict(each) is True for each in expressions)
        ]


def use_arrays(
    nodes: "NodeArrays", resource: str, rows: "Array", used: "Array", asked: int
) -> "tuple[Array, Array, Array] | None":
    """The arrays of `ShareArrays`, or None if none of these nodes has the resource."""
    of_nodes, least, most = nodes.allocatable(resource)
    capacity = of_nodes[rows]
    having = len(rows) if least else nodes.count_nonzero(capacity)
    if not having:
        return None
    if having < len(rows) or max(most, asked) >= _EXACT_IN_ARRAYS:
        raise NoArraysError
    before = nodes.minimum(used[rows], capacity)
    return before, nodes.minimum(before + asked, capacity), capacity


def score_on_shape(shape: Sequence[ShapePoint], utilization: int) -> int:
    """The height of the line through the points, which is level before the first and after the last."""
    scale = MAX_SCORE // _HIGHEST_SHAPE_SCORE
    if utilization <= shape[0].utilization:
        return shape[0].score * scale
    for left, right in pairwise(shape):
        if utilization <= right.utilization:
            rise = (right.score - left.score) * scale * (utilization - left.utilization)
            return left.score * scale + int(rise / (right.utilization - left.utilization))
    return shape[-1].score * scale
