import json

import pytest

from schedspec.cluster.helpers import CONTROL_PLANE_LABEL, metric_total, split_pods, worker_names
from schedspec.cluster.labels import RUN_LABEL, SANDBOX_LABEL
from schedspec.cluster.sandbox.isolation import Isolation, strip
from schedspec.cluster.sandbox.naming import Naming
from schedspec.cluster.timeouts import TIMEOUTS
from schedspec.errors import InputError, TargetError
from schedspec.kube import builders
from schedspec.kube.kinds import SCHEDULING_KINDS
from schedspec.kube.koordinator import RESERVATION_AFFINITY
from schedspec.kube.objects import merged, name_of
from schedspec.kube.selectors import accepts_node, selects_node
from tests.steps.playing import new_context, play

ISOLATION = Isolation({RUN_LABEL: "run"}, "box", ["x-a", "x-b"], foreign_devices=True)


def affinity(*terms):
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": list(terms)}}
    return {"spec": {"affinity": {"nodeAffinity": required}}}


def test_references_are_prefixed_and_the_users_words_are_not():
    naming = Naming("ns", "x-")
    device = {"name": "d0", "nodeName": "a", "attributes": {"pool": {"string": "a"}}}
    assert naming.expand(builders.resource_slice("s", "a", [device]))["spec"] == {
        "driver": "gpu.example.com",
        "nodeName": "x-a",
        "pool": {"name": "x-a", "generation": 1, "resourceSliceCount": 1},
        "devices": [{**device, "nodeName": "x-a"}],
    }
    metadata = {"labels": {"pool": "blue"}, "annotations": {RESERVATION_AFFINITY: '{"name": "r"}'}}
    expanded = naming.expand({"kind": "Pod", "metadata": metadata})["metadata"]
    assert expanded["labels"] == {"pool": "blue"}
    assert json.loads(expanded["annotations"][RESERVATION_AFFINITY]) == {"name": "x-r"}


@pytest.mark.parametrize(
    "obj",
    [
        builders.node("a"),
        builders.pod("p", {"cpu": "1"}),
        merged(builders.pod("p"), affinity({"matchExpressions": [{"key": "zone", "operator": "Exists"}]})),
        merged(
            builders.resource_slice("s", "a", [{"name": "d"}]), {"spec": {"nodeName": None, "allNodes": True}}
        ),
        builders.device_class("c", "true"),
    ],
    ids=lambda obj: obj["kind"],
)
def test_isolation_is_hidden_again(obj):
    isolated = ISOLATION.apply(obj["kind"], obj)
    assert isolated["metadata"]["labels"][RUN_LABEL] == "run"
    assert strip(isolated) in (obj, {**obj, "spec": {}})


def test_nothing_that_a_pod_or_slice_says_reaches_a_foreign_node():
    foreign = builders.labelled(builders.node("real"), {"zone": "a"})
    ours = ISOLATION.apply("Node", builders.labelled(builders.node("x-a"), {"zone": "a"}))
    wide = {"matchExpressions": [{"key": "zone", "operator": "Exists"}]}
    pod = ISOLATION.apply("Pod", merged(builders.pod("p"), affinity(wide, wide)))
    piece = ISOLATION.apply("ResourceSlice", {"metadata": {}, "spec": {"allNodes": True}})
    assert [accepts_node(pod["spec"], node) for node in (ours, foreign)] == [True, False]
    assert [selects_node(piece["spec"]["nodeSelector"], node) for node in (ours, foreign)] == [True, False]


def test_an_empty_affinity_term_still_matches_no_node():
    pod = ISOLATION.apply("Pod", merged(builders.pod("p"), affinity({})))
    assert not accepts_node(pod["spec"], ISOLATION.apply("Node", builders.node("x-a")))


@pytest.mark.parametrize(
    "patch", [{"spec": {"taints": []}}, {"spec": {"taints": None}}, {"metadata": {"labels": None}}]
)
def test_a_patch_cannot_take_a_node_out_of_its_sandbox(patch):
    with new_context() as context:
        sandbox = context.sandbox
        sandbox.create(builders.node("n"))
        sandbox.patch("Node", "n", patch)
        node = sandbox.cluster.get(sandbox.naming.key("Node", "n"))
    assert SANDBOX_LABEL in node["metadata"]["labels"]
    assert [taint["key"] for taint in node["spec"]["taints"]] == [SANDBOX_LABEL]


@pytest.mark.parametrize(
    "text",
    [
        'Given a device class "c" serving "example.com/gpu"',
        'Given a device class "c"\nWhen device class "c" is patched:\n"""\nspec: {extendedResourceName: a.io/b}\n"""',
        'Given a taint rule "r" puts "k:NoSchedule" on devices',
        'Given node "n" has devices sharing "a=1":\n| consumes |\n| b=1 |',
        'Given node "n" has 1 device in slice "s" of 2 sharing "a=1"',
        'Given pod "p" asks for nothing\nWhen a node "late" is added',
        'Given these objects:\n"""\n{kind: PriorityClass, metadata: {name: c}, value: 1, globalDefault: true}\n"""',
        "When the scheduler restarts",
        "Given the metrics are noted",
    ],
)
def test_what_cannot_be_confined_needs_the_exclusive_tag(text):
    with new_context() as context, pytest.raises(InputError, match="@exclusive"):
        play(context, text)
    with new_context(exclusive=True) as context:
        play(context, text)


def test_a_sandbox_is_caught_up_only_until_its_next_write_or_wait():
    with new_context() as context:
        sandbox = context.sandbox
        for act in (lambda: sandbox.create(builders.node("n")), lambda: sandbox.delete("Node", "n")):
            sandbox.catch_up_with_scheduler()
            assert sandbox.is_caught_up
            act()
            assert not sandbox.is_caught_up


def objects_left(target, sandbox):
    found = (obj for kind in SCHEDULING_KINDS for obj in target.cluster.list(kind))
    return [name_of(obj) for obj in found if name_of(obj).startswith(sandbox.naming.prefix[:9])]


def test_nothing_is_left_on_a_real_cluster(local_target):
    with new_context(local_target) as context:
        play(
            context,
            '''
            Given a node "n"
            And a device class "gpu"
            And node "n" has 2 devices
            And a claim template "t" for 1 "gpu" device
            And a claim "kept" for 1 "gpu" device:
              """
              metadata: {finalizers: [example.com/ours]}
              """
            And pod "a" with priority 3 runs with a claim from "t":
              """
              spec: {terminationGracePeriodSeconds: 600}
              """
            When pod "b" asks for a claim from "t"
            ''',
        )
        assert objects_left(local_target, context.sandbox)
    assert objects_left(local_target, context.sandbox) == []


def test_a_claim_whose_name_is_cut_into_its_prefix_is_seen_and_removed(local_target):
    pod = builders.pod("p")
    pod["spec"]["resourceClaims"] = [{"name": "c" * 63, "resourceClaimTemplateName": "t"}]
    with new_context(local_target) as context:
        sandbox = context.sandbox
        play(context, 'Given a device class "gpu"\nAnd a claim template "t" for 1 "gpu" device')
        sandbox.create(pod)
        (claim,) = sandbox.until(lambda: sandbox.objects("ResourceClaim"))
        sandbox.catch_up("ResourceClaim")
        key = sandbox.naming.key("ResourceClaim", name_of(claim))
        assert not key.name.startswith(sandbox.naming.prefix)
        assert local_target.cluster.get(key)
    assert not local_target.cluster.get(key)


@pytest.mark.parametrize(
    ("asks", "by_label"),
    [
        ({"resourceClaims": [{"name": "c", "resourceClaimName": "own"}]}, True),
        ({"resourceClaims": [{"name": "c", "resourceClaimName": "an-operators"}]}, False),
        ({"resourceClaims": [{"name": "c", "resourceClaimTemplateName": "own"}]}, False),
        (builders.pod("p", {"example.com/gpu": "1"})["spec"], False),
    ],
)
def test_claims_are_listed_by_label_unless_others_may_make_one(asks, by_label, monkeypatch):
    with new_context() as context:
        sandbox, selectors = context.sandbox, []
        sandbox.create(builders.claim("own", [builders.request("gpu", "gpu")]))
        sandbox.create(merged(builders.pod("p"), {"spec": asks}))
        monkeypatch.setattr(
            sandbox.cluster, "list", lambda kind, namespace, labels: selectors.append(labels) or []
        )
        sandbox.listed_revisions("ResourceClaim")
    assert list(map(bool, selectors)) == [by_label]


def test_a_workspace_hears_nothing_of_another_ones_nodes(local_target):
    with new_context(local_target) as ours, new_context(local_target) as theirs:
        heard = []
        ours.sandbox.workspace.prefix_of = lambda change: heard.append(name_of(change.object))
        theirs.sandbox.create(builders.node("theirs"))
        ours.sandbox.create(builders.node("ours"))
        ours.sandbox.until(lambda: heard)
        del ours.sandbox.workspace.prefix_of
        assert heard == [ours.sandbox.naming.full("ours")]


def test_a_survivor_is_named_with_its_finalizers(local_target, monkeypatch):
    monkeypatch.setattr(TIMEOUTS, "teardown", 2)
    survivor = r"Node \S+-n .*example.com/theirs"
    with pytest.raises(TargetError, match=survivor), new_context(local_target) as context:
        play(context, 'Given a node "n"')
        key = context.sandbox.naming.key("Node", "n")
        local_target.cluster.patch(key, {"metadata": {"finalizers": ["example.com/theirs"]}})
    local_target.cluster.patch(key, {"metadata": {"finalizers": None}})


def test_pods_with_no_node_name_are_counted():
    nodes = [builders.node("worker"), builders.labelled(builders.node("master"), {CONTROL_PLANE_LABEL: ""})]
    pods = [
        merged(builders.pod(node or "pending"), {"spec": {"nodeName": node}})
        for node in ("worker", "master", "")
    ]
    done = merged(builders.pod("done"), {"status": {"phase": "Succeeded"}})
    split = split_pods([*pods, done], worker_names(nodes))
    assert [list(map(name_of, half)) for half in split] == [["worker"], ["pending"]]


def test_a_metric_is_summed_over_the_samples_with_the_labels():
    exposition = (
        '# HELP tries\ntries{ok="y",by="a, }"} 2\ntries{ok="y"} 1e1\ntries{ok="n"} 5\ntries_total 7\n'
    )
    assert metric_total(exposition, "tries", {"ok": "y"}) == 12
    assert metric_total(exposition, "tries") == 17
    assert metric_total(exposition, "absent") == 0
