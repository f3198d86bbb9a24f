"""--together: scenarios that share one process and one canary."""

import threading

import pytest

from schedspec.conformance.pytest_plugin import run, together
from schedspec.conformance.pytest_plugin.execution import ScenarioRunner
from schedspec.errors import TargetError
from tests.conformance.builders import feature, scenario

STEPS = """
import os, signal, threading
from schedspec.steps import then

meeting = threading.Barrier(3, timeout=20)

@then("the others are here")
def meet(context):
    meeting.wait()

@then("nothing ever happens")
def wait_in_vain(context):
    meeting.wait()
    context.sandbox.until(lambda: False, 600)

@then("the others are here and this fails")
def meet_and_fail(context):
    meeting.wait()
    assert False

crashed = threading.Event()

@then("the first attempt waits for ever")
def wait_once(context):
    if not crashed.is_set():
        wait_in_vain(context)

@then("the scheduler is killed while the others wait")
def kill_once(context):
    if not crashed.is_set():
        meeting.wait()
        crashed.set()
        os.kill(context.target.workdir.ask("describe", "kube-scheduler")["pid"], signal.SIGKILL)
        context.sandbox.until(lambda: False, 600)

def pytest_bdd_after_step(scenario, step):
    print(scenario.name, step.keyword, "passed", file=open("told", "a"))

def pytest_bdd_step_error(scenario, step):
    print(scenario.name, step.keyword, "failed", file=open("told", "a"))
"""
MEETS, WAITS = "the others are here", "nothing ever happens"


@pytest.fixture
def project(project):
    project.write("conftest.py", STEPS)
    return project


def test_scenarios_overlap_and_each_keeps_its_own_outcome(project, on_local):
    project.write(
        "a.feature",
        feature(
            scenario("Alone", tags="@exclusive"),
            *(scenario(name, then=MEETS) for name in "ABC"),
            scenario("Wrong", then='pod "p" stays pending'),
            scenario("Skipped", tags="@skip", then=WAITS),
            scenario("Needy", tags="@needs:kubelet"),
        ),
    )
    assert on_local("--schedspec-together=4").ret == 1
    assert project.outcomes() == dict.fromkeys(("Alone", *"ABC"), "passed") | {
        "Wrong": "failed",
        "Skipped": "skipped",
        "Needy": "unsupported",
    }
    told = (project.path / "told").read_text().splitlines()
    assert [line for line in told if line.startswith(("Wrong", "Needy"))] == [
        "Wrong Given passed",
        "Wrong When passed",
        "Wrong Then failed",
    ]


def test_a_run_that_stops_gives_up_the_scenarios_under_way(project, on_local):
    first = scenario("First", then=f"{MEETS} and this fails")
    project.write("a.feature", feature(first, *(scenario(name, then=WAITS) for name in "AB")))
    result = on_local("--schedspec-together=3", "-x")
    assert project.outcomes() == {"First": "failed", "A": "skipped", "B": "skipped"}
    result.stdout.no_fnmatch_line("*cleaning up failed*")


def test_a_crash_is_a_finding_and_the_scenarios_under_way_run_again_alone(project, on_local):
    killer = scenario("Killer", then="the scheduler is killed while the others wait")
    waiting = (scenario(name, then="the first attempt waits for ever") for name in "AB")
    project.write("a.feature", feature(killer, *waiting, *map(scenario, "CDEF")))
    result = on_local("--schedspec-together=3")
    result.stdout.fnmatch_lines(["kube-scheduler crashed (*signal 9*), and * had to run again alone"])
    assert result.ret == 1
    results = project.report()["scenarios"]
    assert [each["interruptedBy"]["program"] for each in results[:3]] == ["kube-scheduler"] * 3
    assert [each["outcome"] for each in results] == ["passed"] * 7


@pytest.mark.parametrize(
    ("conftest", "then", "arguments", "overlaps"),
    [
        ("", None, [], True),
        (STEPS.partition("def pytest_bdd")[0], None, [], True),
        ("", None, ["--schedspec-together=1"], False),
        ("def pytest_bdd_after_step(): ...", None, [], False),
        ("import pytest\n@pytest.fixture(autouse=True)\ndef database(): ...", None, [], False),
        (
            "from schedspec.steps import then\n@then('it is fine')\ndef fine(context): ...",
            "it is fine",
            [],
            False,
        ),
    ],
    ids=["plain", "unused steps", "asked not to", "hook", "fixture", "own step"],
)
def test_by_default_scenarios_overlap_unless_the_users_code_runs(
    project, on_local, conftest, then, arguments, overlaps
):
    counting = """
import threading
def pytest_runtest_teardown():
    print(*(each.name for each in threading.enumerate()), file=open("threads", "a"))
"""
    project.write("conftest.py", conftest + counting)
    project.write("a.feature", feature(scenario("A", **{"then": then} if then else {})))
    on_local(*arguments).assert_outcomes(passed=1)
    assert ("schedspec-scenario" in (project.path / "threads").read_text()) == overlaps


@pytest.mark.parametrize("starts", [True, False])
def test_exclusive_scenarios_get_a_second_cluster_if_one_starts(project, on_local, monkeypatch, starts):
    clusters, has_run_apart, play = {}, threading.Event(), ScenarioRunner.run

    def note(self, scenario, *arguments):
        clusters[scenario.name] = self.target.run
        if len(set(clusters.values())) > 1:
            has_run_apart.set()
        # Or the first cluster could finish them all before the second has started.
        assert not starts or has_run_apart.wait(120)
        return play(self, scenario, *arguments)

    def refuse(*_, **__):
        raise TargetError("no memory")

    monkeypatch.setattr(ScenarioRunner, "run", note)
    monkeypatch.setattr(together, "_WORTH_A_CLUSTER", 2)
    if not starts:
        monkeypatch.setattr(run, "open_target", refuse)
    project.write("conftest.py", "")
    project.write(
        "a.feature", feature(scenario("Shared"), *(scenario(name, tags="@exclusive") for name in "AB"))
    )
    on_local().assert_outcomes(passed=3)
    assert len(set(clusters.values())) == 1 + starts


def test_the_reference_plays_them_in_turn(project):
    project.write("a.feature", feature(*map(scenario, "AB")))
    project.pytest("--schedspec-together=8").assert_outcomes(passed=2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--schedspec-together=0"], "a number from 1 to 64, not '0'"),
        (["--schedspec-together=many"], "a number from 1 to 64, not 'many'"),
        (["--schedspec-together=2", "-n", "1"], "either --together or -n"),
        (["--schedspec-together=2", "-p", "around"], "fixtures cannot surround"),
    ],
)
def test_what_cannot_be_run_together_is_refused(project, on_local, arguments, words):
    project.write("around.py", "import pytest\n@pytest.fixture(autouse=True)\ndef database(): ...\n")
    project.pytester.syspathinsert()
    project.write("a.feature", feature(scenario("A")))
    result = on_local(*arguments)
    assert result.ret >= 2
    assert words in result.stdout.str() + result.stderr.str()
