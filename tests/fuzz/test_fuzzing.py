from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest

from schedspec.cli import main
from schedspec.fuzz import campaign as campaigns
from schedspec.fuzz.campaign import Campaign
from schedspec.fuzz.case_result import CaseResult
from schedspec.fuzz.checks.judging import ModelDifference
from schedspec.fuzz.families import FAMILIES, generate
from schedspec.fuzz.families.family import Family
from schedspec.fuzz.runner import BatchCrashed, CaseRunner
from schedspec.fuzz.triage import Signature, bundled_signatures
from schedspec.gherkin.scenarios import digest_of
from schedspec.known_issues import KnownIssue, Symptom, bundled_known_issues
from schedspec.targets.reference import ReferenceTarget

CAPABILITIES = ReferenceTarget().capabilities
LOCAL = SimpleNamespace(capabilities=replace(CAPABILITIES, target="local"))


class BlindToTaints(ReferenceTarget):
    """Says that it has device taints, and ignores them."""

    @contextmanager
    def lock(self, *, exclusive):
        with super().lock(exclusive=exclusive):
            self.cluster.restart({"DRADeviceTaints": False})
            yield


def cases(family, count, capabilities=CAPABILITIES):
    return [generate(family, 1, number, capabilities) for number in range(count)]


def tainted_cases(count):
    def is_tainted(case):
        return any(row.get("taints", "").endswith("NoSchedule") for move in case.moves for row in move.rows)

    return list(filter(is_tainted, cases("dra", 200)))[:count]


def fuzz(target, chosen, folder, issues=()):
    said = []
    with CaseRunner(target) as runner:
        campaign = Campaign(runner, issues, folder, said.append)
        campaign.run(chosen)
    return campaign.tally, said


@pytest.mark.parametrize("family", FAMILIES)
def test_a_case_follows_from_its_seed_and_number(family):
    assert cases(family, 20) == cases(family, 20)
    assert len({str(case.moves) for case in cases(family, 20)}) == 20


@pytest.mark.parametrize(("family", "digest"), [("dra", "8230ee3f44b5"), ("koordinator", "1af40f393aa6")])
def test_a_case_stays_the_same_between_releases(family, digest):
    steps = [tuple(move.step) for case in cases(family, 50) for move in case.moves]
    assert digest_of(steps)[:12] == digest


def test_a_subclass_adds_a_family(capsys, request):
    request.addfinalizer(lambda: FAMILIES.pop("plain"))

    class Plain(Family, name="plain"):
        FEATURES = {}  # noqa: RUF012

        def write(self):
            self.change('a node "n" with 2 cpu')
            for _ in range(2):
                self.ask([], ["2 cpu"])

    assert main(["fuzz", "--target", "reference", "--family", "plain", "--cases", "3"]) == 0
    assert "3 placements agreed\n      3 refusals agreed" in capsys.readouterr().out


def test_cases_use_only_what_the_target_has():
    def columns(capabilities):
        moves = (move for case in cases("dra", 100, capabilities) for move in case.moves)
        return {column for move in moves for row in move.rows for column in row}

    gated = {"consumes", "shareable", "taints", "admin"}
    assert gated <= columns(CAPABILITIES)
    assert not gated & columns(replace(CAPABILITIES, gates={"DynamicResourceAllocation": True}))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_reference_keeps_the_invariants_and_agrees_with_a_fresh_copy_of_itself(family, tmp_path):
    tally, said = fuzz(ReferenceTarget(), cases(family, 30), tmp_path)
    assert said == []
    assert tally.cases == 30
    assert min(tally.placed, tally.refused) > 10


def test_an_unknown_verdict_ends_its_case_and_not_the_campaign(tmp_path):
    chosen = [generate("volumes", 1, number, CAPABILITIES) for number in (36, 69, 0)]
    tally, said = fuzz(ReferenceTarget(), chosen, tmp_path)
    assert (tally.cases, tally.undecided, said) == (3, 2, [])


def test_a_difference_is_replayed_and_reported_where_the_reference_alone_cannot_decide(tmp_path):
    case, said = generate("volumes", 1, 36, CAPABILITIES), []
    steps = [move.step for move in case.moves]

    class Differs(CaseRunner):
        def run_batch(self, batch):
            wrong = ModelDifference("wrongly-placed", "it was placed", None)
            return [CaseResult(each, steps, difference=wrong if each is case else None) for each in batch]

        def passes(self, result):
            return False

    Campaign(Differs(LOCAL), [], tmp_path, said.append).run([case])
    assert said[-1].endswith("it fails on this scheduler, and is unsupported on the reference")


def test_a_planted_fault_becomes_a_small_feature_that_only_the_faulty_scheduler_fails(tmp_path):
    tally, said = fuzz(BlindToTaints(), tainted_cases(2), tmp_path)
    file = next(iter(tally.findings))
    assert f"found {file}: 5 objects; it fails on this scheduler, and passes on the reference" in said
    assert main(["run", file]) == 0


def test_a_known_issue_is_counted_and_not_reported(tmp_path, monkeypatch):
    symptoms = frozenset({"wrongly-placed", "other-devices", "wrong-node"})
    signature = Signature("blind", symptoms, frozenset({"taints"}))
    monkeypatch.setattr(campaigns, "bundled_signatures", lambda: [signature])
    issue = KnownIssue("blind", "Blind", "kube-scheduler", (">=1",), "link", (Symptom("X-1", "step"),))
    tally, said = fuzz(BlindToTaints(), tainted_cases(2), tmp_path, [issue])
    assert tally.known["blind"] > 0
    assert (said, list(tmp_path.iterdir())) == ([], [])


def test_a_known_issue_of_another_scheduler_hides_nothing(tmp_path, monkeypatch):
    symptoms = frozenset({"wrongly-placed", "other-devices", "wrong-node"})
    monkeypatch.setattr(campaigns, "bundled_signatures", lambda: [Signature("blind", symptoms)])
    issue = KnownIssue("blind", "Blind", "koord-scheduler", (">=1",), "link", (Symptom("X-1", "step"),))
    tally, _ = fuzz(BlindToTaints(), tainted_cases(2), tmp_path, [issue])
    assert tally.findings
    assert not tally.known


def test_each_signature_names_a_known_issue():
    assert {each.issue for each in bundled_signatures()} <= {issue.id for issue in bundled_known_issues()}


@pytest.mark.parametrize(("suspects", "unexplained"), [(1, 2), (4, 0)])
def test_a_crash_is_traced_to_its_case(suspects, unexplained):
    panic = ModelDifference("crash", "panic", None)
    chosen, crashes = cases("dra", 8), []

    class Fragile(CaseRunner):
        def run_batch(self, batch):
            if chosen[5] in batch:
                raise BatchCrashed(
                    {
                        index: CaseResult(batch[index], difference=panic)
                        for index in range(len(batch))[::-1][:suspects]
                    }
                )
            return list(map(CaseResult, batch))

    results = Fragile(LOCAL).run(chosen, crashes.append)
    assert [played.case for played in results] == chosen
    assert [played.case for played in results if played.difference] == [chosen[5]]
    assert len(crashes) == unexplained  # Cases 7 and 6 are suspected first, and cleared.


def test_a_crash_that_no_case_brings_about_takes_one_line_and_leaves_its_log(tmp_path):
    log, said = "kube-scheduler ended:\npanic: nil map\ngoroutine 1", []

    class CrashesOnce(CaseRunner):
        def run_batch(self, batch):
            if len(batch) > 1:
                raise BatchCrashed({0: CaseResult(batch[0], difference=ModelDifference("crash", log, None))})
            return list(map(CaseResult, batch))

    Campaign(CrashesOnce(LOCAL), [], tmp_path, said.append).run(cases("dra", 2))
    assert said == [f"{tmp_path / 'crash-1.log'}: kube-scheduler ended: panic: nil map"]
    assert (tmp_path / "crash-1.log").read_text() == f"{log}\n"


def test_the_command_names_only_the_schedulers_that_it_played_on(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(
        campaigns, "scheduler_title", lambda _, needs: "koord" if "koordinator" in needs else "kube"
    )
    assert main(["fuzz", "--target", "reference", "--cases", "2", "--out", str(tmp_path)]) == 0
    assert capsys.readouterr().out.endswith("Seed 0: 2 cases, 0 known differences, 0 findings, on kube\n")


def test_the_command_sums_up_and_says_what_it_ran_on(tmp_path, capsys):
    assert main(["fuzz", "--target", "reference", "--cases", "30", "--out", str(tmp_path / "out")]) == 0
    last = capsys.readouterr().out.splitlines()[-1]
    assert last.startswith("Seed 0: 30 cases, 0 known differences, 0 findings, on the reference")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--target", "existing"], "runs only on local, kind or the reference"),
        (["--family", "gpu"], "there is no family 'gpu'"),
        (["--record", "no/such/folder/file"], "its folder does not exist"),
    ],
)
def test_the_command_refuses(arguments, words, capsys):
    assert main(["fuzz", *arguments]) == 2
    assert words in capsys.readouterr().err


def test_cases_play_side_by_side_on_a_real_scheduler(local_target):
    with CaseRunner(local_target) as runner:
        # Some releases crash on some of these.
        results = runner.run(cases("dra", 10, local_target.capabilities), lambda crash: None)
    assert not any(played.invalid for played in results)
    assert {bool(answer.node) for played in results for _, answer in played.agreed} == {True, False}
