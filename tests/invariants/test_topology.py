import json

import pytest

from schedspec.invariants import violations
from schedspec.kube import builders
from schedspec.kube.koordinator import DEVICE_ALLOCATED
from schedspec.kube.koordinator import topology as topology
from schedspec.kube.objects import merged
from tests.explain.test_topology import SAME_SWITCH, as_json, machine, scope
from tests.invariants.test_invariants import Story

SINGLE = {topology.NUMA_SPEC: {"numaTopologyPolicy": "SingleNUMANode"}}


def cards(gpu=(), rdma=(), bus=None):
    extension = {"extension": {"vfs": [{"busID": bus}]}} if bus else {}
    given = {
        "gpu": [{"minor": each} for each in gpu],
        "rdma": [{"minor": each, **extension} for each in rdma],
    }
    return {DEVICE_ALLOCATED: json.dumps(given)}


def status(cpuset="", zone=0, cpu=1):
    amounts = [{"node": zone, "resources": {"cpu": str(cpu)}}]
    return {topology.RESOURCE_STATUS: {"cpuset": cpuset, "numaNodeResources": amounts}}


def broken_by(*annotations, amplified=None):
    ratio = {"metadata": {"annotations": {topology.AMPLIFICATION: '{"cpu": 1.5}'}}}
    objects = (merged(obj, {"metadata": {"name": "n"}}) for obj in [builders.node("n"), *machine()[1:]])
    story = Story(*(merged(obj, ratio) if obj["kind"] == amplified else obj for obj in objects))
    for index, notes in enumerate(annotations):
        story.pod(f"p{index}", 1)
        story.patch(
            "Pod", f"p{index}", {"metadata": {"annotations": as_json(notes)}, "spec": {"nodeName": "n"}}
        )
    return [each.invariant for each in violations(story.changes)]


def selecting(operator):
    selector = {"matchExpressions": [{"key": "speed", "operator": operator}]}
    return {topology.DEVICE_HINT: {"gpu": {"selector": selector}}}


@pytest.mark.parametrize(
    ("rule", "wrong", "right"),
    [
        ("zone-overdrawn", [status(cpu=3), status(cpu=2)], [status(cpu=3), status(zone=1, cpu=2)]),
        ("cpu-twice", [status("0-1"), status("1")], [status("0-1"), status("2")]),
        ("zones-unaligned", [SINGLE | status() | cards([2])], [SINGLE | status() | cards([1])]),
        ("scope-exceeded", [scope("PCIe") | cards([1, 2])], [scope("PCIe") | cards([2, 3])]),
        ("card-not-selected", [selecting("Exists") | cards([0])], [selecting("DoesNotExist") | cards([0])]),
        ("switches-differ", [SAME_SWITCH | cards([0], [0])], [SAME_SWITCH | cards([0])]),
        ("function-twice", [cards(rdma=[0], bus="1")] * 2, [cards(rdma=[0], bus=bus) for bus in "12"]),
    ],
)
def test_each_rule_catches_its_fault_and_nothing_else(rule, wrong, right):
    assert (broken_by(*wrong), broken_by(*right)) == ([rule], [])


@pytest.mark.parametrize("kind", ["Node", "NodeResourceTopology"])
def test_an_amplified_zone_has_its_size_times_the_ratio(kind):
    assert broken_by(status(cpu=3), status(cpu=3), amplified=kind) == []
    assert broken_by(status(cpu=3), status(cpu=4), amplified=kind) == ["zone-overdrawn"]
