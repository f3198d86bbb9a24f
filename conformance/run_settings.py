"""What a run does besides choosing a target. Every option, ini key and variable is derived from these."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


def _setting(default: Any, help_text: str, **metadata: str) -> Any:
    return field(default=default, metadata={"help": help_text, **metadata})


@dataclass(frozen=True)
class RunSettings:
    report: Path | None = field(default=None, metadata={"help": "Write the report here.", "metavar": "DIR"})
    profile: tuple[str, ...] = _setting(
        (), "Run this profile only, and fail if the target cannot run it. May be repeated.", metavar="NAME"
    )
    steps: tuple[str, ...] = _setting(
        (), "A module or .py file with steps of your own. May be repeated.", metavar="MODULE"
    )
    known_issues: tuple[Path, ...] = _setting((), "More known issues. May be repeated.", metavar="FILE")
    fail_on_known_issues: bool = _setting(False, "A known issue fails the run.")
    strict: bool = _setting(False, "A steady known issue whose scenario passes fails the run.")
    shuffle: str | None = _setting(
        None, "Run the scenarios in the order that this seed gives.", metavar="SEED"
    )
