"""The kinds that take part in scheduling."""

from collections.abc import Iterable
from typing import NamedTuple

from schedspec.kube.objects import Object


class Kind(NamedTuple):
    name: str
    group: str
    plural: str
    namespaced: bool = False
    has_status: bool = False
    """Whether status is a subresource, which a write to the object itself leaves alone."""
    versions: tuple[str, ...] = ("v1",)
    """The versions whose layout schedspec writes, preferred first."""

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.versions[0]}" if self.group else self.versions[0]


_DRA = "resource.k8s.io"
_KOORDINATOR = "scheduling.koordinator.sh"

# In dependency order: a kind refers only to those above it.
KINDS = {
    kind.name: kind
    for kind in (
        Kind("Namespace", "", "namespaces"),
        Kind("ServiceAccount", "", "serviceaccounts", namespaced=True),
        Kind("PriorityClass", "scheduling.k8s.io", "priorityclasses"),
        Kind("Node", "", "nodes", has_status=True),
        Kind("Device", _KOORDINATOR, "devices", versions=("v1alpha1",)),
        Kind("DeviceClass", _DRA, "deviceclasses"),
        Kind("ResourceSlice", _DRA, "resourceslices"),
        Kind("DeviceTaintRule", _DRA, "devicetaintrules", versions=("v1", "v1beta2", "v1alpha3")),
        Kind("ResourceClaimTemplate", _DRA, "resourceclaimtemplates", namespaced=True),
        Kind("ResourceClaim", _DRA, "resourceclaims", namespaced=True, has_status=True),
        Kind("PodDisruptionBudget", "policy", "poddisruptionbudgets", namespaced=True, has_status=True),
        Kind("Reservation", _KOORDINATOR, "reservations", has_status=True, versions=("v1alpha1",)),
        Kind("Pod", "", "pods", namespaced=True, has_status=True),
        Kind("Event", "", "events", namespaced=True),
    )
}

SCHEDULING_KINDS = tuple(name for name in KINDS if name not in ("ServiceAccount", "Event"))
"""What a scheduler's decisions depend on, and so what a snapshot or a simulation holds."""
PLACED_KINDS = ("Pod", "Reservation")
"""What a scheduler gives a node."""

_RANKS = {kind: rank for rank, kind in enumerate(KINDS)}


def in_dependency_order(objects: Iterable[Object]) -> list[Object]:
    """Within a kind, the order is kept."""
    return sorted(objects, key=lambda obj: _RANKS[obj["kind"]])


def new_object(kind: str, name: str, **fields: object) -> Object:
    return {"apiVersion": KINDS[kind].api_version, "kind": kind, "metadata": {"name": name}, **fields}
