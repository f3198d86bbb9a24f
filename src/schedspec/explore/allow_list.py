"""All that may leave a user's cluster. Whatever is not named here reaches no snapshot, table or report."""

from collections.abc import Callable
from typing import Any

from schedspec.kube import koordinator
from schedspec.kube.builders import PAUSE_IMAGE
from schedspec.kube.objects import Object

Filter = Callable[[Any], Any]

_ANNOTATIONS = frozenset(
    {
        "resource.kubernetes.io/pod-claim-name",
        "resource.kubernetes.io/extended-resource-claim",
        koordinator.RESERVATION_ALLOCATED,
        koordinator.RESERVATION_AFFINITY,
        koordinator.EXACT_MATCH,
        koordinator.DEVICE_ALLOCATED,
        koordinator.RESTRICTED_OPTIONS,
        # The model does not cover these, but says so.
        "gang.scheduling.koordinator.sh/name",
        "quota.scheduling.koordinator.sh/name",
        "scheduling.koordinator.sh/resource-spec",
        "scheduling.koordinator.sh/numa-topology-spec",
        "scheduling.koordinator.sh/device-allocate-hint",
        "scheduling.koordinator.sh/device-joint-allocate",
        "scheduling.koordinator.sh/gpu-partition-spec",
        "scheduling.koordinator.sh/gpu-partitions",
    }
)


def _only(whole: str = "", **parts: Filter) -> Filter:
    """Keeps the fields named in `whole` as they are, and `parts` filtered; of each item, given a list."""
    names = frozenset(whole.split())

    def keep(value: Any) -> Any:
        if isinstance(value, list):
            return [keep(item) for item in value]
        return {
            name: item if name in names else parts[name](item)
            for name, item in value.items()
            if item is not None and (name in names or name in parts)
        }

    return keep


def _annotations(annotations: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in annotations.items() if key in _ANNOTATIONS}


def _scheduler_conditions(conditions: list[Object]) -> list[Object]:
    """Only the scheduler's own message is kept: the others may quote a container's output."""
    return [
        (_WITH_MESSAGE if each["type"] in ("PodScheduled", "Scheduled") else _CONDITION)(each)
        for each in conditions
    ]


def _claimed_volumes(volumes: list[Object]) -> list[Object]:
    """The model does not cover them, but says so."""
    kept = _only("name", persistentVolumeClaim=_only("claimName"), ephemeral=_only())(volumes)
    return [volume for volume in kept if len(volume) > 1]


_CONDITION = _only("type status reason lastTransitionTime lastProbeTime")
_WITH_MESSAGE = _only("type status reason lastTransitionTime lastProbeTime message")
_METADATA = _only(
    """name generateName namespace uid resourceVersion generation creationTimestamp deletionTimestamp
    deletionGracePeriodSeconds labels ownerReferences finalizers""",
    annotations=_annotations,
)
_CONTAINERS = _only(
    "name resources restartPolicy",
    image=lambda _: PAUSE_IMAGE,
    ports=_only("containerPort hostPort hostIP protocol"),
)
_POD_SPEC = _only(
    """nodeName nodeSelector affinity tolerations topologySpreadConstraints schedulerName schedulingGates
    priority priorityClassName preemptionPolicy resourceClaims resources overhead hostNetwork restartPolicy
    terminationGracePeriodSeconds runtimeClassName schedulingGroup workloadRef""",
    containers=_CONTAINERS,
    initContainers=_CONTAINERS,
    volumes=_claimed_volumes,
)
_CONFIG = _only("source requests", opaque=_only("driver", parameters=lambda _: {}))
_CLAIM_SPEC = _only(devices=_only("requests constraints", config=_CONFIG))
_CLAIM_STATUS = _only(
    "reservedFor",
    allocation=_only("nodeSelector allocationTimestamp", devices=_only("results", config=_CONFIG)),
    devices=_only("driver pool device shareID", conditions=_CONDITION),
)


def _kind(whole: str = "", **parts: Filter) -> Filter:
    return _only(f"apiVersion kind {whole}", metadata=_METADATA, **parts)


_ALLOWED = {
    "Namespace": _kind(status=_only("phase")),
    "PriorityClass": _kind("value globalDefault preemptionPolicy"),
    "Node": _kind(
        spec=_only("unschedulable taints"), status=_only("capacity allocatable", conditions=_CONDITION)
    ),
    "Device": _kind(spec=_only(devices=_only("type id minor moduleID health labels resources topology"))),
    "DeviceClass": _kind(spec=_only("selectors extendedResourceName", config=_CONFIG)),
    "ResourceSlice": _kind("spec"),
    "DeviceTaintRule": _kind(spec=_only("deviceSelector taint")),
    "ResourceClaimTemplate": _kind(spec=_only(metadata=_METADATA, spec=_CLAIM_SPEC)),
    "ResourceClaim": _kind(spec=_CLAIM_SPEC, status=_CLAIM_STATUS),
    "PodDisruptionBudget": _kind(
        spec=_only("selector minAvailable maxUnavailable"),
        status=_only(
            "observedGeneration disruptionsAllowed disruptedPods currentHealthy desiredHealthy expectedPods"
        ),
    ),
    "Reservation": _kind(
        spec=_only(
            """owners ttl expires allocateOnce allocatePolicy preAllocation preAllocationPolicy
            unschedulable taints""",
            template=_only(metadata=_METADATA, spec=_POD_SPEC),
        ),
        status=_only("phase nodeName allocatable allocated currentOwners", conditions=_scheduler_conditions),
    ),
    "Pod": _kind(
        spec=_POD_SPEC,
        status=_only(
            "phase nominatedNodeName startTime resourceClaimStatuses extendedResourceClaimStatus",
            conditions=_scheduler_conditions,
        ),
    ),
}


def allowed(obj: Object) -> Object:
    """What scheduling needs of an object of one of the scheduling kinds. Images become a placeholder."""
    kept: Object = _ALLOWED[obj["kind"]](obj)
    return kept
