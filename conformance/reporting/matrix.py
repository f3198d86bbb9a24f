"""One Markdown page with the verdicts of many reports: a table for each profile, and a row for each product."""

from collections.abc import Iterator, Mapping

from schedspec.conformance.reporting.schema import ProfileResult, Report
from schedspec.conformance.reporting.wording import VERDICTS, markdown_text, tally

_INTRODUCTION = """\
Each row is a report in `conformance/reports/`. A verdict rests on the profile's core and on the documented features
that the product claims. Other findings stand beside it. [Reports](reports.md#verdicts) has the rules, and the
[catalogue](catalogue.md#known-issues) describes each known issue."""


def matrix_markdown(reports: Mapping[str, Report]) -> Iterator[str]:
    yield _INTRODUCTION
    rows: dict[str, list[str]] = {}
    for name, report in reports.items():
        for profile in report.profiles:
            if profile.verdict != "none":
                rows.setdefault(profile.title, []).append(_row(name, report, profile))
    for title, lines in sorted(rows.items()):
        yield f"\n## {markdown_text(title)}\n"
        yield "| Report | Verdict | Core | Features that pass | Features that fail | Other findings |"
        yield from ("|---|---|---|---|---|---|", *lines)
    yield "\n## The runs\n\n| Report | Target | Scenarios | Date |\n|---|---|---|---|"
    for name, report in reports.items():
        target = markdown_text(report.target)
        yield f"| {markdown_text(name)} | {target} | {len(report.scenarios)} | {report.started[:10]} |"


def _row(name: str, report: Report, profile: ProfileResult) -> str:
    claimed = [each for each in profile.extended if each.is_in_verdict and each.result != "unclaimed"]
    passing = sum(each.result == "passed" for each in claimed)
    cells = (
        markdown_text(name),
        f"**{VERDICTS[profile.verdict]}**",
        tally(profile.core),
        f"{passing} of {len(claimed)} claimed",
        markdown_text(", ".join(each.name for each in claimed if each.result == "failed")),
        markdown_text(", ".join(report.findings_of(profile))),
    )
    return f"| {' | '.join(cells)} |"
