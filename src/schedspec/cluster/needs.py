"""The words that may follow `@needs:`, and what a target must have for each.

A need is met in one of three ways:

- With `gates`, wherever those gates are on. If it also has a `setup`, they are turned on for a run
  that has the need, on the reference too.
- With a `setup`, on a target that schedspec starts for a run that has the need. For example:

      register_need(Need("workloads", "the Workload API is served", setup=Setup(
          gates=("GenericWorkload",), api_versions=("scheduling.k8s.io/v1alpha1",))))

- With neither, on a target that lists it in `Capabilities.extras`.
"""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from schedspec.errors import InputError
from schedspec.kube.kinds import ALL_KINDS
from schedspec.kube.objects import Object
from schedspec.kube.releases.versions import MODELLED_KUBERNETES, Version
from schedspec.kube.volumes.fields import STORAGE_KINDS
from schedspec.schedulers.launch import Host, ProgramSpec


@dataclass(frozen=True)
class Setup:
    """What a real control plane must have. It stays on for the whole run."""

    gates: tuple[str, ...] = ()
    """For the API server, the controller manager and the scheduler under test."""
    api_versions: tuple[str, ...] = ()
    """As in --runtime-config, such as `storage.k8s.io/v1beta1`."""
    controllers: tuple[str, ...] = ()
    """As in kube-controller-manager's --controllers. kind and existing clusters run the default ones."""
    objects: tuple[Object, ...] = ()
    """Created before the schedulers start."""
    stand_ins: Callable[[Host], list[ProgramSpec]] | None = None
    """Programs that play a part of a cluster that is missing here, such as a volume provisioner."""
    kinds: tuple[str, ...] = ()
    """They must be served. A custom kind gets a minimal CRD, unless `objects` holds its own."""

    @classmethod
    def serving(cls, *kinds: str) -> Self:
        """What the `KindSpec` of each of these kinds asks of a target."""
        specs = [ALL_KINDS[kind] for kind in kinds]
        off_by_default = (spec for spec in specs if not spec.custom and not spec.versions[0][1:].isdigit())
        return cls(
            gates=tuple(gate for spec in specs for gate in spec.gates),
            api_versions=tuple(spec.api_version for spec in off_by_default),
            controllers=tuple(name for spec in specs for name in spec.controllers),
            kinds=kinds,
        )


@dataclass(frozen=True)
class Need:
    name: str
    description: str
    gates: tuple[str, ...] = ()
    setup: Setup | Callable[[Version], Setup | None] | None = None
    """A function gets the Kubernetes release, and returns None if that release cannot meet the need."""
    modelled: bool = False
    """Whether the reference model meets it. Not read for a need with `gates`."""

    def setup_for(self, release: Version) -> Setup | None:
        return self.setup(release) if callable(self.setup) else self.setup


NEEDS: dict[str, Need] = {}


def register_need(*needs: Need) -> None:
    """Call it when a module of steps is imported, which is before any feature file is read."""
    NEEDS.update((need.name, need) for need in needs)


def needs_named(names: Iterable[str]) -> list[Need]:
    try:
        return [NEEDS[name] for name in sorted(set(names))]
    except KeyError as error:
        raise InputError(f"there is no need {error}; choose from {', '.join(NEEDS)}") from None


def gates_turned_on(names: Iterable[str]) -> dict[str, bool]:
    """The gates that the reference turns on for these needs."""
    setups = (need.setup_for(MODELLED_KUBERNETES) for need in needs_named(names) if need.gates)
    return {gate: True for setup in setups if setup for gate in setup.gates}


@cache
def _pod_groups(release: Version, *gates: str) -> Setup | None:
    """Earlier releases have alpha APIs, with other fields and rules."""
    setup = Setup.serving("PodGroup", "Workload")
    return replace(setup, gates=(*setup.gates, *gates)) if release >= Version(1, 37) else None


def needs_for_kind(kind: str) -> list[str]:
    """Those without whose gates the kind is not served, or without whose stand-ins its objects never get ready."""
    setups = ((name, need.setup_for(MODELLED_KUBERNETES)) for name, need in NEEDS.items())
    return [
        name for name, setup in setups if setup and (setup.stand_ins or setup.gates) and kind in setup.kinds
    ]


def _provisioner(host: Host) -> list[ProgramSpec]:
    command = [sys.executable, "-m", "schedspec.cluster.provisioner", host.kubeconfig]
    return [ProgramSpec("volume-provisioner", command)]


def _behind_gate(name: str, description: str, gate: str, *required: str) -> Need:
    """For a gate of 1.37 that is off by default."""
    setup = Setup(gates=(gate,))
    return Need(
        name, description, (gate, *required), lambda release: setup if release >= Version(1, 37) else None
    )


register_need(
    Need(
        "volumes",
        "the volume controllers run, and a stand-in provisions volumes",
        setup=replace(Setup.serving(*STORAGE_KINDS), stand_ins=_provisioner),
        modelled=True,
    ),
    Need("gangs", "the scheduler places a gang whole or not at all", setup=_pod_groups, modelled=True),
    Need("pod-groups", "Kubernetes' own PodGroups are served", setup=_pod_groups, modelled=True),
    Need(
        "group-claims",
        "a PodGroup may hold claims for its pods",
        setup=lambda release: _pod_groups(release, "DRAWorkloadResourceClaims"),
        modelled=True,
    ),
    Need("dra", "resource.k8s.io/v1 is served", ("DynamicResourceAllocation",)),
    Need("admin-access", "a request may ask for admin access", ("DRAAdminAccess",)),
    Need("prioritized-list", "a request may list alternatives", ("DRAPrioritizedList",)),
    Need("partitionable-devices", "devices may share counters", ("DRAPartitionableDevices",)),
    Need("consumable-capacity", "claims may share a device's capacity", ("DRAConsumableCapacity",)),
    Need(
        "binding-conditions",
        "a pod waits for its devices to be ready",
        ("DRADeviceBindingConditions", "DRAResourceClaimDeviceStatus"),
    ),
    Need("extended-resources", "a DeviceClass may back an extended resource", ("DRAExtendedResource",)),
    Need("device-taints", "devices may be tainted", ("DRADeviceTaints",)),
    Need("list-attributes", "an attribute may be a list", ("DRAListTypeAttributes",)),
    _behind_gate(
        "fractional-capacity",
        "a capacity's steps may be fractions",
        "DRAFractionalCapacityRange",
        "DRAConsumableCapacity",
    ),
    _behind_gate(
        "compatibility-groups",
        "partitions may exclude each other by group",
        "DRADeviceCompatibilityGroups",
        "DRAPartitionableDevices",
    ),
    _behind_gate("derived-attributes", "a request may compute an attribute", "DRADerivedAttributes"),
    _behind_gate(
        "optional-node-operations", "a slice may skip the kubelet's calls", "DRAOptionalNodeOperations"
    ),
    _behind_gate(
        "node-allocatable", "a device may take its node's cpu or memory", "DRANodeAllocatableResources"
    ),
    _behind_gate(
        "toleration-comparisons", "a toleration may use Gt or Lt", "TaintTolerationComparisonOperators"
    ),
    Need("taint-rules", "DeviceTaintRules are served, and the scheduler watches them", modelled=True),
    Need("koordinator", "koord-scheduler runs; the scenario's pods go to it", modelled=True),
    Need(
        "kube-framework",
        "the scheduler makes kube-scheduler's own choices where the API leaves them open, such as scores",
        modelled=True,
    ),
    Need("kubelet", "real workers run the pods"),
    Need("real-scheduler", "a real scheduler answers, not the reference model"),
    Need("restart", "a scheduler can be restarted, with other feature gates", modelled=True),
    Need("scheduler-config", "the scheduler can be given another configuration", modelled=True),
    Need("metrics", "the metrics of the scheduler and the controller manager can be read", modelled=True),
    Need("api-faults", "the scheduler's writes can be made to fail", modelled=True),
    Need("reserve-faults", "a Reserve plugin can be made to fail", modelled=True),
)
