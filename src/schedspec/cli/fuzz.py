"""`schedspec fuzz`."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from schedspec.cli.options import target_options
from schedspec.display.terminal import without_control_codes
from schedspec.errors import InputError
from schedspec.kube.objects import Object
from schedspec.targets.settings import TargetSettings
from schedspec.wording import counted

if TYPE_CHECKING:
    from rich.console import Console

    from schedspec.cluster.capabilities import Capabilities
    from schedspec.fuzz.campaign import Tally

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
        typer.Option(
            metavar="NAME", help="A family of cases, such as dra. Default: each that the target has."
        ),
    ] = None,
    known_issues: Annotated[bool, typer.Option(help="Count known issues, rather than report them.")] = True,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where findings are written.")] = Path(
        "fuzz-findings"
    ),
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the answers that agreed, as a corpus.")
    ] = None,
) -> None:
    """Run generated cases on a real scheduler, and check them against the invariants and the reference.

    A difference is replayed, shrunk and written as a feature file. The exit status is then 1.
    """
    if settings.target == "existing":
        raise InputError("fuzzing can crash a scheduler, so it runs only on local, kind or the reference")
    from rich.console import Console

    from schedspec.fuzz.campaign import Campaign
    from schedspec.fuzz.corpus import write_corpus
    from schedspec.fuzz.families import FAMILIES, generate
    from schedspec.fuzz.runner import CaseRunner
    from schedspec.known_issues import issues_of
    from schedspec.targets.opening import open_target

    if family and family not in FAMILIES:
        raise InputError(f"there is no family {family!r}; choose from {', '.join(FAMILIES)}")
    if record and not record.parent.is_dir():
        raise InputError("its folder does not exist", str(record))
    seconds = 60 * (minutes if minutes is not None else math.inf if cases else 1)
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    recorded, played = [], set()
    needs = FAMILIES[family].NEEDS if family else ()
    with (
        open_target(settings, fresh=True, needs=needs) as target,
        CaseRunner(target, _model_configs(settings, target.capabilities)) as runner,
    ):
        capabilities = target.capabilities
        families = _playable([family] if family else list(FAMILIES), capabilities)
        issues = issues_of(capabilities, ()) if known_issues else []
        campaign = Campaign(runner, issues, out, lambda text: console.print(without_control_codes(text)))
        try:
            with _progress(console) as show:
                for chosen, (numbers, share) in zip(cycle(families), _batches(first, cases, seconds)):
                    show(share, _brief(campaign.tally))
                    played.add(chosen)
                    results = campaign.run(
                        [generate(chosen, seed, number, capabilities) for number in numbers]
                    )
                    recorded += results if record else []
        finally:
            print(_summary(campaign.tally, played, capabilities, seed))
    if record:
        write_corpus(record, recorded)
    if campaign.tally.findings or campaign.tally.crashes:
        raise typer.Exit(1)
    if not campaign.tally.cases:
        raise InputError("no case could be played")


def _model_configs(settings: TargetSettings, capabilities: "Capabilities") -> list[Object]:
    """A scheduler that is not built on kube-scheduler's framework is held to the default profile."""
    from schedspec.kube.manifests.scheduler_config import named_config

    if capabilities.lacks(["kube-framework"]):
        return [named_config(capabilities.scheduler_name, {})]
    return settings.read_configs()


def _batches(first: int, cases: int | None, seconds: float) -> Iterator[tuple[range, float]]:
    """Yields each batch's case numbers and the progress so far, from 0 to 1. Yields at least one batch."""
    from schedspec.fuzz.runner import BATCH

    began, done, share = time.monotonic(), 0, 0.0
    while share < 1:
        size = min(BATCH, cases - done) if cases else BATCH
        yield range(first + done, first + done + size), share
        done += size
        share = max(done / (cases or math.inf), (time.monotonic() - began) / seconds if seconds else 1)


@contextmanager
def _progress(console: "Console") -> Iterator[Callable[[float, str], None]]:
    """Shows a progress bar on a terminal, and otherwise prints a line at intervals."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task, spoke = progress.add_task("", total=1), time.monotonic()

        def show(share: float, words: str) -> None:
            nonlocal spoke
            progress.update(task, completed=share, description=words)
            if progress.disable and time.monotonic() - spoke > _QUIET_SECONDS:
                console.print(words)
                spoke = time.monotonic()

        yield show


def _playable(families: list[str], capabilities: "Capabilities") -> list[str]:
    from schedspec.fuzz.families import FAMILIES

    lacking = {family: capabilities.lacks(FAMILIES[family].NEEDS) for family in families}
    playable = [family for family in families if not lacking[family]]
    if not playable:
        needs = dict.fromkeys(need for each in lacking.values() for need in each)
        raise InputError(f"this target lacks {' and '.join(needs)}; `schedspec doctor` says what it has")
    return playable


def _brief(tally: "Tally") -> str:
    counts = {"case": tally.cases, "known difference": tally.known.total(), "finding": len(tally.findings)}
    return ", ".join(counted(number, noun) for noun, number in counts.items())


def _summary(tally: "Tally", families: set[str], capabilities: "Capabilities", seed: int) -> str:
    from schedspec.fuzz.campaign import scheduler_title
    from schedspec.fuzz.families import FAMILIES

    titles = {scheduler_title(capabilities, FAMILIES[family].NEEDS) for family in families}
    counts = {
        "placements agreed": tally.placed,
        "refusals agreed": tally.refused,
        **{f"known issue {issue}": times for issue, times in sorted(tally.known.items())},
        **{f"like {file}": times for file, times in tally.findings.items()},
        "differences that did not come again": tally.not_repeated,
        "cases that could not be played": tally.unplayable,
        "cases that ended at an unknown verdict": tally.undecided,
        "crashes": tally.crashes,
    }
    lines = [f"{times:7} {what}" for what, times in counts.items() if times]
    return "\n".join([*lines, f"Seed {seed}: {_brief(tally)}, on {' and '.join(sorted(titles))}"])
