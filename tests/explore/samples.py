"""A small cluster with one of everything that tables and pictures tell apart."""

from schedspec.kube import builders
from schedspec.kube.kinds import new_object
from schedspec.kube.objects import merged


def user_of(name, class_name, node, **request):
    pod = merged(
        builders.pod(name, {"cpu": "1"}, [name]), {"spec": {"nodeSelector": {builders.HOSTNAME_LABEL: node}}}
    )
    return [builders.claim(name, [builders.request("r", class_name, **request)]), pod]


def gpu_node(name, count):
    devices = [
        {"name": f"gpu-{index}", "attributes": {"model": {"string": "a100"}}} for index in range(count)
    ]
    return [builders.node(name), builders.resource_slice(name, name, devices)]


def reservation(name, cpu):
    template = {"spec": builders.pod(name, {"cpu": cpu})["spec"] | {"schedulerName": "koord-scheduler"}}
    owners = [{"labelSelector": {"matchLabels": {"app": name}}}]
    return new_object(
        "Reservation", name, spec={"template": template, "owners": owners, "allocateOnce": False}
    )


def owner_of(reservation_name, name, cpu):
    pod = builders.labelled(builders.pod(name, {"cpu": cpu}), {"app": reservation_name})
    return merged(pod, {"spec": {"schedulerName": "koord-scheduler"}})


def _partitioned(node):
    def counters(*names):
        return {name: {"value": "1"} for name in names}

    parts = {"left": ["a"], "right": ["b"], "whole": ["a", "b"]}
    devices = [
        {"name": name, "consumesCounters": [{"counterSet": "card", "counters": counters(*uses)}]}
        for name, uses in parts.items()
    ]
    first = merged(
        builders.resource_slice(node, node, devices), {"spec": {"pool": {"resourceSliceCount": 2}}}
    )
    shared = {"devices": None, "sharedCounters": [{"name": "card", "counters": counters("a", "b")}]}
    return [first, merged(first, {"metadata": {"name": f"{node}-counters"}, "spec": shared})]


def mixed_cluster():
    tainted = {"name": "gpu-2", "taints": [{"key": "example.com/ecc", "effect": "NoSchedule"}]}
    shareable = {"name": "gpu-0", "allowMultipleAllocations": True, "capacity": {"memory": {"value": "80Gi"}}}
    return [
        builders.device_class("gpu", 'device.driver == "gpu.example.com"'),
        *map(builders.node, ("plain", "shares", "parts")),
        builders.resource_slice("plain", "plain", [{"name": "gpu-0"}, {"name": "gpu-1"}, tainted]),
        builders.resource_slice("shares", "shares", [shareable]),
        *_partitioned("parts"),
        *user_of("train", "gpu", "plain"),
        *user_of("chat", "gpu", "shares", capacity={"requests": {"memory": "20Gi"}}),
        *user_of("notebook", "gpu", "parts"),
        *user_of("greedy", "gpu", "plain", count=2),
    ]
