"""Runs one scenario in a sandbox, and records the outcome."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

from schedspec.conformance.pytest_plugin.recording.timeline import timeline
from schedspec.conformance.reporting.privacy import edited, public_error
from schedspec.conformance.reporting.records import Record
from schedspec.conformance.reporting.schema import Crash, Failure
from schedspec.errors import (
    DriverCrashed,
    InvariantBroken,
    ProgramCrashed,
    SchedspecError,
    SchedulerCrashed,
    StepFailed,
    TargetError,
    Unsupported,
)
from schedspec.gherkin.running import Listener, run
from schedspec.gherkin.scenarios import Line, Scenario
from schedspec.known_issues import KnownIssue
from schedspec.kube.files.yaml_text import format_yaml
from schedspec.kube.withholding import WithheldValues
from schedspec.steps import Context, Registry, Step, bundled_registry
from schedspec.targets.interface import Target
from schedspec.targets.sessions.session import Session

Reporter = Callable[[], AbstractContextManager[Listener]]
"""Entered around each attempt at a scenario. Its listener tells pytest-bdd and Allure of each step."""

LIVENESS_CHECK = (
    Step("given", 'a node "probe" with 1 cpu'),
    Step("when", 'pod "probe" asks for 1 cpu'),
    Step("then", 'pod "probe" is bound'),
)


class ScenarioRunner:
    def __init__(self, target: Target, session: Session, issues: Sequence[KnownIssue]) -> None:
        """`issues` are those that the target may have."""
        self.target, self.session, self.issues = target, session, issues
        self._dead: dict[str, str] = {}
        """Why each scheduler has been given up on."""

    def run(
        self, scenario: Scenario, record: Record, registry: Registry, folder: Path, reporter: Reporter
    ) -> Exception | None:
        """Fills in `record`, and returns the error that ended the scenario."""
        result = record.result
        capabilities = self.target.capabilities
        record.unused_components = capabilities.components_unused_by(scenario.needs)
        crash = next(
            (issue for issue in _concerning(record, self.issues) if issue.crashes_in(result.id)), None
        )
        result.reason = scenario.unsupported_on(capabilities)
        if crash and not capabilities.owned and not result.reason:
            result.reason = f"could crash a scheduler that the run did not start ({crash.id})"
        if result.reason:
            result.outcome = "unsupported"
            return None
        attempt = _Attempt(scenario, record)
        record.started = time.time()
        scheduler = capabilities.scheduler_for(scenario.needs).name
        if scheduler in self._dead:
            attempt.fail(TargetError(f"not tried, since {scheduler} is not working: {self._dead[scheduler]}"))
        else:
            self._try(attempt, registry, folder, reporter, alone=crash is not None)
            if self._was_interrupted(attempt):
                attempt = _Attempt(scenario, record)
                self._try(attempt, registry, folder, reporter, alone=True)
            self._diagnose(attempt, scheduler)
        self._judge(attempt)
        return attempt.error

    def _try(
        self, attempt: "_Attempt", registry: Registry, folder: Path, reporter: Reporter, *, alone: bool
    ) -> None:
        """`alone` keeps other scenarios off the cluster, for one that is known to crash the scheduler."""
        scenario = attempt.scenario
        try:
            with self.session.sandbox(
                exclusive=scenario.exclusive, needs=scenario.needs, alone=alone
            ) as sandbox:
                attempt.record.started = time.time()  # The wait for the cluster lock is not the scenario's.
                context = Context(sandbox, self.target, folder, registry)
                context.words_of = scenario.words_of
                try:
                    with reporter() as listener:
                        attempt.run(context, listener)
                    self.target.check()
                except Exception as error:
                    attempt.fail(self._root_cause(error), context)
        except Exception as error:
            if attempt.error is None:
                attempt.fail(error)
        attempt.record.result.seconds = round(time.time() - attempt.record.started, 3)

    def _was_interrupted(self, attempt: "_Attempt") -> bool:
        """If a crash that another scenario or a race may have caused ended it, records that as a finding."""
        result, error = attempt.record.result, attempt.error
        if not isinstance(error, ProgramCrashed) or isinstance(error, DriverCrashed):
            return False
        issue = self._issue_behind(attempt)
        if not self.target.capabilities.owned or (issue and issue.crashes_in(result.id)):
            return False
        # The crash may be the known one of another scenario that was under way.
        issue = issue or next((each for each in self._affecting() if each.crashes_with(error)), None)
        known = issue.id if issue else None
        result.interrupted_by = Crash(program=error.program, message=str(error), known_issue=known)
        result.failure = attempt.record.objects = None
        for step in attempt.record.steps:
            step.seconds = None
        return True

    def _root_cause(self, error: Exception) -> Exception:
        """If a program has crashed, that is the error to report, and not the step's failure."""
        try:
            self.target.check()
        except TargetError as crash:
            return crash
        return error

    def _diagnose(self, attempt: "_Attempt", scheduler: str) -> None:
        """After a TargetError, tries a plain pod. If that fails too, later scenarios skip this scheduler."""
        error, failure = attempt.error, attempt.record.result.failure
        if not (isinstance(error, TargetError) and failure):
            return
        if self.target.capabilities.owned and not isinstance(error, ProgramCrashed):
            log = self.target.log_tail(scheduler).strip()
            failure.log = log if log and log.splitlines()[0] not in str(error) else None
        try:
            with self.session.sandbox(needs=attempt.scenario.needs) as sandbox:
                run(Context(sandbox, self.target, Path(), bundled_registry()), LIVENESS_CHECK, check=False)
        except SchedspecError as no_answer:
            # Another worker's scenario may have crashed it just now, and it will be started again.
            if not isinstance(no_answer, ProgramCrashed):
                self._dead[scheduler] = str(no_answer).partition("\n")[0]

    def _judge(self, attempt: "_Attempt") -> None:
        result, error = attempt.record.result, attempt.error
        if error is None:
            result.outcome = "passed"
            return
        if isinstance(error, Unsupported):
            result.outcome, result.reason, result.failure, attempt.error = (
                "unsupported",
                str(error),
                None,
                None,
            )
            return
        result.outcome = "failed" if isinstance(error, AssertionError) else "error"
        if issue := self._issue_behind(attempt):
            result.outcome, result.known_issue = "known-issue", issue.id

    def _issue_behind(self, attempt: "_Attempt") -> KnownIssue | None:
        assert attempt.error
        symptom = attempt.record.result.id, str(attempt.line) if attempt.line else None, attempt.error
        issues = _concerning(attempt.record, self._affecting())
        return next((issue for issue in issues if issue.shows_as(*symptom)), None)

    def _affecting(self) -> Iterator[KnownIssue]:
        return (issue for issue in self.issues if issue.affects(self.target.capabilities))


def _concerning(record: Record, issues: Iterable[KnownIssue]) -> Iterator[KnownIssue]:
    return (issue for issue in issues if issue.component not in record.unused_components)


class _Attempt:
    def __init__(self, scenario: Scenario, record: Record) -> None:
        self.scenario, self.record = scenario, record
        self.line: Line | None = None
        """The step under way."""
        self.error: Exception | None = None
        self._begun: list[tuple[int, str]] = []

    def run(self, context: Context, reporting: Listener) -> None:
        def listener(index: int, run_step: Callable[[], None]) -> None:
            __tracebackhide__ = True
            reporting(index, partial(self._run_timed, context, index, run_step))

        __tracebackhide__ = True
        run(context, (line.step for line in self.scenario.lines), listener)

    def _run_timed(self, context: Context, index: int, run_step: Callable[[], None]) -> None:
        __tracebackhide__ = True
        line, step = self.scenario.lines[index], self.record.steps[index]
        earlier = len(calls := context.sandbox.history.calls)
        self._begun.append((context.sandbox.revision, str(line)))
        self.line, started = line, time.perf_counter()
        try:
            run_step()
        finally:
            step.seconds = time.perf_counter() - started
            for words, error in calls[earlier:]:
                self._begun.append((context.sandbox.revision, f"  driver call {words}: {error or 'ok'}"))
        self.line = None

    def fail(self, error: Exception, context: Context | None = None) -> None:
        self.error = error
        failure = self.record.result.failure = Failure(
            line=self.line.number if self.line else self.scenario.line,
            step=str(self.line) if self.line else None,
            invariant=error.invariant if isinstance(error, InvariantBroken) else None,
            crash=isinstance(error, SchedulerCrashed | DriverCrashed),
        )
        if isinstance(error, StepFailed):
            failure.expected, failure.seen = error.expected, error.seen
        else:
            failure.message = public_error(error)
        if context:
            self._gather(failure, error, context)
            objects = [*context.submitted, *(change.object for change in context.sandbox.history)]
            withheld = WithheldValues(objects, self.record.text)
            self.record.result.failure = edited(failure, withheld.hidden_in)

    def _gather(self, failure: Failure, error: Exception, context: Context) -> None:
        # A broken target may give no evidence, and the failure stands without it.
        with suppress(SchedspecError):
            failure.timeline = timeline(context.sandbox.history, self._begun)
            self.record.objects = self._snapshot(context)
        if isinstance(error, StepFailed):
            try:
                failure.explanation = context.explain(error) or None
            except Exception as trouble:
                failure.explanation = f"No explanation could be made: {public_error(trouble)}"

    def _snapshot(self, context: Context) -> str:
        # A user's cluster may have added anything to the sandbox's pods.
        from schedspec.explore.allow_list import allowed
        from schedspec.kube.manifests.snapshots import Origin, snapshot_document

        capabilities = context.target.capabilities
        origin = Origin(
            source=f"scenario {self.record.result.id}",
            kubernetes=str(capabilities.kubernetes),
            feature_gates=dict(capabilities.gates),
        )
        return format_yaml(snapshot_document(map(allowed, context.sandbox.manifests()), origin))
