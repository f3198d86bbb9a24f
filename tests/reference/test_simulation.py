import copy

import pytest

from benchmarks.workloads import WORKLOADS
from schedspec.kube.objects import merged, name_of
from schedspec.kube.pods import node_of, rejection_of
from schedspec.kube.unknown import is_unknown, unknown_condition
from schedspec.reference.simulation import simulate
from tests.reference.helpers import key, node, pod, priority_class


def dumped(obj, created="2020-05-01T00:00:00Z", status=None, **metadata):
    metadata |= {"uid": f"uid-{name_of(obj)}", "creationTimestamp": created, "resourceVersion": "7"}
    return merged(obj, {"metadata": metadata, "status": status or {}})


def pods(simulation):
    return {name_of(obj): obj for obj in simulation.objects if obj["kind"] == "Pod"}


def placed(simulation):
    return {name: node_of(obj) for name, obj in pods(simulation).items()}


def test_input_order_decides_among_equals_and_the_input_is_not_changed():
    objects = [pod("z", "8"), pod("y", "8"), node("a"), {"kind": "Secret", "metadata": {"name": "s"}}]
    before = copy.deepcopy(objects)
    simulation = simulate(objects)
    assert placed(simulation) == {"z": "a", "y": None}
    assert {obj["kind"] for obj in simulation.objects} == {"Node", "Pod"}
    assert objects == before


def test_the_clock_stands_at_the_newest_creation_time():
    simulation = simulate([dumped(node("a"), "2021-01-01T00:00:00Z"), dumped(pod("p"))])
    assert pods(simulation)["p"]["status"]["conditions"][0]["lastTransitionTime"] == "2021-01-01T00:00:00Z"


def test_victims_go_at_once_whatever_their_grace_and_finalizers():
    low = dumped(
        pod("low", "8", nodeName="a", terminationGracePeriodSeconds=30), finalizers=["example.com/job"]
    )
    simulation = simulate(
        [node("a"), low, pod("p", "1", priorityClassName="high"), priority_class("high", 9)]
    )
    assert (placed(simulation), simulation.preempted) == ({"p": "a"}, {key("low"): key("p")})


def test_a_dump_may_lack_owners_namespaces_and_priority_classes():
    owner = {
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "name": "web",
        "uid": "absent",
        "controller": True,
    }
    known = dumped(
        pod("known", "8", priority=5, priorityClassName="x"), namespace="shop", ownerReferences=[owner]
    )
    simulation = simulate([node("a"), pod("unknown", "8", priorityClassName="x"), known])
    assert placed(simulation) == {"unknown": None, "known": None}
    assert all(map(is_unknown, pods(simulation).values()))


def test_a_stale_rejection_does_not_survive():
    stale = {
        "conditions": [
            {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "old"}
        ]
    }
    held = pod("held", resourceClaims=[{"name": "gpu", "resourceClaimName": "absent"}])
    waiting = (pod("fits"), pod("big", "9"), held, pod("foreign", "9", schedulerName="volcano"))
    simulation = simulate([node("a"), *(dumped(each, status=stale) for each in waiting)])
    reasons = {name: rejection_of(obj) for name, obj in pods(simulation).items()}
    assert "Insufficient cpu" in reasons.pop("big")
    assert reasons == {"fits": None, "held": None, "foreign": "old"}
    assert "absent" in simulation.held[key("held")]


def test_a_preemption_under_way_in_a_dump_is_finished():
    disrupted = {
        "conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}]
    }
    victim = dumped(
        pod("victim", "8", nodeName="a"), status=disrupted, deletionTimestamp="2020-05-01T00:00:30Z"
    )
    preemptor = dumped(pod("p", "8", priority=9), status={"nominatedNodeName": "a"})
    assert placed(simulate([node("a"), victim, preemptor])) == {"p": "a"}


@pytest.mark.parametrize(
    ("fields", "word"),
    [
        ({"volumes": [{"name": "v", "iscsi": {}}]}, "volume"),
        ({"schedulerName": "volcano"}, "volcano"),
        (
            {"schedulerName": "koord-scheduler", "labels": {"koordinator.sh/gpu-isolation-provider": "x"}},
            "isolation",
        ),
    ],
)
def test_what_the_model_lacks_is_said_for_the_pod_that_depends_on_it(fields, word):
    simulation = simulate([node("a"), pod("p", **fields), pod("plain")])
    assert placed(simulation) == {"p": None, "plain": "a"}
    assert word in unknown_condition(pods(simulation)["p"])["message"]


@pytest.mark.parametrize("workload", WORKLOADS)
def test_each_benchmark_workload_ends_as_it_is_meant_to(workload):
    pods = [obj for obj in simulate(list(WORKLOADS[workload](440))).objects if obj["kind"] == "Pod"]
    bound = sum("nodeName" in each["spec"] for each in pods)
    # Each of 22 preemptors evicts two. Of the pods with alternatives, half take four GPUs and so all.
    special = {"backlog": (110, 330), "preemption": (418, 0), "alternatives": (220, 220)}
    assert (bound, len(pods) - bound) == special.get(workload, (440, 0))


def test_an_outcome_can_be_the_next_input_without_a_uid_coming_up_twice():
    first = simulate([node("a"), pod("p"), pod("q")]).objects
    uids = [obj["metadata"]["uid"] for obj in simulate([pod("r"), *first]).objects]
    assert len(set(uids)) == 4
