"""Ranking on arrays must give exactly what ranking node by node gives."""

from dataclasses import replace
from functools import partial
from random import Random

import pytest

from benchmarks.production import production
from benchmarks.workloads import WORKLOADS
from schedspec.kube import builders
from schedspec.kube.objects import merged
from schedspec.reference.plugins.volumes import places, tracker
from schedspec.reference.profiles import DEFAULT_PROFILE, KOORD_PROFILE
from schedspec.reference.scheduler.search import node_search
from schedspec.reference.scheduler.search.arrays.ranking import ArrayRanking
from schedspec.reference.simulation import simulate
from tests.reference.helpers import Model, key, node_key
from tests.reference.random_clusters import CLASSES, random_node, random_pod


@pytest.fixture
def both_ways(monkeypatch):
    """Runs a function without arrays and with them, in a small cluster that is searched as a large one is."""
    monkeypatch.setattr(node_search, "ALL_EXAMINED", 6)
    monkeypatch.setattr(node_search, "_WORTH_ARRAYS", 0)
    # A kept ranking has the best of all nodes. It gives way to arrays, which take a sample.
    monkeypatch.setattr(node_search.Search, "_remembered", lambda *_: None)
    used, score = [], ArrayRanking.score
    monkeypatch.setattr(ArrayRanking, "score", lambda self, count: used.append(score(self, count)))

    def run(function, *, whole=False):
        """With costly Filters both eager and lazy, arrays rank all nodes where a search without them samples."""
        if whole:
            monkeypatch.setattr(node_search, "sample_size", lambda nodes: nodes)
        outcomes = []
        for threshold in (10**9, 0):
            monkeypatch.setattr(node_search, "_WORTH_IMPORTING", threshold)
            outcomes.append(function())
        assert outcomes[0] == outcomes[1]
        return len(used)

    return run


@pytest.mark.parametrize("seed", range(4))
def test_a_changing_cluster_ends_the_same(seed, both_ways):
    def outcome():
        random, names = Random(seed), [f"n{number}" for number in range(20)]
        cluster = Model().given(*CLASSES, *(random_node(random, name) for name in names))
        for number in range(110):
            pod = random_pod(random, f"p{number}", names, fancy=0.15)
            cluster.given(merged(pod, {"spec": {"priorityClassName": None}}) if seed % 3 else pod)
            if random.random() < 0.15:
                cluster.delete(key(random.choice(sorted(cluster.pods()))))
            if random.random() < 0.05:
                cluster.delete(node_key(replaced := random.choice(names)))
                cluster.create(random_node(random, replaced))
        return cluster.objects()

    assert both_ways(outcome, whole=True) > 30


@pytest.mark.parametrize("workload", [name for name in WORKLOADS if name not in ("shares", "partitions")])
def test_a_workload_ends_the_same(workload, both_ways):
    objects = list(WORKLOADS[workload](100))
    assert both_ways(lambda: simulate(objects).objects, whole=workload == "koordinator_gpus") > (
        4 if workload == "preemption" else 20
    )


@pytest.mark.parametrize("seed", range(2))
def test_a_mixed_cluster_with_zonal_volumes_ends_the_same(seed, both_ways, monkeypatch):
    monkeypatch.setattr(tracker, "few_nodes", partial(places.few_nodes, most=2))
    objects = list(production(120, seed))
    assert both_ways(lambda: simulate(objects).objects) > 50


@pytest.mark.parametrize("strategy", ["LeastAllocated", "MostAllocated"])
def test_koord_schedulers_scores_are_the_same(strategy, both_ways):
    scoring = {
        "scoringStrategy": {
            "type": strategy,
            "resources": [{"name": "cpu", "weight": 3}, {"name": "memory", "weight": 1}],
        }
    }
    profile = replace(KOORD_PROFILE, args={"NodeResourcesFit": scoring, "NodeNUMAResource": scoring})
    patch = {"spec": {"schedulerName": profile.scheduler_name}}
    objects = [
        merged(obj, patch) if obj["kind"] == "Pod" else obj for obj in WORKLOADS["distinct_requests"](80)
    ]
    assert both_ways(lambda: simulate(objects, profiles=[profile]).objects) > 50


@pytest.mark.parametrize("resources", [["cpu"], ["cpu", "memory"], ["cpu", "memory", "ephemeral-storage"]])
def test_a_shaped_score_and_a_balance_of_any_resources_are_the_same(resources, both_ways):
    listed = [{"name": name, "weight": weight} for weight, name in enumerate(resources, 1)]
    shape = [
        {"utilization": 10, "score": 0},
        {"utilization": 40, "score": 10},
        {"utilization": 90, "score": 3},
    ]
    strategy = {"type": "RequestedToCapacityRatio", "requestedToCapacityRatio": {"shape": shape}}
    args = {
        "NodeResourcesFit": {"scoringStrategy": strategy | {"resources": listed}},
        "NodeResourcesBalancedAllocation": {"resources": [{"name": name} for name in resources]},
    }
    disk = {"status": {"allocatable": {"ephemeral-storage": "100Gi"}}}
    objects = [
        merged(obj, disk) if obj["kind"] == "Node" else obj for obj in WORKLOADS["distinct_requests"](80)
    ]
    profile = replace(DEFAULT_PROFILE, args=args)
    assert both_ways(lambda: simulate(objects, profiles=[profile]).objects) > 50


def test_replicas_with_soft_rules_are_ranked_once_each(monkeypatch):
    monkeypatch.setattr(node_search, "_WORTH_IMPORTING", 0)
    used, score = [], ArrayRanking.score
    monkeypatch.setattr(ArrayRanking, "score", lambda self, count: used.append(score(self, count)))
    pods = [obj for obj in simulate(list(WORKLOADS["small_apps"](600))).objects if obj["kind"] == "Pod"]
    assert all(pod["spec"].get("nodeName") for pod in pods)
    assert 500 < len(used) <= 600


@pytest.mark.parametrize("memory", ["100Ti", "7Ei", "0"])
def test_amounts_that_arrays_cannot_score_exactly_are_left_to_python(memory, both_ways):
    odd = builders.node("odd", {"cpu": "16", "memory": memory})
    objects = [odd, *WORKLOADS["distinct_requests"](60), builders.pod("cpu-only", {"cpu": "1"})]
    both_ways(lambda: simulate(objects).objects)
