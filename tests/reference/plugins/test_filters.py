import pytest

from schedspec.kube import builders
from schedspec.kube.kinds import new_object
from schedspec.kube.objects import merged
from schedspec.kube.selectors import node_name_selector
from tests.reference.helpers import REQUIRED, given, key, node, node_key, pod, spread, term

ZONES = [node("a1", labels={"zone": "a"}), node("a2", labels={"zone": "a"}), node("b1", labels={"zone": "b"})]
WEB = {"app": "web"}


def init(cpu, **fields):
    return builders.container(f"init-{cpu}", {"cpu": cpu}) | fields


def listening(port):
    return [builders.container("main") | {"ports": [{"containerPort": 80, "hostPort": 80, **port}]}]


def fitting(cluster, obj):
    cluster.create(obj)
    statuses = cluster.dry_run(key(obj["metadata"]["name"])).statuses
    return {name for name, status in statuses.items() if status is None}


@pytest.mark.parametrize(
    ("spec", "fits"),
    [
        ({"initContainers": [init("8")]}, True),
        ({"initContainers": [init("9")]}, False),
        ({"initContainers": [init("3", restartPolicy="Always")]}, False),
        ({"initContainers": [init("2", restartPolicy="Always"), init("7")]}, False),
        ({"initContainers": [init("7"), init("2", restartPolicy="Always")]}, True),
        ({"overhead": {"cpu": "3"}}, False),
    ],
)
def test_six_cpu_of_eight_with_init_containers_sidecars_and_overhead(spec, fits):
    assert bool(given(node("a"), pod("p", "6", **spec)).where("p")) == fits


def test_every_short_resource_is_named():
    asks = builders.pod("p", {"memory": "65Gi", "example.com/dongle": "1"})
    message = given(builders.node("a", {"pods": "1"}), pod("first"), asks).why("p")
    assert "1 Insufficient example.com/dongle, 1 Insufficient memory, 1 Too many pods." in message


def test_a_taint_and_a_cordon_each_need_a_toleration():
    cluster = given(node("t", taints=[{"key": "k", "effect": "NoSchedule"}]), node("c", unschedulable=True))
    assert fitting(cluster, pod("none")) == set()
    assert fitting(cluster, pod("one", tolerations=[{"key": "k", "operator": "Exists"}])) == {"t"}
    assert fitting(cluster, pod("all", tolerations=[{"operator": "Exists"}])) == {"t", "c"}


def test_nodes_left_out_by_name_are_not_blamed_for_anything_else():
    affinity = {"nodeAffinity": {REQUIRED: node_name_selector("a1", "absent")}}
    message = given(*ZONES, pod("p", "9", affinity=affinity)).why("p")
    assert "1 Insufficient cpu, 2 node(s) didn't satisfy plugin(s) [NodeAffinity]." in message


def test_a_new_label_wakes_a_pod_with_a_selector():
    cluster = given(*(node(f"n{number}") for number in range(20)), pod("p", nodeSelector={"disk": "ssd"}))
    assert "20 node(s) didn't match Pod's node affinity/selector" in cluster.why("p")
    cluster.patch(node_key("n7"), {"metadata": {"labels": {"disk": "ssd"}}})
    assert cluster.given().where("p") == "n7"


@pytest.mark.parametrize(
    ("port", "fits"),
    [
        ({}, False),
        ({"hostIP": "10.0.0.1"}, False),
        ({"hostIP": "10.0.0.2"}, True),
        ({"protocol": "UDP"}, True),
    ],
)
def test_host_ports_conflict_by_address_and_protocol(port, fits):
    holder = pod("holder", containers=listening({"hostIP": "10.0.0.1"}))
    cluster = given(node("a"), holder, pod("p", containers=listening(port)))
    assert bool(cluster.where("p")) == fits
    cluster.delete(key("holder"))
    assert cluster.given().where("p") == "a"


def test_affinity_waits_for_company_unless_the_pod_is_its_own():
    affinity = {"podAffinity": {REQUIRED: [term("web", "zone")]}}
    cluster = given(*ZONES, pod("follower", affinity=affinity))
    assert "3 node(s) didn't match pod affinity rules" in cluster.why("follower")
    cluster.given(pod("first", labels=WEB, affinity=affinity, nodeSelector={"zone": "b"}))
    assert (cluster.where("first"), cluster.where("follower")) == ("b1", "b1")


def test_anti_affinity_holds_both_ways_until_the_other_pod_goes():
    shy = {"podAntiAffinity": {REQUIRED: [term("web", "zone")]}}
    cluster = given(*ZONES, pod("shy", affinity=shy, nodeName="a1"), pod("web", labels=WEB, nodeName="b1"))
    assert fitting(cluster.copy(), pod("also-shy", affinity=shy)) == {"a1", "a2"}
    cluster.given(pod("p", labels=WEB, nodeSelector={"zone": "a"}))
    assert "2 node(s) didn't satisfy existing pods anti-affinity rules" in cluster.why("p")
    cluster.delete(key("shy"))
    assert cluster.given().where("p") in ("a1", "a2")


@pytest.mark.parametrize(
    ("fields", "fits"),
    [
        ({}, set()),
        ({"namespaces": ["shop"]}, {"b1"}),
        ({"namespaceSelector": {"matchLabels": {"team": "x"}}}, {"b1"}),
        ({"namespaceSelector": {"matchLabels": {"team": "y"}}}, set()),
    ],
)
def test_a_term_reaches_only_the_namespaces_that_it_names(fields, fits):
    shop = builders.labelled(new_object("Namespace", "shop"), {"team": "x"})
    cluster = given(
        *ZONES, shop, merged(pod("w", labels=WEB, nodeName="b1"), {"metadata": {"namespace": "shop"}})
    )
    assert fitting(cluster, pod("p", affinity={"podAffinity": {REQUIRED: [term("web", **fields)]}})) == fits


@pytest.mark.parametrize(
    ("fields", "spec", "fits"),
    [
        ({}, {}, {"b1"}),
        ({"maxSkew": 2}, {}, {"a1", "a2", "b1"}),
        ({"minDomains": 3}, {}, set()),
        ({"matchLabelKeys": ["version"]}, {}, {"a1", "a2", "b1"}),
        ({}, {"nodeSelector": {"zone": "a"}}, {"a1", "a2"}),
        ({"nodeAffinityPolicy": "Ignore"}, {"nodeSelector": {"zone": "a"}}, set()),
    ],
)
def test_spread_over_zones_that_hold_two_and_one(fields, spec, fits):
    cluster = given(
        *ZONES, node("no-zone"), *(pod(f"on-{n}", labels=WEB, nodeName=n) for n in ("a1", "a2", "b1"))
    )
    constraints = [spread("web", "zone", **fields)]
    labels = WEB | {"version": "2"}
    assert fitting(cluster, pod("p", labels=labels, topologySpreadConstraints=constraints, **spec)) == fits


def test_a_pod_in_the_emptier_zone_wakes_one_that_spread_rejected():
    cluster = given(node("a", labels={"zone": "a"}), node("b", "1", {"zone": "b"}))
    cluster.given(*(pod(name, "2", WEB, topologySpreadConstraints=[spread("web", "zone")]) for name in "pq"))
    assert cluster.where("q") is None
    assert cluster.given(pod("small", labels=WEB, nodeName="b")).where("q") == "a"
