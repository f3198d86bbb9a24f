import subprocess
import sys

import pytest

from schedspec.cli import COMMANDS, main
from schedspec.conformance.profiles.suite import bundled_scenarios
from tests.conformance.builders import feature, scenario

START = "import sys; from schedspec.cli import main; status = main(); "


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, capsys):
    assert main([name, "--help"]) == 0
    assert f"Usage: schedspec {name}" in capsys.readouterr().out


def test_help_imports_no_command():
    check = "sys.exit(any(name.startswith(('typer', 'schedspec.cli.')) for name in sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", START + check, "--help"], capture_output=True).returncode == 0
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rnu"], "Did you mean 'run'?"),
        (["run", "--moon"], "No such option"),
        (["run", "--target", "moon"], "there is no target 'moon'"),
        (["run", "absent"], "absent: there is no such file or folder"),
        (["simulate", "a.yaml", "--scheduler", "mine"], "--scheduler needs --target local or kind"),
        (["up", "--kind-image", "mine"], "--kind-image needs --target kind"),
        (["up", "--kube-bin", __file__], "this is no folder"),
        (["compare", "one"], "two reports"),
        (["steps", "moon"], "no step mentions 'moon'"),
    ],
)
def test_bad_usage_exits_with_2(arguments, message, capsys):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err


def test_a_release_without_a_target_does_not_pass_on_the_model(project):
    project.write("a.feature", feature(scenario("A")))
    result = project.schedspec("run", "a.feature", "--kube-version", "1.36.1")
    result.stderr.fnmatch_lines(["*--kube-version needs --target local or kind, but the target is reference"])
    assert result.ret == pytest.ExitCode.USAGE_ERROR


def test_what_is_typed_beats_a_variable_and_unused_variables_are_harmless(project, monkeypatch):
    monkeypatch.setenv("SCHEDSPEC_TARGET", "existing")
    monkeypatch.setenv("SCHEDSPEC_KUBE_VERSION", "1.36.1")
    project.write("a.feature", feature(scenario("A")))
    result = project.schedspec("run", "a.feature", "--target", "reference")
    result.stdout.fnmatch_lines(["schedspec on the reference model: 1 passed*"])


def test_a_reader_that_leaves_causes_no_noise():
    command = [sys.executable, "-c", START + "sys.exit(status)", "steps"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_steps_lists_ones_own_too(project, capsys):
    project.write(
        "mine.py", "from schedspec.steps import then\n@then('all is bound')\ndef _(context): 'Mine.'"
    )
    assert main(["steps", "bound", "--steps", "mine.py"]) == 0
    listing = capsys.readouterr().out
    assert "Mine:\n  Then all is bound\n      Mine." in listing
    assert 'Then pod "{name}" is bound' in listing
    assert "is preempted" not in listing


def test_the_bundled_suite_ignores_the_working_folder_and_leaves_it_alone(project):
    project.write("conftest.py", "raise SystemExit(9)")
    project.write("pytest.ini", "[pytest]\naddopts = --moon\n")
    chosen = next(each for each in bundled_scenarios() if not each.example)
    result = project.schedspec("run", "-v", "-m", f"id:{chosen.id}")
    result.stdout.fnmatch_lines([f"{chosen.file}::{chosen.id} PASSED*"])
    assert result.ret == 0
    assert {file.name for file in project.path.iterdir()} == {"conftest.py", "pytest.ini", "stdout", "stderr"}


def test_a_folder_runs_its_features_only(project):
    project.write("specs/a.feature", feature(scenario("Fits"), scenario("Too big", cpu=3)))
    project.write("specs/theirs.feature", "Feature: Theirs")
    project.write("specs/test_theirs.py", "raise SystemExit(9)")
    project.write("specs/conftest.py", "def pytest_xdist_auto_num_workers(config): return 1")
    project.write("pytest.ini", "[pytest]\naddopts = --moon\nrequired_plugins = allure-pytest\n")
    result = project.schedspec("run", "specs", "-n", "auto")
    result.stdout.fnmatch_lines(["left alone*: 1 feature file", "*: 1 passed, 1 failed, 0 could not run"])
    assert result.ret == 1


def test_the_neighbours_of_a_named_file_are_not_counted_as_left_alone(project):
    project.write("specs/a.feature", feature(scenario("Fits")))
    project.write("specs/theirs.feature", "Feature: Theirs")
    result = project.pytest("specs/a.feature")
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("left alone*")


def test_a_profile_that_the_target_cannot_run_fails_the_run(project):
    gates = "--feature-gates=DRAAdminAccess=false,DRAPrioritizedList=false,DynamicResourceAllocation=false"
    result = project.schedspec("run", "--profile", "dra", gates, "--report", "out")
    result.stdout.fnmatch_lines(["the target cannot run * core scenarios of profile dra"])
    assert result.ret == 2
    assert {each["profile"] for each in project.report()["scenarios"]} == {"dra"}
