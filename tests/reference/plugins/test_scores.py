from schedspec.kube import builders
from schedspec.kube.objects import merged
from tests.reference.helpers import HOST, PREFERRED, given, node, pod, spread, term

WEB = {"app": "web"}


def busy(name):
    return pod(f"on-{name}", "4", nodeName=name)


def test_the_emptier_node_wins():
    assert given(node("a"), node("b"), busy("a"), pod("p", "1")).where("p") == "b"


def test_pods_that_ask_for_nothing_still_spread():
    cluster = given(node("a"), node("b"), pod("p"), pod("q"))
    assert cluster.where("p") != cluster.where("q")


def test_balance_breaks_a_tie_in_free_room():
    memory_bound = merged(builders.pod("m", {"cpu": "1", "memory": "32Gi"}), {"spec": {"nodeName": "b"}})
    cpu_bound = merged(builders.pod("c", {"cpu": "4", "memory": "8Gi"}), {"spec": {"nodeName": "a"}})
    assert given(node("a"), node("b"), memory_bound, cpu_bound, pod("p", "2")).where("p") == "b"


def test_a_soft_taint_outweighs_free_room():
    tainted = node("a", taints=[{"key": "k", "effect": "PreferNoSchedule"}])
    assert given(tainted, node("b"), busy("b"), pod("p", "1")).where("p") == "b"


def test_preferred_node_affinity_outweighs_free_room():
    wish = {
        "weight": 1,
        "preference": {"matchExpressions": [{"key": HOST, "operator": "In", "values": ["b"]}]},
    }
    asking = pod("p", "1", affinity={"nodeAffinity": {PREFERRED: [wish]}})
    assert given(node("a"), node("b"), busy("b"), asking).where("p") == "b"


def test_preferred_pod_affinity_pulls_both_ways():
    wish = {"podAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term("web")}]}}
    nodes = node("a"), node("b")
    assert given(*nodes, pod("w", "4", WEB, nodeName="b"), pod("p", "1", affinity=wish)).where("p") == "b"
    assert given(*nodes, pod("w", "4", affinity=wish, nodeName="b"), pod("p", "1", WEB)).where("p") == "b"


def test_soft_spread_outweighs_free_room():
    asking = pod("p", "1", WEB, topologySpreadConstraints=[spread("web", HOST, "ScheduleAnyway")])
    assert (
        given(node("a"), node("b"), pod("w", labels=WEB, nodeName="a"), busy("b"), asking).where("p") == "b"
    )


def test_a_large_image_on_the_node_pulls():
    holder = merged(
        node("b"), {"status": {"images": [{"names": [builders.PAUSE_IMAGE], "sizeBytes": 2**30}]}}
    )
    assert given(node("a"), holder, pod("p")).where("p") == "b"
