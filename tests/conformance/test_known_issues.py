from types import SimpleNamespace

import pytest

from schedspec.conformance.pytest_plugin import execution
from schedspec.errors import (
    InputError,
    InvariantBroken,
    ProgramCrashed,
    SchedulerCrashed,
    StepFailed,
    TargetError,
)
from schedspec.known_issues import (
    KnownIssue,
    Symptom,
    bundled_known_issues,
    issues_of,
    read_known_issues,
)
from schedspec.targets.reference import ReferenceTarget
from tests.conformance.builders import capabilities, feature, scenario

ISSUE = """\
- id: ours-1
  title: Large pods stay pending
  component: kube-scheduler
  versions: [">=1.30"]
  link: https://example.com/1
  fails:
    - {scenario: A-1, step: is bound}
"""


@pytest.fixture
def run(project):
    def run(text, *arguments, issue=ISSUE):
        project.write("a.feature", feature(text))
        project.write("issues.yaml", issue)
        return project.pytest("--schedspec-known-issues=issues.yaml", "--schedspec-report=out", *arguments)

    return run


def test_a_known_issue_does_not_fail_the_run_unless_asked(project, run):
    failing = scenario("A", tags="@id:A-1", cpu=3)
    result = run(failing)
    result.stdout.fnmatch_lines(
        ["known issue ours-1 (A-1): Large pods stay pending", "*0 passed, 1 known issue*"]
    )
    assert (result.ret, project.outcomes()) == (0, {"A": "known-issue"})
    assert run(failing, "--schedspec-fail-on-known-issues").ret == 1


def test_one_that_fails_elsewhere_is_a_failure(project, run):
    assert run(scenario("A", tags="@id:A-1", then='pod "p" stays pending')).ret == 1
    assert project.outcomes() == {"A": "failed"}


KOORD_ISSUE = ISSUE.replace("kube-scheduler", "koord-scheduler").replace("1.30", "1")


@pytest.mark.parametrize(("needs", "outcome"), [("", "failed"), ("@needs:koordinator", "known-issue")])
def test_one_of_a_second_scheduler_excuses_only_what_that_scheduler_ran(project, run, needs, outcome):
    run(scenario("A", tags=f"@id:A-1 {needs}", cpu=3), issue=KOORD_ISSUE)
    assert project.outcomes() == {"A": outcome}


@pytest.mark.parametrize(("needs", "passed"), [("", []), ("@needs:koordinator", ["A-1"])])
def test_one_of_a_second_scheduler_is_expected_only_where_that_scheduler_ran(project, run, needs, passed):
    result = run(scenario("A", tags=f"@id:A-1 {needs}"), "--schedspec-strict", issue=KOORD_ISSUE)
    assert (result.ret, project.report()["knownIssues"][0].get("passed", [])) == (len(passed), passed)


def test_a_steady_one_that_passes_is_reported(project, run):
    passing = scenario("A", tags="@id:A-1")
    result = run(passing)
    result.stdout.fnmatch_lines(["known issue ours-1 did not show: A-1 passed"])
    assert (result.ret, project.report()["knownIssues"][0]["passed"]) == (0, ["A-1"])
    assert run(passing, "--schedspec-strict").ret == 1
    assert run(passing, "--schedspec-strict", issue=ISSUE + "  intermittent: true\n").ret == 0


@pytest.mark.parametrize(
    ("version", "applies"),
    [
        ("1.36.1", True),
        ("v1.36.1-eks-5e0fdde", True),
        ("1.36.2", False),
        (None, False),
        ("v0.0.0-master", False),
    ],
)
def test_an_unknown_version_excuses_nothing(version, applies):
    issue = KnownIssue("x", "X", "kube-scheduler", ("<=1.36.1", "==1.38.*"), "link", (Symptom(crash="x"),))
    assert (issue in issues_of(capabilities(version=version), [issue])) == applies


@pytest.mark.parametrize(("program", "is_known"), [("kube-controller-manager", True), ("etcd", False)])
def test_a_known_crash_is_that_of_the_issues_own_component(program, is_known):
    issue = KnownIssue("x", "X", "kube-controller-manager", (">=1.34",), "link", (Symptom(crash="panic"),))
    assert issue.shows_as("A-1", None, ProgramCrashed(program, "panic: nil map")) == is_known


def test_the_slice_trackers_panic_is_known():
    log = """panic: runtime error: index out of range [1] with length 1 [recovered, repanicked]
    k8s.io/dynamic-resource-allocation/resourceslice/tracker.(*Tracker).syncSlice(0xc00063e900)"""
    crash = ProgramCrashed("kube-controller-manager", log)
    known = [issue.id for issue in bundled_known_issues() if issue.shows_as("A-1", None, crash)]
    assert known == ["kubernetes-growing-slice-controllers"]


def test_no_bundled_issue_excuses_the_reference():
    assert issues_of(capabilities("reference"), []) == []


@pytest.mark.parametrize(
    ("symptom", "only"),
    [({"step": "is bound"}, 0), ({"invariant": "node-overdrawn"}, 1), ({"crash": "index out of r.nge"}, 2)],
)
def test_each_symptom_matches_its_own_kind_of_error(symptom, only):
    errors = [
        StepFailed("index out of range", ""),
        InvariantBroken("node-overdrawn", "", ""),
        SchedulerCrashed("kube-scheduler", "panic: index out of range"),
        InvariantBroken("device-held-twice", "", ""),
        SchedulerCrashed("kube-scheduler", "panic: nil map"),
        TargetError("index out of range"),
    ]
    symptom = Symptom(scenario="A-1", **symptom)
    assert [error for error in errors if symptom.shows_as("A-1[x]", "Then p is bound", error)] == [
        errors[only]
    ]
    assert not symptom.shows_as("A-10", "Then p is bound", errors[only])


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("step:", "stop:", ":7: Object contains unknown field `stop`"),
        (", step: is bound", "", ":7: say where it fails"),
        ("scenario: A-1, ", "", ":7: `scenario` is missing"),
        ("step: is bound", "crash: (", ":7: `crash` is not a regular expression"),
        ('">=1.30"', '"1.30"', ":1: Invalid specifier"),
        ('[">=1.30"]', "1.30", ":4: Expected `array`"),
        ("title: Large", "title: a: Large", ":2: "),
        ("  link:", "  title: Again\n  link:", ":5: .*title"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, old, new, complaint):
    (tmp_path / "i.yaml").write_text(ISSUE.replace(old, new))
    with pytest.raises(InputError, match=f"i.yaml{complaint}"):
        read_known_issues([tmp_path / "i.yaml"])


def test_a_file_from_windows_reads_the_same(tmp_path):
    (tmp_path / "a").write_text(ISSUE)
    (tmp_path / "b").write_text(ISSUE, encoding="utf-8-sig", newline="\r\n")
    first, second = read_known_issues([tmp_path / "a", tmp_path / "b"])
    assert first == second


@pytest.mark.parametrize(("gate", "outcome"), [("true", "known-issue"), ("false", "failed")])
def test_an_issue_of_a_gate_needs_it_on(project, run, gate, outcome):
    issue = ISSUE + "  gates: [DRAConsumableCapacity]\n"
    run(
        scenario("A", tags="@id:A-1", cpu=3),
        f"--schedspec-feature-gates=DRAConsumableCapacity={gate}",
        issue=issue,
    )
    assert project.outcomes() == {"A": outcome}


CRASHING = """
import dataclasses, pytest
from schedspec.errors import SchedulerCrashed
from schedspec.steps import then

@pytest.fixture(autouse=True)
def stand_in(request, monkeypatch):
    target = request.config.pluginmanager.get_plugin("schedspec-run").coordinator.target
    changes = dict(owned={owned}, components={{"kube-scheduler": {version!r}}})
    target.capabilities = dataclasses.replace(target.capabilities, **changes)
    lock = target.lock
    monkeypatch.setattr(target, "lock", lambda exclusive: print("TURN", exclusive) or lock(exclusive=exclusive))

@then("it crashes")
def crash(context):
    raise SchedulerCrashed("kube-scheduler", "panic: nil map")
"""


@pytest.mark.parametrize(
    ("owned", "version", "outcome", "alone"),
    [
        (True, "1.36.1", "known-issue", True),
        (True, None, "error", True),
        (False, "1.36.1", "unsupported", False),
        (False, None, "unsupported", False),
        (False, "1.29.0", "error", False),
    ],
)
def test_a_known_crash_runs_alone_and_never_on_a_users_cluster(project, run, owned, version, outcome, alone):
    project.write("conftest.py", CRASHING.format(owned=owned, version=version))
    issue = ISSUE.replace("step: is bound", "crash: nil map")
    result = run(scenario("A", tags="@id:A-1", then="it crashes"), "-s", issue=issue)
    assert (project.outcomes(), "TURN True" in result.stdout.str()) == ({"A": outcome}, alone)


def test_the_wait_for_the_cluster_is_not_a_scenarios_time(project, monkeypatch):
    clock = SimpleNamespace(now=1e9, perf_counter=lambda: 0)
    clock.time = lambda: clock.now
    lock = ReferenceTarget.lock

    def slow_lock(target, **how):
        clock.now += 100
        return lock(target, **how)

    monkeypatch.setattr(execution, "time", clock)
    monkeypatch.setattr(ReferenceTarget, "lock", slow_lock)
    project.write("a.feature", feature(scenario("A")))
    project.pytest("--schedspec-report=out")
    assert (clock.now > 1e9, project.report()["scenarios"][0]["seconds"]) == (True, 0)
