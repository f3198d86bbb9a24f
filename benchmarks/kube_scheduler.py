"""Times `schedspec simulate` and a real kube-scheduler on the same objects, at 1,000 nodes.

    python -m benchmarks.kube_scheduler [WORKLOAD...]

The scheduler is timed from its first verdict to its last, with every object already in the API server.
`simulate` is timed as a whole process.
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.live import SCHEDULER, plane_with
from benchmarks.simulate import simulated
from benchmarks.workloads import WORKLOADS
from schedspec.cluster.polling import comes_true
from schedspec.cluster.timeouts import TIMEOUTS
from schedspec.errors import TargetError
from schedspec.kube.claims import generated_names
from schedspec.kube.objects import name_of
from schedspec.kube.pods import node_of, rejection_of

PODS = 4_000
SHAPES = {"two_gpus": 60, "distinct_requests": 20, "small_apps": 20, "backlog": 20, "channels": 20}
"""The scheduler is stopped when it has taken so many times as long as `simulate`."""


def real_seconds(workload: str, longest: float) -> tuple[float, int]:
    """Also returns how many pods got a verdict."""
    with plane_with(WORKLOADS[workload](PODS)) as target:
        cluster = target.cluster

        def have_claims() -> bool:
            pods = cluster.list("Pod", "default")
            return all(generated_names(pod) for pod in pods if pod["spec"].get("resourceClaims"))

        if not comes_true(have_claims, TIMEOUTS.start):
            raise TargetError("the pods did not get their claims")
        with closing(cluster.watch(["Pod"], "default", {})) as watch:
            target.programs[SCHEDULER].ensure_running()
            answered: set[str] = set()
            start = seconds = 0.0
            while len(answered) < PODS and seconds < longest:
                if not (changes := watch.poll(TIMEOUTS.answer)):
                    raise TargetError(f"the scheduler stopped after {len(answered)} of {PODS} pods")
                start = start or time.perf_counter()
                answered.update(name_of(pod) for _, pod in changes if node_of(pod) or rejection_of(pod))
                seconds = time.perf_counter() - start
    return seconds, len(answered)


if __name__ == "__main__":
    for name in sys.argv[1:] or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            ours = simulated(name, PODS, Path(folder)).seconds
        theirs, pods = real_seconds(name, SHAPES.get(name, 20) * ours)
        real = f"{SCHEDULER} {theirs:6.2f} s for {pods} pods"
        print(
            f"{name:18} simulate {ours:5.2f} s  {real}  {'over ' * (pods < PODS)}{theirs / ours:.1f}x",
            flush=True,
        )
