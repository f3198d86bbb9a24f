"""Pods and nodes, with their requests and allocatable resources parsed once."""

from collections import Counter
from typing import Any, NamedTuple, Self

import msgspec

from schedspec.kube.claimed_resources import charged_spec
from schedspec.kube.koordinator import with_current_names
from schedspec.kube.objects import Key, Object, dig, key_of
from schedspec.kube.pods import (
    CONTAINER_GROUPS,
    DEFAULT_SCHEDULER,
    KOORD_SCHEDULER,
    HostPort,
    Resources,
    all_containers,
    host_ports,
    parse_resources,
    pod_requests,
)
from schedspec.kube.resizes import as_resized

# What scoring counts for a container that does not ask, so that such pods spread too.
_ASSUMED_REQUESTS = {"cpu": "100m", "memory": "200Mi"}
_KNOWN_DEMANDS_LIMIT = 50_000
_HIGHEST_USER_PRIORITY = 1_000_000_000

TAINTS = "the taints"
"""In a plugin's `labels_read`, it stands for those of the node. No label has a space in its name."""

fingerprint = msgspec.json.Encoder(enc_hook=str).encode
"""Turns plain data into a hashable value: equal fingerprints mean equal data."""


class Demand(NamedTuple):
    requests: Resources
    scored_requests: tuple[int, int]
    ports: list[HostPort]


_known_demands: dict[bytes, Demand] = {}


def _demand_of(spec: Object) -> Demand:
    """Cached, because replicas ask for the same, and comparing requests is cheaper than adding them up."""
    containers = spec.get("containers") or ()
    asks = fingerprint(
        (
            [(container.get("resources"), container.get("ports")) for container in containers],
            spec.get("initContainers"),
            spec.get("overhead"),
            spec.get("resources"),
            spec.get("hostNetwork"),
        )
    )
    demand = _known_demands.get(asks)
    if demand is None:
        if len(_known_demands) > _KNOWN_DEMANDS_LIMIT:
            _known_demands.clear()
        scored = requests = pod_requests(spec)
        if not all(map(_asks_for_both, all_containers(spec))):
            padded = {group: list(map(_padded, spec.get(group) or ())) for group in CONTAINER_GROUPS}
            scored = pod_requests(spec | padded)
        demand = Demand(requests, (scored.get("cpu", 0), scored.get("memory", 0)), host_ports(spec))
        _known_demands[asks] = demand
    return demand


def _largest_demand(pod: Object) -> Demand:
    """While the pod is resized, the most of each resource that any of its sizes takes."""
    demand, *others = map(_demand_of, as_resized(pod, charged_spec(pod)))
    for other in others:
        cpu, memory = map(max, demand.scored_requests, other.scored_requests)
        demand = Demand(dict(Counter(demand.requests) | Counter(other.requests)), (cpu, memory), demand.ports)
    return demand


def _asks_for_both(container: Object) -> bool:
    return _ASSUMED_REQUESTS.keys() <= (dig(container, "resources", "requests") or {}).keys()


def _padded(container: Object) -> Object:
    resources = container.get("resources") or {}
    limits = _ASSUMED_REQUESTS | (resources.get("limits") or {})
    return container | {"resources": resources | {"limits": limits}}


def lacks_priority(spec: Object) -> bool:
    """Whether the pod names a PriorityClass that admission did not find."""
    return "priority" not in spec and bool(spec.get("priorityClassName"))


def _priority_of(spec: Object) -> int:
    """A pending pod of unknown priority may be ahead of any other, so it is queued first."""
    if lacks_priority(spec) and not spec.get("nodeName"):
        return _HIGHEST_USER_PRIORITY
    return spec.get("priority") or 0


class PodInfo(msgspec.Struct, eq=False, gc=False):
    """Never changed in place: `replace` makes the changed version."""

    pod: Object
    key: Key
    """Of the API object: the pod itself, or the Reservation of a reserve pod."""
    spec: Object
    namespace: str
    labels: dict[str, str]
    priority: int
    node_name: str | None
    """The node on which it counts."""
    requests: Resources
    scored_requests: tuple[int, int]
    """Cpu and memory, as NodeResourcesFit scores them."""
    ports: list[HostPort]

    @classmethod
    def of(cls, pod: Object, key: Key | None = None) -> Self:
        metadata, spec = pod["metadata"], pod["spec"]
        key, (requests, scored_requests, ports) = key or key_of(pod), _largest_demand(pod)
        if spec.get("schedulerName") == KOORD_SCHEDULER and key.kind == "Pod":
            requests = with_current_names(requests)
        return cls(
            pod,
            key,
            spec,
            metadata.get("namespace") or "default",
            metadata.get("labels") or {},
            _priority_of(spec),
            spec.get("nodeName") or None,
            requests,
            scored_requests,
            ports,
        )

    def replace(self, **fields: Any) -> Self:
        return msgspec.structs.replace(self, **fields)

    @property
    def uid(self) -> str:
        uid: str = self.pod["metadata"]["uid"]
        return uid

    @property
    def is_reserve_pod(self) -> bool:
        return self.key.kind != "Pod"

    @property
    def is_terminating(self) -> bool:
        return bool(self.pod["metadata"].get("deletionTimestamp"))

    @property
    def scheduler_name(self) -> str:
        return self.spec.get("schedulerName") or DEFAULT_SCHEDULER


def pod_slots(allocatable: Resources) -> int:
    return allocatable.get("pods", 0) // 1000


class NodeInfo(msgspec.Struct, eq=False, gc=False):
    """A node and the pods that count on it. Plugins change only their own `clone()`."""

    name: str
    node: Object = {}
    labels: dict[str, str] = {}
    taints: list[Object] = []
    allocatable: Resources = {}
    most_pods: int = 0
    pods: dict[Key, PodInfo] = {}
    requested: Resources = {}
    scored_cpu: int = 0
    scored_memory: int = 0
    reserve_pods: int = 0

    def set_node(self, node: Object) -> None:
        status = node.get("status") or {}
        self.node = node
        self.labels = node["metadata"].get("labels") or {}
        self.taints = (node.get("spec") or {}).get("taints") or []
        self.allocatable = parse_resources(status.get("allocatable") or status.get("capacity"))
        self.most_pods = pod_slots(self.allocatable)

    def clone(self) -> Self:
        return msgspec.structs.replace(self, pods=dict(self.pods), requested=dict(self.requested))

    def add(self, pod: PodInfo) -> None:
        self.pods[pod.key] = pod
        self._count(pod, 1)

    def remove(self, key: Key) -> PodInfo:
        pod = self.pods.pop(key)
        self._count(pod, -1)
        return pod

    def _count(self, pod: PodInfo, sign: int) -> None:
        requested = self.requested
        for name, amount in pod.requests.items():
            requested[name] = requested.get(name, 0) + sign * amount
        cpu, memory = pod.scored_requests
        self.scored_cpu += sign * cpu
        self.scored_memory += sign * memory
        if pod.key.kind != "Pod":
            self.reserve_pods += sign
