"""A sandbox holds several namespaces and any kind, and drops nothing that a scenario wrote."""

import pytest

from schedspec.cluster.sandbox.naming import Naming
from schedspec.errors import ApiError, InputError, StepFailed, Unsupported
from schedspec.kube import builders
from schedspec.kube.objects import Key, merged
from tests.steps.playing import new_context, play

QUOTA = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: '1'}}}"


def these(*documents):
    return 'Given these objects:\n"""\n' + "\n---\n".join(documents) + '\n"""\n'


@pytest.fixture(params=["reference", "local"])
def context(request):
    target = request.getfixturevalue("local_target") if request.param == "local" else None
    with new_context(target) as context:
        yield context


def test_an_anti_affinity_between_two_tenants_does_not_pass(context):
    play(
        context,
        '''
        Given a node "n"
        And pod "team-a/db" labelled "app=db" runs with nothing
        When pod "team-b/db" asks for nothing:
          """
          spec:
            affinity:
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}
          """
        ''',
    )
    with pytest.raises(StepFailed, match='it is on node "n"'):
        play(context, 'Then pod "team-b/db" stays pending')
    with pytest.raises(InputError, match="did you mean 'team-a/db'"):
        play(context, 'Then pod "db" is bound')


def test_a_name_with_a_namespace_comes_back_as_it_was_written():
    naming = Naming("shared", "x-")
    pod = naming.located(builders.pod("team/p", claims=["c", "team/d"]))
    assert naming.key("Pod", "team/p") == Key("Pod", "x-team", "x-p")
    real = merged(naming.expand(pod), {"metadata": {"name": "x-p"}})
    assert real["metadata"]["namespace"] == "x-team"
    assert [each["resourceClaimName"] for each in real["spec"]["resourceClaims"]] == ["x-c", "x-d"]
    back = naming.shorten(real)
    assert back == merged(builders.pod("team/p", claims=["team/c", "team/d"]), {"metadata": pod["metadata"]})
    assert naming.unqualify(back)["spec"] == builders.pod("p", claims=["c", "d"])["spec"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('When pod "a/p" asks for claim "b/c"', 'namespace "a" cannot refer to ResourceClaim "b/c"'),
        ('When pod "default/p" asks for nothing', 'write "p"'),
        (
            'When pod "a/p" asks for nothing:\n"""\nmetadata: {namespace: b}\n"""',
            "cannot be in the namespace",
        ),
        (these("{kind: Widget, metadata: {name: w}}"), "needs an apiVersion"),
        (these("{kind: PriorityClass, metadata: {name: system-node-critical}, value: 1}"), "is built in"),
        (
            'Given pod "p" asks for nothing\n' + these("{kind: ConfigMap, metadata: {name: c}}"),
            'begin the scenario with `Given a namespace "default"`',
        ),
    ],
)
def test_what_a_sandbox_cannot_hold_is_refused(text, words):
    with new_context() as context, pytest.raises(InputError, match=words):
        play(context, text)


@pytest.mark.parametrize(
    "document",
    [
        "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}",
        "{apiVersion: example.com/v1, kind: Node, metadata: {name: w}}",
        "{apiVersion: slo.koordinator.sh/v1alpha1, kind: NodeMetric, metadata: {name: w}}",
    ],
)
def test_the_reference_gives_no_verdict_on_a_kind_that_it_does_not_model(document, tmp_path):
    (tmp_path / "objects.yaml").write_text(document)
    with new_context(folder=tmp_path) as context, pytest.raises(Unsupported, match="does not model"):
        play(context, 'Given the objects in "objects.yaml"')


def test_a_quota_in_a_file_acts_on_its_own_scenario_alone(local_target, tmp_path):
    (tmp_path / "objects.yaml").write_text(QUOTA)
    with new_context(local_target, tmp_path) as context:
        sandbox = context.sandbox
        play(context, 'Given a node "n"\nAnd the objects in "objects.yaml"\nAnd pod "a" runs with nothing')
        with pytest.raises(ApiError, match="exceeded quota: q"):
            play(context, 'When pod "b" asks for nothing')
        assert not local_target.cluster.list("ResourceQuota", sandbox.workspace.namespace)
        own = Key("Namespace", None, sandbox.naming.namespace)
    assert not local_target.cluster.list("Pod", own.name)
    left = local_target.cluster.get(own)
    assert left is None or "deletionTimestamp" in left["metadata"]


@pytest.mark.parametrize(
    "document",
    [
        "{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: c}, spec: {controller: a.io/b}}",
        "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {type: NodePort, ports: [{port: 80}]}}",
        "{apiVersion: v1, kind: PodTemplate, metadata: {name: t},"
        " template: {spec: {containers: [{name: c, image: i}]}}}",
    ],
    ids=["no namespace", "outside traffic", "pod template"],
)
def test_a_kind_that_may_reach_further_needs_the_exclusive_tag(document, local_target):
    with new_context(local_target) as context, pytest.raises(InputError, match="@exclusive"):
        play(context, these(document))
    with new_context(local_target, exclusive=True) as context:
        sandbox = context.sandbox
        play(context, these(document))
        ((kind, name),) = (key for key in sandbox.written if key[0] != "Namespace")
        assert sandbox.require(kind, name)
        assert local_target.cluster.get(sandbox.naming.key(kind, name))
    assert not local_target.cluster.get(sandbox.naming.key(kind, name))


def test_a_plain_scenario_makes_no_namespace_and_watches_only_its_kinds(local_target):
    with new_context(local_target) as context:
        play(context, 'Given a node "n"\nAnd pod "p" runs with 1 cpu')
        workspace = context.sandbox.workspace
        assert context.sandbox.naming.namespace == workspace.namespace
        assert {source.kind for source in workspace._followed._followed} == {"Node", "Pod", "Event"}


@pytest.mark.parametrize("ending", ["", 'When namespace "team" is deleted'])
def test_the_watches_of_a_scenarios_namespace_end_with_it(local_target, ending):
    with new_context(local_target) as context:
        play(context, f'Given a node "n"\nAnd pod "team/p" runs with 1 cpu\n{ending}')
    workspace = context.sandbox.workspace
    watched = {source.namespace for source in workspace._followed._followed}
    assert watched <= {None, workspace.namespace}


def test_a_kind_that_the_user_has_no_right_to_is_unsupported(monkeypatch):
    with new_context() as context:
        follow = context.sandbox.workspace.follow

        def refusing(kind, namespace):
            if kind == "ConfigMap":
                raise ApiError(403, "configmaps is forbidden")
            follow(kind, namespace)

        monkeypatch.setattr(context.sandbox.workspace, "follow", refusing)
        with pytest.raises(Unsupported, match="right to use ConfigMap"):
            play(context, these("{kind: ConfigMap, metadata: {name: c}}"))


def test_a_failure_is_explained_for_the_pod_of_the_right_namespace():
    with new_context() as context, pytest.raises(StepFailed) as failure:
        play(
            context,
            'Given a node "n" with 1 cpu\nAnd pod "a/p" runs with 1 cpu\nAnd pod "b/p" runs with 1 cpu',
        )
    explanation = context.explain(failure.value)
    assert "b/p" in explanation
    assert "b/b/p" not in explanation
