"""The record of one scenario's run: its result in report.json, plus its steps and objects."""

import re
from collections import Counter
from collections.abc import Iterable
from textwrap import indent
from zlib import crc32

from msgspec import Struct, field

from schedspec.conformance.reporting.schema import OUTCOMES, Failure, Outcome, ScenarioResult

SNAPSHOT_SUFFIX = ".schedspec.yaml"


class StepRecord(Struct):
    line: int
    text: str
    argument: str
    """The step's table or doc string."""
    seconds: float | None = None
    """None if the step was not reached."""


class Record(Struct):
    result: ScenarioResult
    heading: str
    """The title of its Gherkin feature."""
    tags: list[str]
    source: str | None
    steps: list[StepRecord]
    started: float = 0
    example: str | None = None
    """Its row of an outline's Examples."""
    objects: str | None = None
    """The sandbox at a failure, as a snapshot."""
    unused_components: list[str] = field(default_factory=list)
    """Their known issues say nothing about this scenario."""

    @property
    def text(self) -> str:
        """The scenario's steps, with their tables and doc strings."""
        return "\n".join(f"{step.text}\n{step.argument}" for step in self.steps)

    @property
    def links(self) -> list[str]:
        return [url.rstrip(".,;)>") for url in re.findall(r"https?://\S+", self.source or "")]


def count_outcomes(results: Iterable[ScenarioResult]) -> dict[Outcome, int]:
    counts = Counter(result.outcome for result in results)
    return {outcome: counts[outcome] for outcome in OUTCOMES if counts[outcome]}


def describe_failure(failure: Failure, file: str) -> str:
    if failure.invariant:
        place = f"invariant {failure.invariant} is broken"
    else:
        place = failure.step or "outside the scenario's steps"
    lines = [f"{file}:{failure.line}: {place}"]
    if failure.expected is not None:
        for label, text in (("expected:", failure.expected), ("seen:", failure.seen or "")):
            lines.append(f"  {label:<10}{indent(text, ' ' * 12).lstrip()}")
    if failure.message:
        lines.append(indent(failure.message, "  "))
    if failure.explanation:
        lines += ["", indent(failure.explanation, "  ")]
    if failure.log:
        lines += ["", "  The scheduler's log ends:", indent(failure.log, "    ")]
    return "\n".join(lines)


def snapshot_name(result: ScenarioResult) -> str:
    safe = re.sub(r"[^A-Za-z0-9-]+", "_", result.id)[-80:]
    return f"{safe if safe == result.id else f'{safe}-{crc32(result.id.encode()):08x}'}{SNAPSHOT_SUFFIX}"
