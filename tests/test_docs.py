"""The manual's scenarios run, and its tables agree with the code."""

import re
from dataclasses import asdict
from pathlib import Path

import pytest

from schedspec.cluster.timeouts import Timeouts

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FEATURES = {
    f"{page.stem}-{index}": block
    for page in PAGES
    for index, block in enumerate(re.findall(r"(?s)```gherkin\n(.*?)```", page.read_text()))
    if "Feature:" in block
}


def test_every_feature_in_the_manual_passes(pytester):
    files = [
        pytester.makefile(".feature", **{name: re.sub(r"@id:\S+", "", text)})
        for name, text in FEATURES.items()
    ]
    outcomes = pytester.runpytest_subprocess(*files).parseoutcomes()
    assert outcomes.keys() == {"passed"}
    assert outcomes["passed"] >= len(FEATURES) > 2


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_within_the_project_lead_somewhere(page):
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_time_limits_are_as_documented():
    rows = dict(
        re.findall(r"^\| `(\w+)` \| (\d+) \|", (ROOT / "docs" / "writing.md").read_text(), re.MULTILINE)
    )
    assert {name: int(seconds) for name, seconds in rows.items()} | {"binding_poll": 5} == asdict(Timeouts())
