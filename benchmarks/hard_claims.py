"""Times the allocator on claims that make a plain search explode.

python -m benchmarks.hard_claims [FIRST_SEED [SEEDS]]
"""

import statistics
import sys
import time
from typing import NamedTuple

from schedspec.allocator import Allocated, Undecided, allocate
from tests.allocator.hard_cases import FAMILIES, HardCase, designed_cases, random_cases

GOAL_MS = 50
RUNS = 3


class Row(NamedTuple):
    name: str
    cases: int
    fit: int
    undecided: int
    median_ms: float
    slowest_ms: float
    over_goal: int


def measure(seeds: range = range(1000, 1100)) -> list[Row]:
    """A row for each designed case, and one for each random family. The default seeds were not tuned to."""
    designed = [_row(name, [case]) for name, case in designed_cases().items()]
    return [*designed, *(_row(f"random {family}", random_cases(family, seeds)) for family in FAMILIES)]


def _row(name: str, cases: list[HardCase]) -> Row:
    outcomes, times = zip(*map(_time, cases), strict=True)
    over = sum(each > GOAL_MS for each in times)
    counts = outcomes.count(Allocated), outcomes.count(Undecided)
    return Row(name, len(cases), *counts, statistics.median(times), max(times), over)


def _time(case: HardCase) -> tuple[type, float]:
    """The best processor time of whole `allocate` calls, and so with selectors compiled by the first."""
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        outcome = allocate(case.claims, case.objects)
        times.append((time.process_time() - start) * 1000)
    if case.fits not in (None, bool(outcome)):
        raise AssertionError(f"wrong answer: {outcome}")
    return type(outcome), min(times)


def main(first_seed: int = 1000, seeds: int = 100) -> None:
    print(f"{'':34} cases   fit  undecided  median ms  slowest ms  over {GOAL_MS} ms")
    for row in measure(range(first_seed, first_seed + seeds)):
        print("{:34} {:5} {:5} {:10} {:10.1f} {:11.1f} {:11}".format(*row))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
