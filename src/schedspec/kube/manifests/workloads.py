"""Deployments, ReplicaSets, StatefulSets and Jobs, as the pods that their controllers would still create."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import count, islice

from schedspec.kube.kinds import new_object
from schedspec.kube.objects import Key, Object, condition_of, dig, merged, name_of
from schedspec.kube.pods import is_finished

MAX_EXPANDED_PODS = 100_000


def running_counts(pods: Iterable[Object]) -> Counter[Key]:
    """How many live pods each workload has already."""
    counts: Counter[Key] = Counter()
    for pod in pods:
        metadata = pod["metadata"]
        if is_finished(pod) or "deletionTimestamp" in metadata:
            continue
        for owner in metadata.get("ownerReferences", ()):
            counts[Key(owner["kind"], metadata["namespace"], owner["name"])] += 1
            if owner["kind"] == "ReplicaSet":
                counts[Key("Deployment", metadata["namespace"], owner["name"].rpartition("-")[0])] += 1
    return counts


def wanted_pods(workload: Object) -> int:
    spec = workload["spec"]
    if workload["kind"] == "ReplicaSet" and "ownerReferences" in workload["metadata"]:
        return 0  # Its Deployment speaks for it.
    if workload["kind"] != "Job":
        return int(spec.get("replicas", 1))
    endings = (condition_of(workload, ending) for ending in ("Complete", "Failed"))
    if spec.get("suspend") or any(ending and ending["status"] == "True" for ending in endings):
        return 0
    parallelism = spec.get("parallelism", 1)
    return int(
        min(parallelism, spec.get("completions", parallelism) - (dig(workload, "status", "succeeded") or 0))
    )


def pods_of(workload: Object, how_many: int, taken: Container[Key]) -> Iterator[Object]:
    """Named NAME-0, NAME-1 and so on, passing over the names that are taken."""
    kind, name, namespace = workload["kind"], name_of(workload), workload["metadata"]["namespace"]
    template = workload["spec"]["template"]
    owner = {
        "apiVersion": workload["apiVersion"],
        "kind": "ReplicaSet" if kind == "Deployment" else kind,
        "name": f"{name}-simulated" if kind == "Deployment" else name,
        "uid": workload["metadata"].get("uid") or f"{kind}-{namespace}-{name}".lower(),
        "controller": True,
    }
    shared = {field: dig(template, "metadata", field) for field in ("labels", "annotations")}
    shared |= {"namespace": namespace, "ownerReferences": [owner]}
    indexes = count(dig(workload, "spec", "ordinals", "start") or 0)
    free = (index for index in indexes if Key("Pod", namespace, f"{name}-{index}") not in taken)
    for index in islice(free, how_many):
        pod = merged(new_object("Pod", f"{name}-{index}", spec=template["spec"]), {"metadata": shared})
        labels = _controller_labels(kind, name, index)
        yield merged(pod, {"metadata": {"labels": labels}}) if labels else pod


def _controller_labels(kind: str, name: str, index: int) -> dict[str, str]:
    if kind == "StatefulSet":
        return {
            "statefulset.kubernetes.io/pod-name": f"{name}-{index}",
            "apps.kubernetes.io/pod-index": str(index),
        }
    return dict.fromkeys(("job-name", "batch.kubernetes.io/job-name"), name) if kind == "Job" else {}
