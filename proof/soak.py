"""Whether any verdict changes from one run of the whole suite on `local` to the next.

    python -m proof.soak [--together 5] [--alone 5] [--seed 0]

Each run is shuffled and parallel, on a plane of its own. Those that run together keep every core busy. The
SCHEDSPEC_ variables choose the binaries.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from schedspec.kube.objects import Object

WORKERS = 4


def run(number: int, folder: Path) -> list[Object]:
    report = folder / f"run-{number}"
    command = [Path(sys.executable).with_name("schedspec"), "run", "--target", "local", "-n", str(WORKERS)]
    subprocess.run([*command, "--shuffle", str(number), "--report", report], capture_output=True, check=False)
    scenarios: list[Object] = json.loads((report / "report.json").read_text())["scenarios"]
    print(f"run {number}: {dict(Counter(scenario['outcome'] for scenario in scenarios))}", flush=True)
    return scenarios


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--together", type=int, default=5)
    parser.add_argument("--alone", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="that of the first run")
    arguments = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="schedspec-soak-"))
    print(f"reports: {folder}", flush=True)
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    seeds = range(arguments.seed, arguments.seed + arguments.together + arguments.alone)
    with ThreadPoolExecutor(len(seeds)) as pool:
        runs = list(pool.map(lambda seed: run(seed, folder), seeds[: arguments.together]))
    runs += [run(seed, folder) for seed in seeds[arguments.together :]]
    for scenario in chain(*runs):
        verdicts[scenario["id"]][f"{scenario['outcome']} {scenario.get('knownIssue') or ''}".strip()] += 1
    changed = {name: seen for name, seen in verdicts.items() if len(seen) > 1}
    for name, seen in changed.items():
        print(f"{name}: {dict(seen)}")
    print(f"{len(changed)} of {len(verdicts)} scenarios changed their verdict")
    return 1 if any(seen.keys() & {"failed", "error"} for seen in verdicts.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
