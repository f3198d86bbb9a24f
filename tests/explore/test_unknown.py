"""Each interface says "unknown" where the model does."""

import inspect
import json
import sys

import pytest

import schedspec
from schedspec.cli import main
from schedspec.errors import InputError
from schedspec.kube import builders
from schedspec.kube.kinds import new_object
from schedspec.kube.objects import condition_of, merged
from tests.explain.pending import CLASS, ask, device, gpus, template
from tests.reference.helpers import node, pod, priority_class

VOLUME = [{"name": "data", "iscsi": {}}]  # As in a snapshot, which does not say which disk it is.
CONTENDED = [node("a"), pod("db", "4", volumes=VOLUME), pod("web", "8")]
CLAIM_SPEC = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
TEMPLATE = {"metadata": {"labels": {"app": "x"}}, "spec": pod("x")["spec"]}


def workload(api_version, kind, **spec):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "x"}, "spec": spec}


@pytest.fixture
def simulate(tmp_path, capsys):
    def run(objects, *options):
        (path := tmp_path / "input.json").write_text(json.dumps(objects))
        return main(["simulate", str(path), *options]), *capsys.readouterr()

    return run


def test_tables_and_explain():
    loaded = schedspec.load(CONTENDED)
    for cluster in (loaded, loaded.simulate()):
        assert list(cluster.pods["state"]) == ["Unknown", "Unknown"]
        for name, code in ("db", "input-incomplete"), ("web", "depends-on-unknown"):
            answer = cluster.explain(name)
            assert (answer.state, answer.reasons[0].code, answer.fixes, answer.node) == (
                "unknown",
                code,
                [],
                None,
            )
            assert 'volume "data"' in answer.verdict
            with pytest.raises(InputError, match="unknown verdict"):
                cluster.export(name)


def test_no_fix_is_offered_that_the_model_cannot_check():
    answer = schedspec.load([node("a"), pod("filler", "8"), pod("db", "4", volumes=VOLUME)]).explain("db")
    assert (answer.state, answer.fixes) == ("pending", [])


def test_a_drain_says_which_pods_it_cannot_place():
    plan = (
        schedspec.load([node("a"), node("b"), pod("db", volumes=VOLUME, nodeName="a")]).what_if().drain("a")
    )
    assert "unknown pods: 0 → 1" in repr(plan)
    assert "Pod db: a → unknown" in repr(plan)


def test_how_many_gives_a_lower_bound():
    cluster = schedspec.load([node("a"), pod("db", "4", volumes=VOLUME), pod("web", "1")]).simulate()
    room = cluster.how_many("web")
    assert (room.count, room.is_exact, repr(room)[:19]) == (3, False, "At least 3 more fit")
    assert repr(cluster.how_many("db")).startswith("It is unknown how many more fit.")


@pytest.mark.parametrize("calls", range(50, 4000, 197))
def test_ctrl_c_anywhere_in_how_many_leaves_no_pods(calls):
    cluster = schedspec.load([node("a"), pod("web", "1")])
    room, remaining = cluster.how_many("web").count, [calls]

    def interrupt(frame, event, argument):
        # Python drops an exception that is raised while it closes a generator.
        is_generator = frame.f_code.co_flags & inspect.CO_GENERATOR
        if event == "call" and not is_generator and cluster_model.store.journal is not None:
            remaining[0] -= 1
            if remaining[0] == 0:
                raise KeyboardInterrupt

    cluster_model = cluster.model()
    sys.setprofile(interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            for _ in range(10):
                cluster.how_many("web")
    finally:
        sys.setprofile(None)
    assert (len(cluster.objects("Pod")), cluster.how_many("web").count) == (1, room)


def test_simulate_prints_the_condition_and_no_node(simulate):
    status, out, err = simulate(CONTENDED, "-o", "json", "--require-bound")
    pods = [obj for obj in json.loads(out)["items"] if obj["kind"] == "Pod"]
    found = [(each["spec"].get("nodeName"), condition_of(each, "PodScheduled")["status"]) for each in pods]
    assert (status, found, err) == (1, [(None, "Unknown")] * 2, "unknown: db, web\n")
    assert simulate(CONTENDED)[1].endswith("2 unknown.\n")


@pytest.mark.parametrize(
    "asking",
    [
        [workload("example.com/v1", "Training", roles=[{"replica": {"template": TEMPLATE}}])],
        [
            workload(
                "apps/v1",
                "DaemonSet",
                selector={"matchLabels": {"app": "x"}},
                template=merged(TEMPLATE, {"spec": pod("x", "9")["spec"]}),
            )
        ],
        [
            workload(
                "batch/v1",
                "Job",
                suspend=True,
                template={"spec": pod("x", "9", restartPolicy="Never")["spec"]},
            )
        ],
        [
            workload(
                "apps/v1",
                "StatefulSet",
                selector={"matchLabels": {"app": "x"}},
                template=TEMPLATE,
                volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": CLAIM_SPEC}],
            )
        ],
        [priority_class("high", 9), pod("x", "8", nodeName="a"), pod("p", "8", priorityClassName="high")],
        [new_object("ResourceQuota", "q", spec={"hard": {"pods": "0"}}), pod("x")],
    ],
    ids=["other kind", "DaemonSet", "suspended", "claim templates", "preempted", "quota"],
)
def test_require_bound_fails_for_any_pod_that_is_asked_for_and_not_bound(simulate, asking):
    status, _, err = simulate([node("a"), *asking], "--require-bound")
    assert status == 1
    assert err.splitlines()[-1].endswith((" x", " x-0", " x-a"))


def test_with_no_pods_every_claim_must_fit(simulate):
    driver = [CLASS, gpus(device("g0")), template("one", ask())]
    assert simulate(driver, "--require-bound")[0] == 0
    status, out, err = simulate(
        [*driver, builders.claim("two", [ask(count=2)])], "--require-bound", "-o", "json"
    )
    annotations = (obj["metadata"].get("annotations", {}) for obj in json.loads(out)["items"])
    verdicts = [each["schedspec.dev/verdict"] for each in annotations if each]
    assert (status, verdicts, err.splitlines()[-1]) == (
        1,
        ["fits", "does-not-fit"],
        "would not be allocated: two",
    )
