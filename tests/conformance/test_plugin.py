import json
import re

import pytest

import schedspec
from tests.conformance.builders import feature, scenario

OWN_STEP = """
from schedspec.steps import then

@then("there are {count:int} pods")
def _(context, count):
    assert len(context.sandbox.objects("Pod")) == count, "too few"
"""

THEIR_BDD = """
from pytest_bdd import parsers, scenarios, step
scenarios("theirs.feature")

@step(parsers.re(".*"))
def _(): pass
"""


def test_a_bare_feature_file_runs(project):
    project.write("a.feature", feature(scenario("Fits", tags="@id:A-1"), scenario("Fits too")))
    result = project.pytest("-v", "--strict-markers", "-W", "error")
    result.stdout.fnmatch_lines(["a.feature::A-1 PASSED*", "a.feature::Fits too PASSED*"])
    assert result.outlines[-1] == "schedspec on the reference model: 2 passed, 0 could not run"
    assert result.ret == 0


@pytest.mark.parametrize(
    ("arguments", "chosen"),
    [
        (["a.feature::A-1"], ["Small"]),
        (["a.feature::A-2[2]"], ["Of 2"]),
        (["a.feature::A-2"], ["Of 1", "Of 2"]),
        (["-k", "small"], ["Small"]),
        (["-k", "A-2"], ["Of 1", "Of 2"]),
        (["-m", "slow"], ["Of 2"]),
        (["-m", "needs:dra"], ["Small"]),
    ],
)
def test_selection(project, arguments, chosen):
    rows = "    Examples:\n      | n |\n      | 1 |\n    @slow\n    Examples:\n      | n |\n      | 2 |\n"
    outline = scenario("Of <n>", tags="@id:A-2", cpu="<n>") + rows
    project.write("a.feature", feature(scenario("Small", tags="@id:A-1 @needs:dra"), outline))
    assert project.pytest("--schedspec-report=out", *arguments).ret == 0
    assert project.outcomes() == dict.fromkeys(chosen, "passed")


def test_an_untagged_file_is_ours_if_named_or_in_a_named_folder(project):
    project.write("specs/a.feature", feature(scenario("Fits"), tags="# not @schedspec"))
    assert project.pytest().ret == pytest.ExitCode.NO_TESTS_COLLECTED
    project.pytest("specs/a.feature").assert_outcomes(passed=1)
    project.pytest("-o", "schedspec_features=specs").assert_outcomes(passed=1)


def test_a_foreign_project_loads_next_to_nothing(project):
    project.write("theirs.feature", feature(scenario("Theirs"), tags=""))
    project.write("test_theirs.py", THEIR_BDD)
    project.write(
        "test_modules.py",
        "import sys\ndef test(): assert not {'schedspec.steps', 'schedspec.conformance.running'} & set(sys.modules)",
    )
    result = project.pytester.runpytest_subprocess()
    result.assert_outcomes(passed=2)
    assert "schedspec on" not in result.stdout.str()


def test_their_catch_all_steps_do_not_answer_ours_nor_ours_theirs(project):
    project.write("conftest.py", THEIR_BDD.replace('scenarios("theirs.feature")', ""))
    project.write("theirs.feature", 'Feature: F\n  Scenario: S\n    Then pod "absent" is bound\n')
    project.write("test_theirs.py", "from pytest_bdd import scenarios\nscenarios('theirs.feature')")
    project.write("ours.feature", feature(scenario("Too big", cpu=3)))
    result = project.pytest()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["FAILED ours.feature::Too big*"])


def test_pytest_bdds_reporters_see_the_steps(project):
    project.write("a.feature", feature(scenario("Fits")))
    project.pytest("--cucumberjson=c.json")
    (steps,) = [each["steps"] for each in json.loads((project.path / "c.json").read_text())[0]["elements"]]
    assert [(step["keyword"], step["result"]["status"]) for step in steps][-1] == ("Then", "passed")


@pytest.mark.parametrize("workers", ["0", "1"])
def test_one_bad_file_stops_everything_before_it_starts(project, workers):
    project.write("a.feature", feature(scenario("Fits", tags="@id:A-1")))
    project.write("b.feature", feature(scenario("Typo", tags="@id:A-1", then='pod "p" is bond')))
    result = project.pytest("-n", workers, "--schedspec-report=out")
    result.stdout.fnmatch_lines(
        [
            "*b.feature:7: undefined step*",
            "*the nearest is: pod*bound*",
            "*b.feature:4: a.feature:4 has @id:A-1*",
        ]
    )
    assert (result.ret, project.outcomes(), project.report()["complete"]) == (2, {"Fits": "skipped"}, False)


def test_a_failure_reads_as_gherkin_and_leaves_a_snapshot(project):
    project.write("a.feature", feature(scenario("Too big", cpu=3)))
    result = project.pytest()
    result.stdout.fnmatch_lines(
        ['a.feature:7: Then pod "p" is bound', "  expected: *", "  seen: *Insufficient cpu*"]
    )
    assert result.ret == 1
    assert ".py:" not in result.stdout.str()
    snapshot = re.search(r"schedspec.load\('(.*)'\)", result.stdout.str())[1]
    assert {obj["kind"] for obj in schedspec.load(snapshot).objects()} >= {"Node", "Pod"}
    assert "placement.py:" in project.pytest("--tb=long").stdout.str()


def test_the_last_line_counts_what_could_not_run(project):
    kubelet, later = scenario("Real", tags="@needs:kubelet"), scenario("Later", tags="@since:1.99")
    project.write("a.feature", feature(scenario("Fits"), kubelet, later, scenario("Off", tags="@skip")))
    result = project.pytest("--schedspec-report=out")
    assert result.outlines[-1] == "schedspec on the reference model: 1 passed, 3 could not run"
    assert list(project.outcomes().values()) == ["passed", "unsupported", "unsupported", "skipped"]
    assert result.ret == 0
    assert project.pytest("-k", "Real or Later or Off").ret == 2
    assert project.pytest("-k", "nothing").ret >= 2


@pytest.mark.parametrize(
    ("file", "arguments"),
    [
        ("conftest.py", []),
        ("mine.py", ["--schedspec-steps=mine.py"]),
        ("mine.py", ["-o", "schedspec_steps=mine"]),
    ],
)
def test_steps_of_ones_own(project, file, arguments):
    project.write(file, OWN_STEP)
    project.write("a.feature", feature(*(scenario(f"{n}", then=f"there are {n} pods") for n in (1, 2))))
    result = project.pytest(*arguments)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["a.feature:12: Then there are 2 pods", "*too few*"])


def test_a_conftests_steps_stay_in_its_folder(project):
    project.write("one/conftest.py", OWN_STEP)
    for folder in ("one", "two"):
        project.write(f"{folder}/a.feature", feature(scenario("A", then="there are 1 pods")))
    output = project.pytest().stdout.str()
    assert "two/a.feature:7: undefined step" in output
    assert "one/a.feature:7" not in output


def test_an_ambiguous_step_is_refused(project):
    project.write("conftest.py", OWN_STEP.replace("there are {count:int} pods", "pod {count:text} is bound"))
    project.write("a.feature", feature(scenario("A")))
    project.pytest().stdout.fnmatch_lines(["a.feature:7: ambiguous step*"])


def test_a_fault_in_a_step_or_a_fixture_is_an_error(project):
    fixture = (
        "import pytest\n@pytest.fixture(autouse=True)\ndef _f(request): assert request.node.name != 'B'\n"
    )
    project.write("conftest.py", OWN_STEP.replace("context.sandbox", "context.sandpit") + fixture)
    project.write("a.feature", feature(scenario("A", then="there are 1 pods"), scenario("B")))
    result = project.pytest("--schedspec-report=out")
    result.stdout.fnmatch_lines(["  AttributeError: *sandpit* (at *conftest.py:6)"])
    assert (result.ret, project.outcomes()) == (2, {"A": "error", "B": "error"})


def test_a_step_may_use_pytests_own_outcomes(project):
    step = "import pytest\nfrom schedspec.steps import then\n@then('{end:text} it')\n"
    project.write("conftest.py", step + "def _(context, end): getattr(pytest, end)('so')")
    expected = scenario("Expected", tags="@xfail", cpu=3)
    project.write(
        "a.feature", feature(*(scenario(end, then=f"{end} it") for end in ("fail", "skip")), expected)
    )
    assert project.pytest("--schedspec-report=out").ret == 1
    assert project.outcomes() == {"fail": "failed", "skip": "skipped", "Expected": "known-issue"}
    assert project.pytest("-x").ret == 1


def test_an_option_beats_a_variable_which_beats_the_ini_file(project, monkeypatch):
    project.write("a.feature", feature(scenario("A")))
    project.write("pytest.ini", "[pytest]\nschedspec_report = ini\n")

    def reports(*arguments):
        project.pytest(*arguments)
        return {file.parent.name for file in project.path.glob("*/report.json")}

    monkeypatch.setenv("SCHEDSPEC_REPORT", "variable")
    assert reports("--schedspec-report=option") == {"option"}
    assert reports() == {"option", "variable"}
    monkeypatch.delenv("SCHEDSPEC_REPORT")
    assert reports() == {"option", "variable", "ini"}


@pytest.mark.parametrize(
    ("setting", "message", "workers"),
    [
        ("target=moon", "there is no target 'moon'", "0"),
        ("report=a.feature/out", "Not a directory", "0"),
        ("steps=moon.py", "moon.py: there is no such file", "0"),
        ("profile=moon", "there is no profile 'moon'", "1"),
    ],
)
def test_a_bad_setting_is_named(project, setting, message, workers):
    project.write("a.feature", feature(scenario("A")))
    result = project.pytest("-o", f"schedspec_{setting}", "-n", workers)
    output = result.stdout.str() + result.stderr.str()
    assert result.ret >= 2
    assert message in output
    assert "run.py" not in output


def test_a_seed_gives_one_order(project):
    project.write("a.feature", feature(*(scenario(f"S{n}") for n in range(8))))

    def order(*arguments):
        return re.findall(r"::(S\d)", project.pytest("--co", "-q", *arguments).stdout.str())

    shuffled = order("--schedspec-shuffle=1")
    assert shuffled == order("--schedspec-shuffle=1") != order() == sorted(shuffled)


def test_allure_pytest_records_the_steps(project):
    project.write("a.feature", feature(scenario("Too big", cpu=3)))
    project.pytest("--alluredir=allure")
    (result,) = (json.loads(file.read_text()) for file in project.path.glob("allure/*-result.json"))
    assert [step["status"] for step in result["steps"]] == ["passed", "passed", "failed"]
    assert {"Timeline", "Objects"} <= {each["name"] for each in result["attachments"]}
