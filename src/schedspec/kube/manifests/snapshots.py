"""The snapshot file: a List with a header that says where it came from and what it lacks."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from schedspec.kube.documents import write_whole
from schedspec.kube.manifests.sources import SNAPSHOT_VERSION, Entry
from schedspec.kube.objects import Object


class Origin(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """What is known of a set of objects as a whole."""

    source: str = ""
    """Such as a kubeconfig context or a scenario."""
    kubernetes: str = ""
    taken_at: str = ""
    modelled: bool = False
    """The placements and rejections are the reference model's, not a real scheduler's."""
    feature_gates: dict[str, bool] = {}
    unlisted: dict[str, str] = {}
    """The kinds that could not be listed, each with the reason. They are unknown, not empty."""

    def notes(self) -> list[str]:
        return [
            f"{kind} objects could not be listed, so answers that depend on them may be wrong: {reason}"
            for kind, reason in self.unlisted.items()
        ]


def read_origin(snapshot: Entry) -> Origin:
    if (version := snapshot.object["apiVersion"]) != SNAPSHOT_VERSION:
        cause = f"this snapshot is {version}, and this schedspec reads {SNAPSHOT_VERSION}; upgrade schedspec"
        raise snapshot.error(cause, ["apiVersion"])
    try:
        return msgspec.convert(snapshot.object.get("origin", {}), Origin)
    except msgspec.ValidationError as error:
        raise snapshot.error(f"the snapshot's origin is invalid: {error}", ["origin"]) from None


def snapshot_document(objects: Iterable[Object], origin: Origin) -> Object:
    header = {"apiVersion": SNAPSHOT_VERSION, "kind": "Snapshot", "origin": msgspec.to_builtins(origin)}
    return header | {"items": list(objects)}


def format_snapshot(objects: Iterable[Object], origin: Origin) -> bytes:
    """JSON with one object on each line, for grep and diff."""
    opening = msgspec.json.encode(snapshot_document((), origin)).removesuffix(b"]}")
    return b"%b\n%b\n]}\n" % (opening, b",\n".join(map(msgspec.json.encode, objects)))


def write_snapshot(path: str | Path, objects: Iterable[Object], origin: Origin | None = None) -> None:
    write_whole(path, format_snapshot(objects, origin or Origin()))
