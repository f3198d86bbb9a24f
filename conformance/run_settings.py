"""What a run does besides choosing a target. Every option, ini key and variable is derived from these."""

# ruff: noqa: RUF009 - `setting` only calls `field`.

from dataclasses import dataclass
from pathlib import Path

from schedspec.targets.settings import setting


@dataclass(frozen=True)
class RunSettings:
    report: Path | None = setting("Write the report here.", "DIR")
    profile: tuple[str, ...] = setting(
        "Run this profile only, and fail if the target cannot run it. May be repeated.", "NAME", ()
    )
    steps: tuple[str, ...] = setting(
        "A module or .py file with steps of your own. May be repeated.", "MODULE", ()
    )
    known_issues: tuple[Path, ...] = setting("More known issues. May be repeated.", "FILE", ())
    fail_on_known_issues: bool = setting("A known issue fails the run.", None, False)
    strict: bool = setting("A steady known issue whose scenario passes fails the run.", None, False)
    shuffle: str | None = setting("Run the scenarios in the order that this seed gives.", "SEED")
