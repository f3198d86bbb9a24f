"""Manifests and dumps as people have them, turned into the objects that a cluster would hold."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from schedspec.errors import InputError
from schedspec.kube.gates import Gates
from schedspec.kube.manifests.gathering import Manifests, gather
from schedspec.kube.manifests.sources import Source, sources_at
from schedspec.kube.validation.schema import CheckExpression

__all__ = ["Manifests", "Source", "gather", "paused_collector", "read_manifests", "sources_at"]


@contextmanager
def paused_collector() -> Iterator[None]:
    """Objects hold no cycles, and looking for some doubles the time to build millions of them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_manifests(
    paths: Iterable[str | Path], gates: Gates | None = None, check_expression: CheckExpression | None = None
) -> Manifests:
    """Reads files, folders and "-" as one cluster. `gates` go on top of the defaults and a snapshot's own."""
    names: Sequence[str] = [str(path) for path in paths]
    with paused_collector():
        manifests = gather(sources_at(names), gates, check_expression, assume_nodes=True)
    if not manifests.objects and not manifests.origin.source:
        raise InputError("holds no object that takes part in scheduling", ", ".join(names))
    return manifests
