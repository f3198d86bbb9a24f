"""Readers for a pod's requests, ports, claims and scheduling state."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from schedspec.kube.claims import extended_claim_name, generated_names
from schedspec.kube.objects import Object, condition_of, dig
from schedspec.kube.quantity import parse_milli

DEFAULT_SCHEDULER = "default-scheduler"
KOORD_SCHEDULER = "koord-scheduler"

# The reasons of a DisruptionTarget condition.
PREEMPTED = "PreemptionByScheduler"
EVICTED = "DeletionByDeviceTaintManager"

CONTAINER_GROUPS = ("containers", "initContainers")

Resources = dict[str, int]
"""Amounts by resource name, all in thousandths."""


class HostPort(NamedTuple):
    address: str
    protocol: str
    number: int

    def conflicts_with(self, other: "HostPort") -> bool:
        return self[1:] == other[1:] and (
            self.address == other.address or "0.0.0.0" in (self.address, other.address)
        )


def parse_resources(quantities: Mapping[str, str] | None) -> Resources:
    return {name: parse_milli(quantity) for name, quantity in (quantities or {}).items()}


def container_requests(container: Object) -> Resources:
    """A limit with no request stands for both, as after the API server's defaulting."""
    resources = container.get("resources") or {}
    return parse_resources({**(resources.get("limits") or {}), **(resources.get("requests") or {})})


def is_sidecar(init_container: Object) -> bool:
    return init_container.get("restartPolicy") == "Always"


def all_containers(spec: Object) -> list[Object]:
    return [container for group in CONTAINER_GROUPS for container in spec.get(group) or ()]


def _plus(one: Resources, other: Resources) -> Resources:
    return one | {name: one.get(name, 0) + amount for name, amount in other.items()} if one else other


def _peak(spec: Object, amounts_of: Callable[[Object], Resources]) -> Resources:
    """The most that the containers take together at any time of the pod's life. Zeros are left out."""
    running: Resources = {}
    starting: list[Resources] = []
    for container in spec.get("initContainers") or ():
        if is_sidecar(container):
            running = _plus(running, amounts_of(container))
        else:
            starting.append(_plus(running, amounts_of(container)))
    for container in spec.get("containers") or ():
        running = _plus(running, amounts_of(container))
    for amounts in starting:
        running = running | {name: each for name, each in amounts.items() if each > running.get(name, 0)}
    return _positive(running)


def _positive(amounts: Resources) -> Resources:
    return {name: amount for name, amount in amounts.items() if amount > 0}


def stated_totals(spec: Object, part: Literal["requests", "limits"]) -> Resources:
    """The pod's requests or limits as admission adds them up: without its overhead."""
    if part == "requests":
        return pod_requests(spec | {"overhead": None})
    peak = _peak(spec, lambda container: parse_resources(dig(container, "resources", part)))
    return {**peak, **parse_resources(dig(spec, "resources", part))}


def pod_requests(spec: Object) -> Resources:
    """The most that the pod needs at any time of its life, plus its overhead. Zeros are left out."""
    peak = _peak(spec, container_requests)
    if pod_level := spec.get("resources"):
        peak = parse_resources(pod_level.get("limits")) | peak | parse_resources(pod_level.get("requests"))
    return _positive(_plus(peak, parse_resources(spec.get("overhead"))))


def host_ports(spec: Object) -> list[HostPort]:
    containers = [*filter(is_sidecar, spec.get("initContainers") or ()), *(spec.get("containers") or ())]
    return [
        HostPort(port.get("hostIP") or "0.0.0.0", port.get("protocol") or "TCP", number)
        for container in containers
        for port in container.get("ports") or ()
        if (number := port.get("hostPort") or (spec.get("hostNetwork") and port.get("containerPort")))
    ]


def node_of(pod: Object) -> str | None:
    return pod["spec"].get("nodeName") or None


def is_placed(obj: Object) -> bool:
    """Whether a pod is bound, or a Reservation has been given a node."""
    return bool(dig(obj, "spec" if obj["kind"] == "Pod" else "status", "nodeName"))


def is_finished(pod: Object) -> bool:
    return (pod.get("status") or {}).get("phase") in ("Succeeded", "Failed")


def disruption_of(pod: Object) -> str | None:
    """Why the pod is being taken away, such as PREEMPTED or EVICTED."""
    return dig(condition_of(pod, "DisruptionTarget"), "reason") or None


def claim_names(pod: Object) -> list[str]:
    """The claims that the pod names, and those that have been generated for it so far."""
    generated = generated_names(pod)
    references = pod["spec"].get("resourceClaims") or ()
    names = [entry.get("resourceClaimName") or generated.get(entry["name"]) for entry in references]
    return [name for name in (*names, extended_claim_name(pod)) if name]


def rejection_of(obj: Object) -> str | None:
    """The scheduler's latest message on why it did not place this pod or Reservation."""
    condition = condition_of(obj, "PodScheduled" if obj["kind"] == "Pod" else "Scheduled")
    if condition and condition["status"] == "False" and condition.get("reason") != "SchedulingGated":
        return condition.get("message") or ""
    return None
