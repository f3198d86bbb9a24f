"""Times schedspec and chainsaw on the same scenarios, whole process and clean-up included.

    python -m benchmarks.scenarios [COMPARISON...]

Each scenario makes a node, a class, a slice of one device and two claims, and sees one pod bound and one
refused. The tools take turns, BENCHMARK_RUNS times, and each
figure is a median. Every run gets a new control plane, which is up before the clock starts. chainsaw comes
from PATH. The tool "bare calls" makes only the API requests that the scenario cannot do without.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks.simulate import RUNS, SCHEDSPEC
from schedspec.kube import builders
from schedspec.kube.kinds import new_object
from schedspec.kube.objects import Object, merged

BARE = "bare calls"
FAST = "--fast-namespace-deletion"

COMPARISONS = {
    "serial": (100, {BARE: [[]], "chainsaw": [[FAST, "--parallel=1"]], "schedspec": [["--together=1"]]}),
    "defaults": (40, {"chainsaw": [[]], "schedspec": [[]]}),
    "parallel": (
        200,
        {
            "chainsaw": [[FAST, f"--parallel={workers}"] for workers in (40, 80)],
            "schedspec": [[f"--together={threads}"] for threads in (32, 64)],
        },
    ),
}
"""How many scenarios, and each tool's options to try."""

GHERKIN = """
  Scenario: Number {number}
    Given a node "worker"
    And a device class "gpu" for driver "gpu.example.com"
    And node "worker" has 1 device
    And a claim "first" for 1 "gpu" device
    And a claim "second" for 1 "gpu" device
    When pod "a" asks for claim "first"
    Then pod "a" is bound to "worker"
    When pod "b" asks for claim "second"
    Then pod "b" stays pending with "cannot allocate all claims"
"""


class Row(NamedTuple):
    comparison: str
    tool: str
    options: str
    milliseconds: float
    """For each scenario."""
    runs: list[float]


def measure(comparisons: Iterable[str] = COMPARISONS) -> list[Row]:
    return [row for comparison in comparisons for row in _compare(comparison, *COMPARISONS[comparison])]


def _compare(comparison: str, count: int, options: dict[str, list[list[str]]]) -> Iterator[Row]:
    """For each tool, its best options."""
    tools = [tool for tool in options if tool != "chainsaw" or shutil.which(tool)]
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        _write_suites(Path(name), count)
        for _ in range(RUNS):
            for tool in tools:
                for each in options[tool]:
                    times[tool, " ".join(each)].append(_time(tool, each, Path(name), count) / count)
    rows = [Row(comparison, *key, statistics.median(runs), runs) for key, runs in times.items()]
    for tool in tools:
        yield min((row for row in rows if row.tool == tool), key=lambda row: row.milliseconds)


def lines(rows: list[Row]) -> Iterator[str]:
    ours = {row.comparison: row.milliseconds for row in rows if row.tool == "schedspec"}
    for row in rows:
        ratio = row.milliseconds / ours[row.comparison]
        runs = " ".join(f"{each:.0f}" for each in row.runs)
        figure = f"{row.milliseconds:7.0f} ms each ({ratio:4.2f}x; runs: {runs})"
        yield f"{row.comparison:9} {row.tool:10} {figure} {row.options}"
    if all(row.tool != "chainsaw" for row in rows):
        yield "chainsaw is not on PATH, so there is nothing to compare with"


def _write_suites(folder: Path, count: int) -> None:
    scenarios = "".join(GHERKIN.format(number=number) for number in range(count))
    (folder / "suite.feature").write_text(f"@schedspec\nFeature: Benchmark\n{scenarios}")
    for number in range(count):
        test = folder / "chainsaw" / f"t{number}" / "chainsaw-test.yaml"
        test.parent.mkdir(parents=True)
        test.write_text(yaml.safe_dump(_chainsaw_test(f"t{number}")))


def _chainsaw_test(name: str) -> Object:
    """One step, `create` in place of `apply`, and no templating: the fastest way that we found to say it."""

    def pod(pod_name: str, claim: str) -> Object:
        spec = {"nodeSelector": {builders.HOSTNAME_LABEL: name}, "terminationGracePeriodSeconds": 0}
        # Cheaper than taking the not-ready taint off the new node.
        spec |= {"tolerations": [{"operator": "Exists"}]}
        return merged(builders.pod(pod_name, claims=[claim]), {"spec": spec})

    def asserted(pod_name: str, **fields: Object) -> Object:
        return {
            "assert": {
                "resource": {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": pod_name}, **fields}
            }
        }

    set_up = [
        new_object("ServiceAccount", "default"),
        builders.node(name),
        builders.device_class(name, 'device.driver == "gpu.example.com"'),
        builders.resource_slice(name, name, [{"name": "d0"}]),
        *(builders.claim(claim, [builders.request("gpu", name)]) for claim in ("first", "second")),
    ]
    refusal = {
        "(conditions[?type == 'PodScheduled'] || `[]`)": [
            {"(contains(message || '', 'cannot allocate all claims'))": True}
        ]
    }
    operations = [
        *({"create": {"resource": obj}} for obj in (*set_up, pod("a", "first"))),
        asserted("a", spec={"nodeName": name}),
        {"create": {"resource": pod("b", "second")}},
        asserted("b", status=refusal),
    ]
    spec = {"template": False, "steps": [{"try": operations}]}
    return {
        "apiVersion": "chainsaw.kyverno.io/v1alpha1",
        "kind": "Test",
        "metadata": {"name": name},
        "spec": spec,
    }


def _time(tool: str, options: list[str], folder: Path, count: int) -> float:
    """In milliseconds. Each tool exits with an error unless every scenario passes."""
    command = {
        "schedspec": [SCHEDSPEC, "run", "suite.feature", "--target", "local"],
        "chainsaw": ["chainsaw", "test", "--quiet", "chainsaw"],
        BARE: [sys.executable, str(Path(__file__).with_name("bare_calls.py")), str(count)],
    }[tool]
    with _plane() as environment:
        start = time.perf_counter()
        subprocess.run(
            [*command, *options], cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL
        )
        return (time.perf_counter() - start) * 1000


@contextmanager
def _plane() -> Iterator[dict[str, str]]:
    """The environment in which both tools find a plane of the benchmark's own, and no other cluster."""
    with tempfile.TemporaryDirectory() as state:
        environment = os.environ | {"XDG_STATE_HOME": state}
        said = subprocess.check_output([SCHEDSPEC, "up"], env=environment, text=True)
        try:
            yield environment | {"KUBECONFIG": said.partition("KUBECONFIG=")[2].strip().strip("'")}
        finally:
            subprocess.run([SCHEDSPEC, "down"], env=environment, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    print(*lines(measure(sys.argv[1:] or COMPARISONS)), sep="\n")
