"""Times the whole `schedspec simulate` process, JSON in and out, at two sizes.

python -m benchmarks.simulate [--seed N] [WORKLOAD...]

BENCHMARK_RUNS sets how many runs each figure is the best of.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.production import production
from benchmarks.workloads import WORKLOADS
from schedspec.kube.objects import Object
from schedspec.kube.pods import node_of

SIZES = (2_000, 20_000)
RUNS = int(os.environ.get("BENCHMARK_RUNS", "3"))
SCHEDSPEC = Path(sys.executable).with_name("schedspec")
MIXED = production.__name__

# A child's peak memory starts at its parent's, so a small process of its own launches each run.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
notes = open(sys.argv[1] + ".notes", "w+")
child = subprocess.Popen(sys.argv[2:], stdout=open(sys.argv[1], "wb"), stderr=notes)
_, status, usage = os.wait4(child.pid, 0)
if status:
    notes.seek(0)
    sys.stderr.write(notes.read())
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def launch(arguments: Sequence[str | Path], output: Path) -> Cost:
    return launch_program([SCHEDSPEC, *arguments], output)


def launch_program(command: Sequence[str | Path], output: Path) -> Cost:
    """The best of a few runs. Bytecode is kept, as in any installation."""
    launcher = [sys.executable, "-c", _LAUNCHER, output, *command]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    runs = [map(float, subprocess.check_output(launcher, env=environment).split()) for _ in range(RUNS)]
    seconds, cpu_seconds, peak = map(min, zip(*runs, strict=True))
    return Cost(seconds, cpu_seconds, peak * _BYTES_PER_RSS_UNIT / 1e6)


def write_objects(file: Path, objects: Iterable[Object]) -> None:
    file.write_bytes(msgspec.json.encode({"apiVersion": "v1", "kind": "List", "items": list(objects)}))


def simulated(workload: str, pods: int, folder: Path, seed: int = 0) -> Cost:
    """The outcome is left in `folder`, as outcome.json."""
    given = folder / "given.json"
    write_objects(given, production(pods, seed) if workload == MIXED else WORKLOADS[workload](pods))
    return launch(["simulate", given, "-o", "json"], folder / "outcome.json")


def main(workloads: Iterable[str], seed: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        for workload in workloads:
            first = None
            for pods in SIZES:
                cost = simulated(workload, pods, Path(name), seed)
                objects = msgspec.json.decode(Path(name, "outcome.json").read_bytes())["items"]
                bound = sum(obj["kind"] == "Pod" and bool(node_of(obj)) for obj in objects)
                first = first or cost
                figures = zip(cost, first, ("s", "s of CPU", "MB"), strict=True)
                costs = (f"{value:7.2f} {unit} ({value / base:4.1f}x)" for value, base, unit in figures)
                print(f"{workload:18} {bound:6}/{pods:<6} bound", *costs, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join([*WORKLOADS, MIXED]))
    parser.add_argument("--seed", type=int, default=0, help=f"for the workload {MIXED}")
    arguments = parser.parse_args()
    main(arguments.workloads or [*WORKLOADS, MIXED], arguments.seed)
