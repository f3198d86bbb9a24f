"""The search skips most nodes. Asking every node, in a scheduler that remembers nothing, is its oracle."""

from random import Random

import pytest

from schedspec.kube.selectors import REQUIRED
from schedspec.reference.plugins.inter_pod_affinity import plugin
from schedspec.reference.scheduler.framework import FilterPlugin, ScorePlugin
from schedspec.reference.scheduler.search import node_search
from schedspec.reference.scheduler.status import error, unschedulable
from tests.reference.helpers import (
    HOST,
    PREFERRED,
    Model,
    key,
    node,
    node_key,
    pod,
    spread,
    term,
    with_plugins,
)
from tests.reference.random_clusters import CLASSES, best_nodes, random_node, random_pod


@pytest.mark.parametrize("lazily", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_the_search_finds_a_best_node_as_the_cluster_changes(seed, lazily, monkeypatch):
    if lazily:
        monkeypatch.setattr(plugin, "_WORTH_SCREENING", 0)
        monkeypatch.setattr(node_search, "ALL_EXAMINED", 0)
        monkeypatch.setattr(node_search, "sample_size", lambda nodes: nodes + 1)
    random, names = Random(seed), [f"n{number}" for number in range(14)]
    cluster = Model().given(*CLASSES, *(random_node(random, name) for name in names))
    for number in range(90):
        name = f"p{number}"
        cluster.create(random_pod(random, name, names, fancy=0.08))
        run, oracle = cluster.dry_run(key(name)), cluster.copy().dry_run(key(name))
        assert run.statuses == oracle.statuses
        assert run.node in (best_nodes(oracle) or {None})
        cluster.settle()
        if random.random() < 0.2:
            cluster.delete(key(random.choice(sorted(cluster.pods()))))
        if random.random() < 0.1:
            replaced = random.choice(names)
            cluster.delete(node_key(replaced))
            cluster.create(random_node(random, replaced))
        cluster.settle()


@pytest.mark.parametrize("seed", range(3))
def test_soft_spread_and_affinity_get_a_best_node_in_a_large_cluster(seed, monkeypatch):
    monkeypatch.setattr(node_search, "ALL_EXAMINED", 0)
    monkeypatch.setattr(node_search, "sample_size", lambda nodes: nodes + 1)
    random = Random(seed)
    nodes = (node(f"n{number}", random.choice("248"), {"zone": random.choice("abc")}) for number in range(20))
    cluster = Model().given(*nodes)
    for number in range(120):
        app, topology = random.choice("vwxyz"), random.choice([HOST, "zone"])
        wish = {PREFERRED: [{"weight": random.randint(1, 100), "podAffinityTerm": term(app, topology)}]}
        wishes = [
            {
                "topologySpreadConstraints": [
                    spread(app, topology, "ScheduleAnyway", maxSkew=random.choice([1, 40]))
                ]
            },
            {"affinity": {random.choice(["podAffinity", "podAntiAffinity"]): wish}},
        ]
        cluster.create(pod(f"p{number}", "500m", {"app": app}, **random.choices(wishes, [9, 1])[0]))
        run = cluster.dry_run(key(f"p{number}"))
        assert run.node in best_nodes(run)
        cluster.settle()


@pytest.mark.parametrize("seed", range(6))
def test_no_hint_is_missing(seed):
    random, names = Random(seed), [f"n{number}" for number in range(4)]
    cluster = Model().given(*CLASSES, *(random_node(random, name) for name in names))
    for number in range(60):
        cluster.given(random_pod(random, f"p{number}", names, fancy=0.15))
        if random.random() < 0.6:
            cluster.delete(key(random.choice(sorted(cluster.pods()))))
        pending = [name for name in cluster.given().pods() if not cluster.where(name)]
        assert [name for name in pending if cluster.dry_run(key(name)).node] == []


class Costly(FilterPlugin):
    name = "Costly"

    def __init__(self, verdict):
        self.verdict, self.calls = verdict, 0

    def sign(self, state, pod):
        return ()

    def filter(self, state, pod, node):
        self.calls += 1
        return self.verdict(int(node.name))


def cluster_with(plugin, nodes):
    cluster = with_plugins(plugin, before="SchedulingGates")
    return cluster.given(*(node(f"{number:03}") for number in range(nodes)))


def test_a_costly_filter_is_asked_once_for_each_pod_in_a_large_cluster():
    plugin = Costly(lambda _: None)
    cluster_with(plugin, 200).given(*(pod(f"p{number}", "1") for number in range(50)))
    assert plugin.calls == 50


def test_nodes_that_keep_refusing_are_not_asked_for_ever():
    plugin = Costly(lambda number: unschedulable("no") if number < 190 else None)
    cluster = cluster_with(plugin, 200).given(*(pod(f"p{number}", "1") for number in range(100)))
    assert sum(bool(cluster.where(name)) for name in cluster.pods()) == 80
    assert "10 Insufficient cpu, 190 no." in cluster.why("p99")
    assert plugin.calls < 1000


def test_replicas_that_go_one_to_a_node_do_not_ask_the_taken_nodes_again():
    plugin = Costly(lambda _: None)
    apart = {"podAntiAffinity": {REQUIRED: [term("web")]}}
    replicas = (pod(f"p{number}", None, {"app": "web"}, affinity=apart) for number in range(301))
    # Nodes of several sizes, so that a large one with a replica outranks a small one without.
    cluster = cluster_with(plugin, 150).given(
        *(node(f"{number}", "1") for number in range(150, 300)), *replicas
    )
    assert len(set(map(cluster.where, cluster.pods())) - {None}) == 300
    assert "300 node(s) didn't match pod anti-affinity rules" in cluster.why("p300")
    assert plugin.calls < 6000


@pytest.mark.parametrize("arrays", [False, True])
@pytest.mark.parametrize("other_is_eager", [False, True])
def test_where_few_nodes_pass_a_costly_filter_all_of_them_are_compared(arrays, other_is_eager, monkeypatch):
    """Upstream goes on until it has 100 that fit, so it sees them all."""
    monkeypatch.setattr(node_search, "_WORTH_IMPORTING", 0 if arrays else 10**9)
    monkeypatch.setattr(node_search, "_REMEMBERED_AT_FIRST_SIGHT", 0)

    class Scored(Costly, ScorePlugin):
        name, stands_alone = "Scored", True

        def score(self, state, pod, node):
            return 0

    rare = Costly(lambda number: None if number in (5, 290) else unschedulable("no"))
    cluster = with_plugins(rare, *[Scored(lambda _: None)] * other_is_eager)
    cluster.given(*(node(f"{number:03}", "64" if number == 290 else "4") for number in range(300)))
    cluster.given(*(pod(f"p{number}", f"{1000 + number}m") for number in range(3)))
    assert set(map(cluster.where, cluster.pods())) == {"290"}


def test_an_error_on_any_node_of_a_small_cluster_stops_the_pod():
    cluster = cluster_with(Costly(lambda number: error("broken") if number == 99 else None), 100).given(
        pod("p")
    )
    assert (cluster.where("p"), cluster.why("p")) == (None, 'running "Costly" filter plugin: broken')
