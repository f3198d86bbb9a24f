"""Runs cases, and sorts each difference: known, like an earlier one, not repeated, or a new finding."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from schedspec.cluster.capabilities import Capabilities
from schedspec.errors import ApiError, InputError, Unsupported
from schedspec.fuzz.answers import state_of
from schedspec.fuzz.case_result import CaseResult
from schedspec.fuzz.cases import Case
from schedspec.fuzz.runner import BatchCrashed, CaseRunner
from schedspec.fuzz.shrinking import shrink
from schedspec.fuzz.triage import Signature, bundled_signatures, factors_of
from schedspec.fuzz.writing import finding_text
from schedspec.known_issues import KnownIssue
from schedspec.kube.releases.gates import known_gates
from schedspec.targets.reference import ReferenceTarget

REPLAYS = 3


@dataclass
class Tally:
    cases: int = 0
    placed: int = 0
    refused: int = 0
    """With `placed`: the decisions on which the reference agreed."""
    known: Counter[str] = field(default_factory=Counter)
    findings: Counter[str] = field(default_factory=Counter)
    """By file, how many cases showed it."""
    not_repeated: int = 0
    unplayable: int = 0
    undecided: int = 0
    crashes: int = 0
    """Those that are no known issue, and that no single case brings about."""


def scheduler_title(capabilities: Capabilities, needs: Sequence[str]) -> str:
    if not capabilities.is_real:
        return "the reference, which says nothing about any cluster"
    component = capabilities.scheduler_for(needs).component
    return f"{component} {capabilities.components.get(component) or 'of unknown version'}"


class Campaign:
    def __init__(
        self, runner: CaseRunner, issues: Sequence[KnownIssue], folder: Path, say: Callable[[str], None]
    ) -> None:
        self.tally = Tally()
        self._runner, self._issues, self._folder, self._say = runner, issues, folder, say
        self._signatures = bundled_signatures()
        self._found: list[Signature] = []
        self._reference = ReferenceTarget(known_gates(runner.target.capabilities.gates))

    def run(self, cases: Sequence[Case]) -> list[CaseResult]:
        results = self._run(cases)
        for result in results:
            self.tally.cases += not result.invalid
            self.tally.undecided += result.undecided
            placed = [*(bool(answer.node) for _, answer in result.agreed), *result.arrivals]
            self.tally.placed += placed.count(True)
            self.tally.refused += placed.count(False)
            if result.invalid:
                self.tally.unplayable += 1
                self._say(f"{result.case.name} could not be played: {result.invalid}")
            elif result.difference and not self._is_recognised(result):
                self._investigate(result)
        return results

    def _run(self, cases: Sequence[Case]) -> list[CaseResult]:
        return self._runner.run(cases, self._note_crash)

    def _note_crash(self, crash: BatchCrashed) -> None:
        if issue := self._issue_behind(str(crash)):
            self.tally.known[issue] += 1
        else:
            self.tally.crashes += 1
            file = _save(self._folder / f"crash-{self.tally.crashes}.log", f"{crash}\n")
            self._say(f"{file}: {' '.join(str(crash).splitlines()[:2])}")

    def _issue_behind(self, log: str) -> str | None:
        patterns = ((issue.id, fail.crash) for issue in self._issues for fail in issue.fails)
        return next((issue for issue, pattern in patterns if pattern and re.search(pattern, log)), None)

    def _is_recognised(self, result: CaseResult) -> bool:
        assert result.difference
        if result.crashed and (issue := self._issue_behind(result.difference.seen)):
            self.tally.known[issue] += 1
            return True
        factors, known = factors_of(result), self._known_for(result.case)
        for signatures, counts in ((known, self.tally.known), (self._found, self.tally.findings)):
            for signature in signatures:
                if signature.matches(result.difference, factors):
                    counts[signature.issue] += 1
                    return True
        return False

    def _known_for(self, case: Case) -> list[Signature]:
        unused = self._runner.target.capabilities.components_unused_by(case.needs)
        issues = {issue.id for issue in self._issues if issue.component not in unused}
        return [each for each in self._signatures if each.issue in issues]

    def _investigate(self, result: CaseResult) -> None:
        assert result.difference
        symptom = result.difference.symptom
        trial = partial(self._trial, symptom)
        repeated = next(filter(None, trial([result.case] * REPLAYS)), None)
        if repeated is None:
            self.tally.not_repeated += 1
            file = self._write(result, self._folder / "not-repeated")
            self._say(f"{file}: did not come again in {REPLAYS} replays")
            return
        self._say(f"{result.case.name}: {symptom}; shrinking")
        smallest = shrink(repeated, trial)
        if not self._is_recognised(smallest):
            self._report(smallest, symptom)

    def _trial(self, symptom: str, cases: Sequence[Case]) -> list[CaseResult | None]:
        """Shrinking makes many invalid cases. The reference filters those out, since it is much faster."""
        with CaseRunner(self._reference) as reference:
            valid = [case for case in cases if not reference.run_batch([case])[0].invalid]
        # A crash ends its whole batch, so nothing is gained by running these together.
        batches = [[case] for case in valid] if symptom == "crash" else [valid]
        showing = [
            each
            for batch in batches
            for each in self._run(batch)
            if each.difference and each.difference.symptom == symptom
        ]
        return [next((each for each in showing if each.case is case), None) for case in cases]

    def _write(self, result: CaseResult, folder: Path) -> Path:
        assert result.difference
        file = folder / f"{result.case.name}-{result.difference.symptom}.feature"
        scheduler = scheduler_title(self._runner.target.capabilities, result.case.needs)
        return _save(file, finding_text(result, scheduler))

    def _report(self, result: CaseResult, symptom: str) -> None:
        file = self._write(result, self._folder)
        self._found.append(Signature(str(file), frozenset({symptom}), factors_of(result)))
        self.tally.findings[str(file)] += 1
        try:
            there = "passed this time" if self._runner.passes(result) else "fails"
            verdicts = f"it {there} on this scheduler, and {self._on_reference(result)} on the reference"
        except (InputError, ApiError, Unsupported) as error:
            verdicts = f"it took another course when run again ({error})"
        objects = len(state_of(result.objects))
        self._say(f"found {file}: {objects} objects; {verdicts}")

    def _on_reference(self, result: CaseResult) -> str:
        with CaseRunner(self._reference) as reference:
            try:
                return "passes" if reference.passes(result) else "fails"
            except Unsupported:
                return "is unsupported"


def _save(file: Path, text: str) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    return file
