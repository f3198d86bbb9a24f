"""A comparison as text, as Markdown and as an HTML matrix."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from .comparison import Comparison, Difference
from .schema import ProfileResult, ScenarioResult
from .wording import VERDICTS, headline, markdown_text, plural

MOST_PER_CAUSE = 20
HEADINGS = {
    "regression": "Regressions",
    "lost coverage": "Lost coverage",
    "fix": "Fixes",
    "new coverage": "New coverage that does not pass",
}


def comparison_text(comparison: Comparison) -> str:
    lines = []
    for name, report in comparison.reports.items():
        lines.append(
            f"{name}: {report.target}; {headline(report)}{'' if report.complete else '; INCOMPLETE'}"
        )
    for name, differences in comparison.differences.items():
        lines += ["", f"From {comparison.baseline} to {name}: {changes_line(differences)}"]
        worth_a_line = [
            each for each in differences if each.change != "new coverage" or each.scenario.failure
        ]
        for change, group in groupby(worth_a_line, lambda each: each.change):
            lines += ["", f"{HEADINGS[change]}:", *_by_cause(list(group))]
    return "\n".join(lines)


def comparison_markdown(comparison: Comparison) -> str:
    """The matrix of verdicts, for a README."""
    rows = [
        ["Profile", *map(markdown_text, comparison.reports)],
        ["---"] * (len(comparison.reports) + 1),
        *([markdown_text(title), *map(_verdict_cell, row)] for title, row in comparison.profiles.items()),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def comparison_html(comparison: Comparison) -> str:
    from .formats import render

    rows = comparison.rows.values()
    return render(
        "comparison.html",
        comparison=comparison,
        changes_line=changes_line,
        differing=[row for row in rows if len(set(map(_outcome, row))) > 1],
        alike=[row for row in rows if len(set(map(_outcome, row))) == 1],
    )


def changes_line(differences: Sequence[Difference]) -> str:
    counts = Counter(each.change for each in differences)
    return (
        f"{plural(counts['regression'], 'regression')}, {counts['fix']} fixed, "
        f"{counts['lost coverage']} no longer covered, {counts['new coverage']} newly covered"
    )


def _by_cause(differences: Sequence[Difference]) -> Iterator[str]:
    causes: dict[str, list[Difference]] = {}
    for each in differences:
        causes.setdefault(each.cause, []).append(each)
    for cause, group in causes.items():
        yield f"  {cause}"
        if issue := group[0].issue:
            yield f"  {issue.link}"
        for each in group[:MOST_PER_CAUSE]:
            crash = (
                ", a crash"
                if any(r and r.failure and r.failure.crash for r in (each.before, each.after))
                else ""
            )
            edited = ", and the scenario was edited" if each.was_edited else ""
            move = f"{_outcome(each.before)} -> {_outcome(each.after)}{crash}{edited}"
            yield f"    {each.scenario.id}  {each.scenario.name} ({move})"
        if len(group) > MOST_PER_CAUSE:
            yield f"    and {len(group) - MOST_PER_CAUSE} more, which --html lists"


def _outcome(result: ScenarioResult | None) -> str:
    return result.outcome if result else "absent"


def _verdict_cell(profile: ProfileResult | None) -> str:
    if profile is None or profile.verdict == "none":
        return VERDICTS["none"]
    passed = profile.core.counts.get("passed", 0)
    extended = [feature.result for feature in profile.extended if feature.result != "unclaimed"]
    features = f", extended features {extended.count('passed')}/{len(extended)}" if extended else ""
    return f"**{VERDICTS[profile.verdict]}**: core {passed}/{profile.core.total}{features}"
