"""schedspec fuzz."""

import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from schedspec.errors import InputError
from schedspec.targets.settings import TargetSettings

from .options import target_options

if TYPE_CHECKING:
    from schedspec.cluster.capabilities import Capabilities

    from ..fuzzing.campaign import Tally

_QUIET_SECONDS = 30


@target_options(without=("context", "kubeconfig"), target="local")
def command(
    settings: TargetSettings,
    seed: Annotated[int, typer.Option(help="The same seed gives the same cases.")] = 0,
    minutes: Annotated[
        float | None,
        typer.Option(min=0, help="Start no case after this long. Default: 1, unless --cases is given."),
    ] = None,
    cases: Annotated[int | None, typer.Option(min=1, help="Play this many cases.")] = None,
    first: Annotated[int, typer.Option(min=0, help="The number of the first case.")] = 0,
    family: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="dra or koordinator. Default: each that the target has."),
    ] = None,
    known_issues: Annotated[bool, typer.Option(help="Count known issues, rather than report them.")] = True,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where findings are written.")] = Path(
        "fuzz-findings"
    ),
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the answers that agreed, as a corpus.")
    ] = None,
) -> None:
    """Play generated cases on a real scheduler, with the invariants and the reference as judges.

    A difference is replayed, shrunk and written as a feature file. The exit status is then 1.
    """
    if settings.target == "existing":
        raise InputError("fuzzing can crash a scheduler, so it runs only on local, kind or the reference")
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    from schedspec.targets.opening import open_target
    from schedspec.verify.batches import Player
    from schedspec.verify.corpus import write_corpus
    from schedspec.verify.generators import FAMILIES, generate

    from ..fuzzing.campaign import Campaign
    from ..fuzzing.stage import BATCH, performer
    from ..known_issues import issues_of

    if family and family not in FAMILIES:
        raise InputError(f"there is no family {family!r}; choose from {', '.join(FAMILIES)}")
    if record and not record.parent.is_dir():
        raise InputError("its folder does not exist", str(record))
    seconds = 60 * (minutes if minutes is not None else math.inf if cases else 1)
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    recorded = []
    with open_target(settings, fresh=True) as target, Player(target, performer) as player:
        capabilities = target.capabilities
        families = _playable([family] if family else list(FAMILIES), capabilities)
        campaign = Campaign(player, issues_of(capabilities, ()) if known_issues else [], out, console.print)
        began = spoke = time.monotonic()
        task, done = progress.add_task("", total=1), 0
        try:
            with progress:
                while (left := min(BATCH, (cases or done + BATCH) - done)) and (
                    not done or time.monotonic() - began < seconds
                ):
                    numbers = range(first + done, first + done + left)
                    chosen = families[done // BATCH % len(families)]
                    plays = campaign.run([generate(chosen, seed, number, capabilities) for number in numbers])
                    recorded += plays if record else []
                    done += left
                    share = max(done / (cases or math.inf), (time.monotonic() - began) / (seconds or 1))
                    progress.update(task, completed=share, description=_brief(campaign.tally))
                    if progress.disable and time.monotonic() - spoke > _QUIET_SECONDS:
                        console.print(_brief(campaign.tally))
                        spoke = time.monotonic()
        finally:
            print(_summary(campaign.tally, families, capabilities, seed))
    if record:
        write_corpus(record, recorded)
    if campaign.tally.findings or campaign.tally.crashes:
        raise typer.Exit(1)
    if not campaign.tally.cases:
        raise InputError("no case could be played")


def _playable(families: list[str], capabilities: "Capabilities") -> list[str]:
    playable = [family for family in families if not capabilities.lacks([family])]
    if not playable:
        raise InputError(f"this target lacks {' and '.join(families)}; `schedspec doctor` says what it has")
    return playable


def _brief(tally: "Tally") -> str:
    return f"{tally.cases} cases, {tally.known.total()} known differences, {len(tally.findings)} findings"


def _summary(tally: "Tally", families: list[str], capabilities: "Capabilities", seed: int) -> str:
    from ..fuzzing.campaign import scheduler_title

    titles = {scheduler_title(capabilities, koordinator=family == "koordinator") for family in families}
    counts = {
        "placements agreed": tally.placed,
        "refusals agreed": tally.refused,
        **{f"known issue {issue}": times for issue, times in sorted(tally.known.items())},
        **{f"finding {file}": times for file, times in tally.findings.items()},
        "differences that did not come again": tally.not_repeated,
        "cases that could not be played": tally.unplayable,
        "crashes": tally.crashes,
    }
    lines = [f"{times:7} {what}" for what, times in counts.items() if times]
    return "\n".join([*lines, f"Seed {seed}: {_brief(tally)}, on {' and '.join(sorted(titles))}"])
