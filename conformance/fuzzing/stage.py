"""Plays cases on a target through the bundled steps, and outlives a scheduler that crashes."""

from collections.abc import Callable, Sequence
from pathlib import Path

from schedspec.cluster.sandbox import Sandbox
from schedspec.errors import SchedulerCrashed, StepFailed
from schedspec.steps import Context, Step, bundled_registry
from schedspec.targets.interface import Target
from schedspec.targets.session import Session
from schedspec.verify.batches import Player
from schedspec.verify.cases import Case, Line
from schedspec.verify.judging import Difference
from schedspec.verify.playing import Played
from schedspec.verify.writing import scenario_of

BATCH = 25


def performer(sandbox: Sandbox, target: Target) -> Callable[[Line], None]:
    context = Context(sandbox, target, Path(), bundled_registry())
    return lambda line: context.run(Step(*line))


def play(player: Player, cases: Sequence[Case], on_crash: Callable[[SchedulerCrashed], None]) -> list[Played]:
    """After a crash each half is played again, down to the one case that brings it about, if there is one."""
    # The reference gives each batch a new cluster, and is quickest when that is small.
    size = BATCH if player.target.capabilities.is_real else 1
    if len(cases) > size:
        return [
            each
            for start in range(0, len(cases), size)
            for each in play(player, cases[start : start + size], on_crash)
        ]
    try:
        return player.play(cases) if cases else []
    except SchedulerCrashed as crash:
        on_crash(crash)
        if half := len(cases) // 2:
            return [*play(player, cases[:half], on_crash), *play(player, cases[half:], on_crash)]
        lines = [move.line for move in cases[0].moves]
        return [Played(cases[0], lines, difference=Difference("crash", str(crash), None), moves=len(lines))]


def passes(target: Target, played: Played) -> bool:
    """Runs the written scenario as pytest would."""
    try:
        with Session(target) as session, session.sandbox(koordinator=played.case.koordinator) as sandbox:
            context = Context(sandbox, target, Path(), bundled_registry())
            for line in scenario_of(played):
                context.run(Step(*line))
            context.check_invariants()
    except (StepFailed, SchedulerCrashed):
        return False
    return True
