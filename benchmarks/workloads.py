"""Clusters with work waiting, in several shapes. Each has a quarter as many nodes as pods."""

from collections.abc import Callable, Iterator

from schedspec.kube import builders
from schedspec.kube.kinds import new_object
from schedspec.kube.objects import Object, merged
from schedspec.kube.pods import KOORD_SCHEDULER

DRIVER = builders.EXAMPLE_DRIVER
PODS_PER_NODE = 4
GPUS_PER_NODE = 8
CHANNEL_DRIVER = "channel.example.com"
CHANNELS = 2048
KOORD_GPU = "koordinator.sh/gpu"
DEVICES_PER_SLICE = 128
ZONE = "topology.kubernetes.io/zone"
SMALL = {"cpu": "1", "memory": "4Gi"}
MODEL_SELECTOR = f'device.attributes["{DRIVER}"].model == "a100"'


def two_gpus(pods: int) -> Iterator[Object]:
    """Each pod takes two GPUs of one model on one NUMA node, and together they take all."""
    yield from _gpu_nodes(pods, whole_gpu_slices)
    yield from _pods_from_template(pods, _pair(MODEL_SELECTOR))


def distinct_claims(pods: int) -> Iterator[Object]:
    """The same, but no two claims have the same selector."""
    yield from _gpu_nodes(pods, whole_gpu_slices)
    for number in range(pods):
        selector = f'{MODEL_SELECTOR} && device.attributes["{DRIVER}"].index < {GPUS_PER_NODE + number}'
        yield new_object("ResourceClaim", f"claim-{number}", spec=_pair(selector))
        yield builders.pod(f"pod-{number}", SMALL, [f"claim-{number}"])


def partitions(pods: int) -> Iterator[Object]:
    """Two GPUs to a node, each on offer whole, in halves and in quarters. Each pod takes two quarters."""
    yield from _gpu_nodes(pods, partitioned_slices)
    yield from _pods_from_template(pods, _pair(f'device.attributes["{DRIVER}"].quarters == 1'))


def shares(pods: int) -> Iterator[Object]:
    """Two shareable GPUs to a node. Each pod takes a quarter of the memory of both."""
    gpus = [_gpu(index) | {"allowMultipleAllocations": True} for index in range(2)]
    yield from _gpu_nodes(pods, lambda node: [_slice(node, gpus)])
    yield from _pods_from_template(pods, _pair(MODEL_SELECTOR, capacity={"requests": {"memory": "20Gi"}}))


def reservations(pods: int) -> Iterator[Object]:
    """A Reservation for each node, owned by two pods of its own. The other half of the pods own none."""
    koordinator = {"spec": {"schedulerName": KOORD_SCHEDULER}}
    yield from _nodes(pods)
    for number in range(pods // PODS_PER_NODE):
        spec = {
            "template": {
                "spec": merged(builders.pod("", {"cpu": "4", "memory": "8Gi"}), koordinator)["spec"]
            },
            "owners": [{"labelSelector": {"matchLabels": {"team": f"team-{number}"}}}],
            "allocateOnce": False,
            "ttl": "24h",
        }
        yield new_object("Reservation", f"reservation-{number}", spec=spec)
    for number in range(pods):
        pod = merged(builders.pod(f"pod-{number}", SMALL), koordinator)
        yield builders.labelled(pod, {"team": f"team-{number // PODS_PER_NODE}"}) if number % 2 else pod


def deployments(pods: int) -> Iterator[Object]:
    """No devices: groups of twenty replicas in twelve sizes, spread over zones and one to a node."""
    yield from _nodes(pods)
    for number in range(pods):
        group = number // 20
        selector = {"matchLabels": {"app": f"app-{group}"}}
        apart = {"labelSelector": selector, "topologyKey": builders.HOSTNAME_LABEL}
        spec = {
            "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}},
            "topologySpreadConstraints": [
                {
                    "labelSelector": selector,
                    "topologyKey": ZONE,
                    "maxSkew": 1,
                    "whenUnsatisfiable": "DoNotSchedule",
                }
            ],
        }
        pod = builders.pod(
            f"pod-{number}", {"cpu": f"{500 * (group % 4 + 1)}m", "memory": f"{group % 3 + 1}Gi"}
        )
        yield merged(pod, {"metadata": {"labels": selector["matchLabels"]}, "spec": spec})


def distinct_requests(pods: int) -> Iterator[Object]:
    """No two pods ask for the same amounts."""
    yield from _nodes(pods)
    for number in range(pods):
        yield builders.pod(f"pod-{number}", _varied(number))


def small_apps(pods: int) -> Iterator[Object]:
    """Applications of five replicas, each of which would rather not share a zone with the others."""
    yield from _nodes(pods)
    for number in range(pods):
        labels = {"app": f"app-{number // 5}"}
        term = {"labelSelector": {"matchLabels": labels}, "topologyKey": ZONE}
        apart = {
            "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": term}]
        }
        patch = {"metadata": {"labels": labels}, "spec": {"affinity": {"podAntiAffinity": apart}}}
        yield merged(builders.pod(f"pod-{number}", _varied(number // 5)), patch)


def owned_pods(pods: int) -> Iterator[Object]:
    """ReplicaSets of ten replicas, which get the scheduler's default spread over nodes and zones."""
    yield from _nodes(pods)
    for number in range(pods):
        app = f"app-{number // 10}"
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": app, "uid": app, "controller": True}
        patch = {"metadata": {"labels": {"app": app}, "ownerReferences": [owner]}}
        yield merged(builders.pod(f"pod-{number}", _varied(number // 10)), patch)


def backlog(pods: int) -> Iterator[Object]:
    """Each pod takes all of a node's GPUs and its own amounts of cpu and memory. Three in four stay pending."""
    yield from _gpu_nodes(pods, whole_gpu_slices)
    request = builders.request("gpus", "gpu", count=GPUS_PER_NODE)
    yield from _pods_from_template(pods, {"devices": {"requests": [request]}}, _varied)


def channels(pods: int) -> Iterator[Object]:
    """Each pod takes two GPUs and one of 2,048 channels that all nodes reach. Further pods stay pending."""
    yield from _gpu_nodes(pods, whole_gpu_slices)
    yield builders.device_class("channel", f'device.driver == "{CHANNEL_DRIVER}"')
    pool = {"name": "channels", "generation": 1, "resourceSliceCount": CHANNELS // DEVICES_PER_SLICE}
    for first in range(0, CHANNELS, DEVICES_PER_SLICE):
        devices = [{"name": f"channel-{first + index}"} for index in range(DEVICES_PER_SLICE)]
        spec = {"driver": CHANNEL_DRIVER, "allNodes": True, "pool": pool, "devices": devices}
        yield new_object("ResourceSlice", f"channels-{first}", spec=spec)
    requests = [builders.request("gpus", "gpu", count=2), builders.request("channel", "channel")]
    yield from _pods_from_template(pods, {"devices": {"requests": requests}})


def alternatives(pods: int) -> Iterator[Object]:
    """Each pod would rather have four GPUs, and makes do with one."""
    yield from _gpu_nodes(pods, whole_gpu_slices)
    options = [
        {"name": name, "deviceClassName": "gpu", "count": count} for name, count in (("all", 4), ("one", 1))
    ]
    spec = {"devices": {"requests": [{"name": "gpus", "firstAvailable": options}]}}
    yield from _pods_from_template(pods, spec, _varied)


def koordinator_gpus(pods: int) -> Iterator[Object]:
    """Shares of GPUs and whole ones through koord-scheduler. A pod in eight owns a Reservation."""
    size = dict.fromkeys(("koordinator.sh/gpu-core", "koordinator.sh/gpu-memory-ratio"), "100")
    cards = [
        {
            "type": "gpu",
            "minor": minor,
            "health": True,
            "resources": size | {"koordinator.sh/gpu-memory": "16Gi"},
        }
        for minor in range(GPUS_PER_NODE)
    ]
    for number, obj in enumerate(reservations(pods)):
        if obj["kind"] == "Node":
            yield merged(obj, {"status": {"allocatable": {KOORD_GPU: str(100 * GPUS_PER_NODE)}}})
            yield new_object("Device", obj["metadata"]["name"], spec={"devices": cards})
        elif obj["kind"] == "Pod":
            asks = _varied(number) | {KOORD_GPU: str(25 * 2 ** (number % 4))}
            yield merged(obj, {"spec": {"containers": builders.pod("", asks)["spec"]["containers"]}})
        elif number % 4 == 0:
            yield obj


def tenants(pods: int) -> Iterator[Object]:
    """A namespace for each five replicas, with its own policies, Service, host port and image."""
    apps, labels = pods // 5, {"app": "web"}
    for number, node in enumerate(_nodes(pods)):
        images = [{"names": [f"app-{(3 * number + at) % apps}:1"], "sizeBytes": 10**9} for at in range(10)]
        yield merged(node, {"status": {"images": images}})
    selector = {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]}
    apart = [{"labelSelector": selector, "topologyKey": builders.HOSTNAME_LABEL}]
    spec = {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": apart}}}
    for app in range(apps):
        objects = [
            new_object("ResourceQuota", "quota", spec={"hard": {"requests.cpu": "100"}}),
            new_object(
                "LimitRange", "limits", spec={"limits": [{"type": "Container", "min": {"cpu": "1m"}}]}
            ),
            new_object("PodDisruptionBudget", "web", spec={"minAvailable": 1, "selector": selector}),
            new_object("Service", "web", spec={"selector": labels, "ports": [{"port": 80}]}),
        ]
        for replica in range(5):
            pod = merged(
                builders.labelled(builders.pod(f"web-{replica}", _varied(app)), labels), {"spec": spec}
            )
            port = {"containerPort": 80, "hostPort": 10_000 + app}
            container = pod["spec"]["containers"][0] | {"image": f"app-{app}:1", "ports": [port]}
            objects.append(merged(pod, {"spec": {"containers": [container]}}))
        yield from (merged(obj, {"metadata": {"namespace": f"tenant-{app}"}}) for obj in objects)


def preemption(pods: int) -> Iterator[Object]:
    """The nodes are full, and a pod arrives for every fifth, which must evict two."""
    yield from _nodes(pods)
    yield from (new_object("PriorityClass", f"class-{value}", value=value) for value in (1, 2, 3, 100))
    for number in range(pods):
        spec = {"nodeName": f"node-{number // PODS_PER_NODE}", "priorityClassName": f"class-{number % 3 + 1}"}
        yield merged(builders.pod(f"old-{number}", _varied(number) | {"cpu": "3900m"}), {"spec": spec})
    for number in range(pods // PODS_PER_NODE // 5):
        pod = builders.pod(f"pod-{number}", {"cpu": f"{5000 + number * 37 % 2999}m"})
        yield merged(pod, {"spec": {"priorityClassName": "class-100"}})


WORKLOADS: dict[str, Callable[[int], Iterator[Object]]] = {
    workload.__name__: workload
    for workload in (
        *(two_gpus, distinct_claims, partitions, shares, reservations, deployments),
        *(distinct_requests, small_apps, owned_pods, backlog, channels),
        *(alternatives, koordinator_gpus, tenants, preemption),
    )
}


def whole_gpu_slices(node: str) -> list[Object]:
    return [_slice(node, [_gpu(index) for index in range(GPUS_PER_NODE)])]


def partitioned_slices(node: str) -> list[Object]:
    counters = [{"name": f"gpu-{gpu}", "counters": _quarters(range(4))} for gpu in range(2)]
    parts = [
        {
            "name": f"gpu-{gpu}-{first}-{first + size}",
            "attributes": {"quarters": {"int": size}, "numa": {"int": gpu}},
            "consumesCounters": [
                {"counterSet": f"gpu-{gpu}", "counters": _quarters(range(first, first + size))}
            ],
        }
        for gpu in range(2)
        for size in (4, 2, 1)
        for first in range(0, 4, size)
    ]
    devices = merged(_slice(node, parts), {"spec": {"pool": {"resourceSliceCount": 2}}})
    change = {
        "metadata": {"name": f"{node}-counters"},
        "spec": {"devices": None, "sharedCounters": counters},
    }
    return [merged(devices, change), devices]


def _nodes(pods: int) -> Iterator[Object]:
    for number in range(pods // PODS_PER_NODE):
        node = builders.node(f"node-{number}", {"cpu": "16", "memory": "128Gi"})
        yield builders.labelled(node, {ZONE: f"zone-{number % 3}"})


def _gpu_nodes(pods: int, slices_of: Callable[[str], list[Object]]) -> Iterator[Object]:
    yield builders.device_class("gpu", f'device.driver == "{DRIVER}"')
    for node in _nodes(pods):
        yield node
        yield from slices_of(node["metadata"]["name"])


def _slice(node: str, devices: list[Object]) -> Object:
    return builders.resource_slice(f"{node}-gpus", node, devices)


def _gpu(index: int) -> Object:
    attributes = {"model": {"string": "a100"}, "index": {"int": index}, "numa": {"int": index // 4}}
    return {"name": f"gpu-{index}", "attributes": attributes, "capacity": {"memory": {"value": "80Gi"}}}


def _varied(number: int) -> dict[str, str]:
    return {"cpu": f"{500 + number * 37 % 1999}m", "memory": f"{1024 + number * 101 % 16381}Mi"}


def _quarters(numbers: range) -> Object:
    return {f"quarter-{number}": {"value": "1"} for number in numbers}


def _pair(selector: str, **fields: object) -> Object:
    request = builders.request("gpus", "gpu", count=2, selectors=builders.cel_selectors(selector), **fields)
    return {"devices": {"requests": [request], "constraints": [{"matchAttribute": f"{DRIVER}/numa"}]}}


def _pods_from_template(
    pods: int, claim_spec: Object, requests: Callable[[int], dict[str, str]] = lambda _: SMALL
) -> Iterator[Object]:
    yield new_object("ResourceClaimTemplate", "pair", spec={"spec": claim_spec})
    claims = {"spec": {"resourceClaims": [{"name": "gpus", "resourceClaimTemplateName": "pair"}]}}
    for number in range(pods):
        yield merged(builders.pod(f"pod-{number}", requests(number)), claims)
