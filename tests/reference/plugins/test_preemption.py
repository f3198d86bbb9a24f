import pytest

from schedspec.kube.kinds import new_object
from schedspec.kube.objects import condition_of
from schedspec.reference.simulation import simulate
from tests.reference.helpers import REQUIRED, given, key, node, pod, priority_class, term

CLASSES = [priority_class(f"p{value}", value) for value in range(1, 10)]


def ranked(name, priority, cpu, on=None, **fields):
    return pod(name, cpu, priorityClassName=f"p{priority}", nodeName=on, **fields)


def evicted(*objects):
    return {victim.name for victim in simulate([*CLASSES, node("a"), *objects]).preempted}


def test_only_as_many_as_needed_go_and_the_least_important():
    running = ranked("x", 3, "3", "a"), ranked("y", 1, "3", "a"), ranked("z", 2, "2", "a")
    assert evicted(*running, ranked("p", 9, "3")) == {"y"}


def test_equal_priority_is_safe():
    assert evicted(ranked("x", 5, "8", "a"), ranked("p", 5, "1")) == set()


def test_nobody_goes_if_it_would_not_be_enough():
    assert evicted(ranked("x", 1, "2", "a"), ranked("y", 9, "6", "a"), ranked("p", 5, "3")) == set()


def test_the_node_with_the_least_important_victims_is_chosen_and_then_the_one_with_the_fewest():
    pair = ranked("x", 2, "4", "a"), ranked("y", 2, "4", "a"), node("b")
    assert evicted(*pair, ranked("z", 3, "8", "b"), ranked("p", 9, "8")) == {"x", "y"}
    assert evicted(*pair, ranked("z", 2, "8", "b"), ranked("p", 9, "8")) == {"z"}


@pytest.mark.parametrize(
    ("spec", "status", "victim"),
    [
        ({"minAvailable": 1}, {}, "other"),
        ({"maxUnavailable": 0}, {}, "other"),
        ({"maxUnavailable": "10%"}, {}, "guarded"),
        ({"minAvailable": 1}, {"disruptionsAllowed": 1}, "guarded"),
    ],
)
def test_a_disruption_budget_is_kept_where_another_victim_will_do(spec, status, victim):
    selector = {"selector": {"matchLabels": {"app": "db"}}}
    budget = new_object("PodDisruptionBudget", "db", spec=spec | selector, status=status)
    budget["metadata"]["uid"] = "from-a-server" if status else None
    guarded = ranked("guarded", 1, "8", "a", labels={"app": "db"})
    assert evicted(budget, guarded, node("b"), ranked("other", 5, "8", "b"), ranked("p", 9, "8")) == {victim}
    assert evicted(budget, guarded, ranked("p", 9, "8")) == {"guarded"}


def test_a_pod_is_evicted_for_anti_affinity():
    shy = ranked("p", 9, "1", affinity={"podAntiAffinity": {REQUIRED: [term("web")]}})
    assert evicted(ranked("w", 2, "1", "a", labels={"app": "web"}), ranked("x", 1, "1", "a"), shy) == {"w"}


def test_a_class_can_forbid_preemption():
    polite = priority_class("polite", 9, preemptionPolicy="Never")
    cluster = given(node("a"), polite, pod("low", "8")).given(pod("p", "1", priorityClassName="polite"))
    assert cluster.why("p").endswith("preemption: not eligible due to preemptionPolicy=Never.")


def test_the_nominated_node_is_kept_for_the_preemptor_while_its_victim_ends():
    cluster = given(*CLASSES, node("a"), pod("low", "6", terminationGracePeriodSeconds=30))
    cluster.given(ranked("p", 5, "8")).given(ranked("opportunist", 5, "2", preemptionPolicy=None))
    assert condition_of(cluster.get(key("low")), "DisruptionTarget")["reason"] == "PreemptionByScheduler"
    assert cluster.get(key("p"))["status"]["nominatedNodeName"] == "a"
    assert (cluster.where("opportunist"), len(cluster.events("Preempted"))) == (None, 1)
    cluster.advance(300)
    assert cluster.why("p").endswith("not eligible due to a terminating pod on the nominated node.")
    cluster.delete(key("low"), grace=0)
    assert (cluster.given().where("p"), cluster.where("opportunist")) == ("a", None)
    assert "nominatedNodeName" not in cluster.get(key("p"))["status"]


def test_a_nomination_stays_if_the_higher_pod_needs_no_further_victim():
    cluster = given(*CLASSES, node("a"), pod("low", "8", terminationGracePeriodSeconds=30))
    cluster.given(ranked("middle", 5, "8")).given(ranked("high", 9, "8"))
    assert [cluster.get(key(name))["status"].get("nominatedNodeName") for name in ("middle", "high")] == [
        "a",
        "a",
    ]


def test_a_nomination_that_can_no_longer_work_is_dropped():
    stuck = ranked("stuck", 5, "8") | {"status": {"nominatedNodeName": "a"}}
    objects = simulate(
        [*CLASSES, node("a"), ranked("x", 9, "4", "a"), stuck, ranked("small", 1, "4")]
    ).objects
    stuck, small = objects[-2:]
    assert ("nominatedNodeName" in stuck["status"], small["spec"]["nodeName"]) == (False, "a")
