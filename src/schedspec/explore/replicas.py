"""A pod or Reservation as its controller would make it again."""

from schedspec.kube import koordinator
from schedspec.kube.objects import Object, merged

_STAMPS = (
    "uid",
    "resourceVersion",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "finalizers",
)
_PLACEMENT = (koordinator.RESERVATION_ALLOCATED, koordinator.DEVICE_ALLOCATED)


def replica(obj: Object, name: str | None = None) -> Object:
    """With no node, status or identity of its own. Without a `name` it keeps the old one."""
    metadata: Object = {**dict.fromkeys(_STAMPS), "name": name or obj["metadata"]["name"]}
    if "annotations" in obj["metadata"]:
        metadata["annotations"] = dict.fromkeys(_PLACEMENT)
    return merged(
        obj,
        {"metadata": metadata, "status": None}
        | ({"spec": {"nodeName": None}} if obj["kind"] == "Pod" else {}),
    )
