"""Whether any verdict changes from one run of the whole suite on `local` to the next.

    python -m proof.soak [--runs 10] [--at-once 1]

Each run is shuffled and parallel, and every second one has every core kept busy. The SCHEDSPEC_ variables choose
the binaries.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from schedspec.kube.objects import Object

WORKERS = 4


def run(number: int, folder: Path) -> list[Object]:
    report = folder / f"run-{number}"
    command = [Path(sys.executable).with_name("schedspec"), "run", "--target", "local", "-n", str(WORKERS)]
    with ExitStack() as load:
        for _ in range((os.cpu_count() or 1) * (number % 2)):
            spinner = load.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            load.callback(spinner.kill)
        subprocess.run(
            [*command, "--shuffle", str(number), "--report", report], capture_output=True, check=False
        )
    scenarios: list[Object] = json.loads((report / "report.json").read_text())["scenarios"]
    print(f"run {number}: {dict(Counter(scenario['outcome'] for scenario in scenarios))}", flush=True)
    return scenarios


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--at-once", type=int, default=1, help="how many runs share the machine")
    arguments = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="schedspec-soak-"))
    print(f"reports: {folder}", flush=True)
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    with ThreadPoolExecutor(arguments.at_once) as pool:
        for scenarios in pool.map(lambda number: run(number, folder), range(arguments.runs)):
            for scenario in scenarios:
                verdicts[scenario["id"]][
                    f"{scenario['outcome']} {scenario.get('knownIssue') or ''}".strip()
                ] += 1
    changed = {name: seen for name, seen in verdicts.items() if len(seen) > 1}
    for name, seen in changed.items():
        print(f"{name}: {dict(seen)}")
    print(f"{len(changed)} of {len(verdicts)} scenarios changed their verdict")
    return 1 if any(seen.keys() & {"failed", "error"} for seen in verdicts.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
