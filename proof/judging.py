"""Runs the bundled scenarios on a changed reference, with no pytest and no unit test."""

import os
import resource
import signal
import sys
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from importlib.machinery import SourceFileLoader
from multiprocessing import get_context
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from schedspec.conformance.scenarios import Scenario
from schedspec.conformance.suite import bundled_scenarios
from schedspec.targets.reference import ReferenceTarget

SECONDS_FOR_A_SCENARIO = 5
MEMORY_LIMIT = 2**31

SCENARIOS = [each for each in bundled_scenarios() if not each.unsupported_on(ReferenceTarget().capabilities)]


def play(scenario: Scenario) -> None:
    # Imported here, so that a mutant's process gets its own modules.
    from schedspec.steps import Context, bundled_registry
    from schedspec.targets.reference import ReferenceTarget
    from schedspec.targets.session import Session

    target = ReferenceTarget()
    koordinator = "koordinator" in scenario.needs
    with Session(target).sandbox(exclusive=scenario.exclusive, koordinator=koordinator) as sandbox:
        context = Context(sandbox, target, Path(), bundled_registry())
        for line in scenario.lines:
            context.run(line.step)
        context.check_invariants()


def scenarios_by_line(files: Iterable[Path]) -> dict[tuple[Path, int], set[int]]:
    """Which scenarios run each line. It raises unless all pass, since a failing one would kill every mutant."""
    wanted = {os.path.realpath(file): file for file in files}
    traced: dict[str, Path | None] = {}
    reached: dict[tuple[Path, int], set[int]] = defaultdict(set)

    def trace(frame: FrameType, event: str, _: object) -> Any:
        name = frame.f_code.co_filename
        if name not in traced:
            traced[name] = wanted.get(os.path.realpath(name))
        if (file := traced[name]) is None:
            return None
        reached[file, frame.f_lineno].add(index)
        return trace

    sys.settrace(trace)
    try:
        for index in range(len(SCENARIOS)):
            play(SCENARIOS[index])
    finally:
        sys.settrace(None)
    return reached


def killer(sources: Mapping[Path, str], likeliest: Container[int] = ()) -> str | None:
    """The first scenario that fails or hangs when these files read otherwise; None if all pass."""
    order = sorted(range(len(SCENARIOS)), key=lambda index: index not in likeliest)
    fork = get_context("fork")
    current = fork.Value("i", -1)
    child = fork.Process(target=_play_all, args=(sources, order, current))
    child.start()
    child.join()
    return None if child.exitcode == 0 else SCENARIOS[current.value].label


def _play_all(sources: Mapping[Path, str], order: Sequence[int], current: Any) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    _replace(sources)
    for index in order:
        current.value = index
        # CPU time, so that a busy machine kills no mutant.
        signal.setitimer(signal.ITIMER_PROF, SECONDS_FOR_A_SCENARIO)
        try:
            play(SCENARIOS[index])
        except Exception:
            os._exit(1)
    os._exit(0)


def _replace(sources: Mapping[Path, str]) -> None:
    original = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        source = sources.get(Path(loader.path).resolve())
        return original(loader, name) if source is None else compile(source, loader.path, "exec")

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    # The CEL environment registers types once for each process, and is not mutated.
    kept = ("schedspec.allocator.cel", "schedspec.errors")
    for name in [name for name in sys.modules if name.startswith("schedspec.") and not name.startswith(kept)]:
        del sys.modules[name]
