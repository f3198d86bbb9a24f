import pytest

from schedspec.errors import ApiError, InputError
from schedspec.kube import builders
from schedspec.kube.kinds import new_object
from schedspec.kube.objects import Key, merged, revision_of
from tests.reference.helpers import Model, given, key, node, node_key, pod, priority_class


def refusal(action, *arguments, **options):
    with pytest.raises(ApiError) as caught:
        action(*arguments, **options)
    return caught.value.status


def owned_by(obj, *owners):
    references = [
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "name": owner["metadata"]["name"],
            "uid": owner["metadata"]["uid"],
        }
        for owner in owners
    ]
    return merged(obj, {"metadata": {"ownerReferences": references}})


def test_revisions_grow_across_kinds_and_a_patch_that_changes_nothing_is_no_write():
    cluster = Model()
    first, second = cluster.create(node("a")), cluster.create(pod("p"))
    assert revision_of(first) < revision_of(second)
    assert cluster.patch(key("p"), {"spec": {"terminationGracePeriodSeconds": 0}}) is second


def test_generated_names_differ_and_repeat_from_run_to_run():
    def names():
        cluster, nameless = Model(), merged(pod("x"), {"metadata": {"name": None, "generateName": "web-"}})
        return [cluster.create(nameless)["metadata"]["name"] for _ in range(50)]

    assert len(set(names())) == 50
    assert names() == names()
    assert all(name.startswith("web-") and len(name) == 9 for name in names())


def test_refusals_carry_the_api_servers_status():
    cluster = given(pod("p"))
    assert refusal(cluster.create, pod("p")) == 409
    assert refusal(cluster.create, merged(pod("q"), {"metadata": {"namespace": "nowhere"}})) == 404
    assert refusal(cluster.create, pod("q", priorityClassName="absent")) == 403
    assert refusal(cluster.create, pod("q", priority=7)) == 403
    assert refusal(cluster.create, pod("q", nodeSelektor={})) == 400
    assert refusal(cluster.patch, key("absent"), {}) == 404
    assert refusal(cluster.patch, key("p"), {"metadata": {"resourceVersion": "999"}}) == 409
    assert refusal(cluster.patch, key("p"), {"spec": {"schedulerName": "other"}}) == 422


def test_status_is_written_only_through_its_subresource():
    cluster = Model()
    assert cluster.create(pod("p") | {"status": {"phase": "Running"}})["status"] == {"phase": "Pending"}
    change = {"metadata": {"labels": {"a": "b"}}, "status": {"phase": "Running"}}
    patched = cluster.patch(key("p"), change, status=True)
    assert (patched["status"]["phase"], patched["metadata"].get("labels") or {}) == ("Running", {})
    patched = cluster.patch(key("p"), merged(change, {"status": {"phase": "Failed"}}))
    assert (patched["status"]["phase"], patched["metadata"]["labels"]) == ("Running", {"a": "b"})


def test_priority_comes_from_the_named_or_the_default_class():
    cluster = given(priority_class("usual", 5, globalDefault=True), priority_class("high", 9))
    assert cluster.create(pod("a"))["spec"]["priority"] == 5
    assert cluster.create(pod("b", priorityClassName="high"))["spec"]["priority"] == 9
    assert (
        cluster.create(pod("c", priorityClassName="system-node-critical"))["spec"]["priority"] == 2000001000
    )


def test_admin_access_needs_the_namespaces_label():
    claim = builders.claim("c", [builders.request("r", "gpu", adminAccess=True)])
    cluster = given(new_object("Namespace", "ops"))
    claim = merged(claim, {"metadata": {"namespace": "ops"}})
    assert refusal(cluster.create, claim) == 422
    labels = {"resource.kubernetes.io/admin-access": "true"}
    cluster.patch(Key("Namespace", None, "ops"), {"metadata": {"labels": labels}})
    assert cluster.create(claim)["metadata"]["uid"]


def test_a_finalizer_keeps_a_deleted_object():
    cluster = given(merged(pod("p"), {"metadata": {"finalizers": ["example.com/keep"]}}))
    cluster.delete(key("p"))
    assert "deletionTimestamp" in cluster.get(key("p"))["metadata"]
    cluster.patch(key("p"), {"metadata": {"finalizers": None}})
    assert cluster.get(key("p")) is None


def test_a_bound_pod_keeps_its_room_through_its_grace_period():
    cluster = given(node("a"), pod("old", "8", terminationGracePeriodSeconds=30), pod("new", "8"))
    cluster.delete(key("old"))
    cluster.settle()
    assert cluster.where("new") is None
    cluster.delete(key("old"), grace=0)
    cluster.settle()
    assert cluster.where("new") == "a"


def test_a_dependant_goes_with_its_last_owner():
    cluster = Model()
    owners = [cluster.create(pod(name)) for name in "ab"]
    cluster.given(owned_by(pod("dependant"), *owners)).delete(key("a"))
    cluster.settle()
    assert cluster.pods() == {"b", "dependant"}
    cluster.delete(key("b"))
    cluster.settle()
    assert cluster.pods() == set()


def test_pods_follow_their_namespace_at_once_and_their_node_after_a_while():
    inside = merged(pod("inside"), {"metadata": {"namespace": "team"}})
    cluster = given(node("a"), new_object("Namespace", "team"), inside, pod("p"))
    cluster.delete(Key("Namespace", None, "team"))
    cluster.delete(node_key("a"))
    cluster.advance(39)
    assert cluster.pods() == {"p"}
    cluster.advance(1)
    assert cluster.pods() == set()


def test_a_watch_sees_its_own_objects_in_order_and_runs_the_scheduler():
    cluster = Model()
    watch = cluster.watch(["Node", "Pod"], "default", {"run": "mine"})
    for obj in (node("foreign", "1"), node("a", labels={"run": "mine"}), pod("p", "2")):
        cluster.create(obj)
    assert cluster.where("p") is None
    changes = watch.poll(0)
    cluster.delete(key("p"))
    changes += watch.poll(0)
    assert [(change.type, change.object["metadata"]["name"]) for change in changes] == [
        ("ADDED", "a"),
        ("ADDED", "p"),
        ("MODIFIED", "p"),
        ("DELETED", "p"),
    ]
    revisions = [revision_of(change.object) for change in changes]
    assert revisions == sorted(set(revisions))


def test_an_idle_poll_jumps_to_the_next_timer_or_its_timeout():
    cluster = given(node("a"), pod("p"))
    watch, start = cluster.watch(["Pod"], "default", {}), cluster.now()
    cluster.delete(node_key("a"))
    assert (watch.poll(15), cluster.now() - start) == ([], 15)
    assert (watch.poll(1000)[-1].type, cluster.now() - start) == ("DELETED", 40)


def test_an_unknown_gate_is_refused():
    with pytest.raises(InputError, match="DRAMagic"):
        Model({"DRAMagic": True})


def test_a_budgets_status_follows_its_ready_pods():
    spec = {"minAvailable": 1, "selector": {"matchLabels": {"app": "db"}}}
    pods = (pod(name, labels={"app": "db"}) for name in "abc")
    cluster = given(new_object("PodDisruptionBudget", "db", spec=spec), *pods)

    def allowed():
        return cluster.given().list("PodDisruptionBudget")[0]["status"]["disruptionsAllowed"]

    assert allowed() == 0
    for name in "abc":
        cluster.patch(
            key(name), {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}, status=True
        )
    assert allowed() == 2
    cluster.restart()
    cluster.delete(key("a"))
    assert allowed() == 1


def test_selectors_are_compiled_under_the_clusters_gates():
    listed = builders.device_class("gpu", 'device.attributes["gpu.example.com"].links.includes("nvlink")')
    assert refusal(Model().create, listed) == 422
    assert Model({"DRAListTypeAttributes": True}).create(listed)["metadata"]["uid"]
