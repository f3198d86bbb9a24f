"""What a target can do, in the words that scenarios use after `@needs:`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from schedspec.kube.gates import Gates
from schedspec.kube.pods import DEFAULT_SCHEDULER
from schedspec.kube.versions import Version

GATED_NEEDS = {
    "dra": ("DynamicResourceAllocation",),
    "admin-access": ("DRAAdminAccess",),
    "prioritized-list": ("DRAPrioritizedList",),
    "partitionable-devices": ("DRAPartitionableDevices",),
    "consumable-capacity": ("DRAConsumableCapacity",),
    "binding-conditions": ("DRADeviceBindingConditions", "DRAResourceClaimDeviceStatus"),
    "extended-resources": ("DRAExtendedResource",),
    "device-taints": ("DRADeviceTaints",),
    "list-attributes": ("DRAListTypeAttributes",),
}

OTHER_NEEDS = {
    "taint-rules": "DeviceTaintRules are served, and the scheduler watches them",
    "koordinator": "koord-scheduler runs; the scenario's pods go to it",
    "kubelet": "real workers run the pods",
    "restart": "a scheduler can be restarted, with other feature gates",
    "metrics": "the metrics of the scheduler and the controller manager can be read",
    "api-faults": "the scheduler's writes can be made to fail",
    "reserve-faults": "a Reserve plugin can be made to fail",
}

NEEDS = (*GATED_NEEDS, *OTHER_NEEDS)


@dataclass(frozen=True)
class Capabilities:
    """Learnt from discovery, the binaries or the user's word, never by trying the behaviour under test."""

    target: str
    kubernetes: Version
    """The API server's release, which decides the layout of objects."""
    gates: Gates
    components: Mapping[str, str | None]
    """The version of each program, such as kube-scheduler and koord-scheduler; None where it is unknown."""
    extras: frozenset[str] = field(default_factory=frozenset)
    """Those of OTHER_NEEDS that are met."""
    owned: bool = False
    """The run made this cluster, so exclusive scenarios may run on it."""
    scheduler_name: str = DEFAULT_SCHEDULER

    @property
    def is_real(self) -> bool:
        return self.target != "reference"

    def lacks(self, needs: Iterable[str]) -> list[str]:
        return [need for need in needs if not self._meets(need)]

    def _meets(self, need: str) -> bool:
        if need in GATED_NEEDS:
            return all(self.gates.get(gate) for gate in GATED_NEEDS[need])
        return need in self.extras
