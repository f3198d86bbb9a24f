"""Times `schedspec snapshot` against a live API server, and kubectl on the same objects if it is on PATH.

python -m benchmarks.snapshot [NODES]
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.live import plane_with
from benchmarks.simulate import launch, launch_program
from benchmarks.workloads import PODS_PER_NODE, SMALL, two_gpus
from schedspec.kube import builders
from schedspec.kube.objects import Object, merged


def cluster(nodes: int) -> Iterator[Object]:
    """Nodes with eight GPUs and four running pods each."""
    pods = nodes * PODS_PER_NODE
    yield from (obj for obj in two_gpus(pods) if obj["kind"] != "Pod")
    for number in range(pods):
        yield merged(builders.pod(f"pod-{number}", SMALL), {"spec": {"nodeName": f"node-{number % nodes}"}})


def main(nodes: int = 5_000) -> None:
    with plane_with(cluster(nodes)) as target, tempfile.TemporaryDirectory() as folder:
        server = ["--kubeconfig", str(target.info.kubeconfig), "--context", target.info.context]
        printed = Path(folder, "printed")
        costs = {
            "schedspec snapshot": launch(
                ["snapshot", "--force", "-o", Path(folder, "snapshot.json"), *server], printed
            )
        }
        if kubectl := shutil.which("kubectl"):
            listing = ["get", "nodes,pods,resourceslices", "-A", "-o", "json", "--cache-dir", folder]
            costs["kubectl get -o json"] = launch_program([kubectl, *listing, *server], printed)
    for name, (seconds, cpu_seconds, megabytes) in costs.items():
        print(f"{name:22} {seconds:6.2f} s {cpu_seconds:6.2f} s of CPU {megabytes:5.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
