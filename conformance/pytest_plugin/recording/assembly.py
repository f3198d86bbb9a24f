"""Puts a run's records together into a Report."""

import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import get_args

import pytest

from schedspec.cluster.capabilities import Capabilities
from schedspec.conformance.profiles import bundled_profiles, profiles_named, suite
from schedspec.conformance.pytest_plugin.run_settings import RunSettings
from schedspec.conformance.reporting.records import Record
from schedspec.conformance.reporting.schema import (
    Issue,
    ProfileResult,
    Report,
    ScenarioResult,
    Severity,
    Suite,
    Target,
)
from schedspec.conformance.reporting.verdicts import judge_profiles
from schedspec.gherkin.scenarios import digest_of
from schedspec.known_issues import KnownIssue, issues_of
from schedspec.targets.options import declared_options
from schedspec.targets.settings import TargetSettings

NOT_PART_OF_THE_RESULT = (
    "report",
    "conda_channel",
    "kube_downloads",
    "etcd_downloads",
    "koordinator_registry",
    "koordinator_chart",
)
PRIVATE = ("context", "kind_image")


@dataclass
class Assembly:
    target: TargetSettings
    settings: RunSettings
    own_issues: Sequence[KnownIssue]
    command: str
    started: float
    capabilities: Capabilities | None = None
    """None until the target is open."""

    def report(self, records: Sequence[Record], interruption: str | None) -> Report:
        records = sorted(records, key=lambda record: (record.result.file, record.result.line))
        results = [record.result for record in records]
        known = self.capabilities
        issues = issues_of(known, self.own_issues) if known else []
        if known and known.driver:
            # The scheduler is only a means here, so its issues are listed only if they showed.
            shown = {result.known_issue for result in results}
            issues = [issue for issue in issues if issue.component == known.driver or issue.id in shown]
        issues.sort(key=lambda issue: get_args(Severity).index(_severity(issue)))
        # Reading the whole bundled suite would slow a small run that has asked for no verdict.
        is_judged = bool(self.settings.report or self.settings.profile)
        return Report(
            api_version="schedspec/v1",
            started=datetime.fromtimestamp(self.started, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            seconds=round(time.time() - self.started, 1),
            complete=interruption is None,
            interruption=interruption,
            command=self.command + self._pinned_version(),
            suite=Suite(version=version("schedspec"), digest=_suite_digest() if is_judged else ""),
            target=Target(
                name=self.target.target,
                components=dict(known.components) if known else {},
                gates=dict(sorted(known.gates.items())) if known else {},
                driver=known.driver if known else None,
            ),
            profiles=self._profiles(results) if is_judged else [],
            known_issues=[_issue_entry(issue, records) for issue in issues],
            scenarios=results,
        )

    def _pinned_version(self) -> str:
        """The default release moves on, and the command must not."""
        target = self.target
        if (
            target.target not in ("local", "kind")
            or target.kube_version
            or target.kube_bin
            or target.kind_image
        ):
            return ""
        return f" --kube-version {self.capabilities.kubernetes}" if self.capabilities else ""

    def _profiles(self, results: Sequence[ScenarioResult]) -> list[ProfileResult]:
        profiles = profiles_named(self.settings.profile) or bundled_profiles()
        return judge_profiles(profiles, suite.bundled_scenarios(), results, self.capabilities)


def reproducing_command(config: pytest.Config, target: TargetSettings, settings: RunSettings) -> str:
    """What belongs to this machine or its owner is left as a variable for the reader to set."""
    here = config.invocation_params.dir
    words = ["schedspec", "run"]
    for argument in config.args:
        name, colons, node = argument.partition("::")
        path = (here / name).resolve()
        if path != suite.FOLDER or len(config.args) > 1:
            words.append(shlex.quote(_public(path, here) + colons + node))
    for chosen in (target, settings):
        for option in declared_options(type(chosen)):
            value = getattr(chosen, option.name)
            if option.name in NOT_PART_OF_THE_RESULT or (value == option.default and option.name != "target"):
                continue
            for each in value if option.repeats else [value]:
                words.append(f"--{option.flag}")
                if option.name in PRIVATE or (option.kind is Path and not option.repeats):
                    words.append(f'"${option.variable}"')
                elif not option.is_switch:
                    words.append(shlex.quote(_public(each, here) if Path(each).is_absolute() else each))
    for flag, expression in (("-k", config.option.keyword), ("-m", config.option.markexpr)):
        words += [flag, shlex.quote(expression)] if expression else []
    return " ".join(words)


def _public(given: str | Path, here: Path) -> str:
    path = Path(given)
    return (
        path.relative_to(here).as_posix() if path.is_relative_to(here) and here != here.parent else path.name
    )


def _suite_digest() -> str:
    scenarios = sorted((scenario.label, scenario.digest) for scenario in suite.bundled_scenarios())
    return f"sha256:{digest_of((scenarios, bundled_profiles()))}"


def _issue_entry(issue: KnownIssue, records: Sequence[Record]) -> Issue:
    results = [record.result for record in records if issue.component not in record.unused_components]
    named = [[result for result in results if symptom.names(result.id)] for symptom in issue.fails]
    passed = [row.id for rows in named if all(row.outcome == "passed" for row in rows) for row in rows]
    return Issue(
        id=issue.id,
        title=issue.title,
        link=issue.link,
        intermittent=issue.intermittent,
        passed=[] if issue.intermittent else list(dict.fromkeys(passed)),
        component=issue.component,
        severity=_severity(issue),
    )


def _severity(issue: KnownIssue) -> Severity:
    if any(symptom.crash for symptom in issue.fails):
        return "crash"
    return "unsafe" if any(symptom.invariant for symptom in issue.fails) else "wrong"
