"""Removing all that a sandbox holds, within a time limit."""

from collections.abc import Container
from contextlib import suppress

from schedspec.cluster.labels import SANDBOX_LABEL
from schedspec.cluster.sandbox.sandbox import Sandbox
from schedspec.cluster.timeouts import TIMEOUTS
from schedspec.errors import ApiError, SchedspecError, TargetError
from schedspec.kube.claims import CLAIM_FINALIZER
from schedspec.kube.kinds import KINDS
from schedspec.kube.objects import Key, Object, dig, kind_of, name_of
from schedspec.kube.pods import is_placed


def tear_down(sandbox: Sandbox) -> None:
    """Raises TargetError, naming each survivor and its finalizers."""
    try:
        for name in sandbox.naming.real_nodes:
            returned = {"metadata": {"labels": {SANDBOX_LABEL: None}}}
            sandbox.cluster.patch(sandbox.naming.key("Node", name), returned)
            sandbox.history.current.pop(("Node", name), None)
        remove(sandbox)
    finally:
        for namespace in sandbox.watched_namespaces:
            sandbox.workspace.unfollow(namespace)
        # Nobody waits for these, which takes seconds. The end of the run checks that they have gone.
        for namespace in map(sandbox.naming.full, sandbox.own_namespaces):
            with suppress(SchedspecError):
                sandbox.cluster.delete(Key("Namespace", None, namespace))
        sandbox.workspace.forget(sandbox.naming)


def remove(sandbox: Sandbox, only: Container[tuple[str, str]] | None = None) -> None:
    """Deletes all objects but the namespaces, and those that controllers add meanwhile.

    `only` limits that to the objects with these kinds and names.
    """
    deleted: set[str] = set()

    def is_chosen(kind: str, name: str) -> bool:
        return kind != "Namespace" and (only is None or (kind, name) in only)

    def survivors() -> list[Object]:
        known = {key: obj for key, obj in sandbox.written.items() if key not in sandbox.history.revisions}
        objects = [*sandbox.objects(), *known.values()]
        # Newest first, so that a pool loses its counters before its devices and is never seen broken.
        chosen = [obj for obj in reversed(objects) if is_chosen(kind_of(obj), name_of(obj))]
        return sorted(chosen, key=_rank)

    def all_gone() -> bool:
        for obj in survivors():
            if obj["metadata"]["uid"] not in deleted:
                deleted.add(obj["metadata"]["uid"])
                discard(sandbox, obj)
            elif "deletionTimestamp" in obj["metadata"] and obj["metadata"]["resourceVersion"] not in deleted:
                deleted.add(obj["metadata"]["resourceVersion"])
                _drop_own_finalizers(sandbox, obj)
        return not survivors()

    if all_gone() or (not sandbox.workspace.broken and sandbox.workspace.until(all_gone, TIMEOUTS.teardown)):
        sandbox.written = {key: obj for key, obj in sandbox.written.items() if not is_chosen(*key)}
    elif not sandbox.workspace.broken:
        named = (
            f"{obj['kind']} {sandbox.naming.full(name_of(obj))} (finalizers: {obj['metadata'].get('finalizers', [])})"
            for obj in survivors()
        )
        raise TargetError(f"still there after {TIMEOUTS.teardown:g} s: {', '.join(named)}")


def discard(sandbox: Sandbox, obj: Object) -> None:
    """Deletes one object, with no wait."""
    _drop_own_finalizers(sandbox, obj)
    sandbox.cluster.delete(sandbox.naming.key(kind_of(obj), name_of(obj)), grace=0)


def _rank(obj: Object) -> int:
    """Pending pods go first, so that nothing wakes them.

    Claims with no owner go next, or the controller would release each one just before it is deleted.
    """
    if obj["kind"] == "Pod" and not is_placed(obj):
        return -2
    if obj["kind"] == "ResourceClaim" and not dig(obj, "metadata", "ownerReferences"):
        return -1
    return list(reversed(KINDS)).index(kind_of(obj)) if kind_of(obj) in KINDS else 0


def _drop_own_finalizers(sandbox: Sandbox, obj: Object) -> None:
    """Another party's finalizer is theirs to remove."""
    ours = {CLAIM_FINALIZER, *sandbox.finalizers}
    present = obj["metadata"].get("finalizers") or []
    if ours.intersection(present):
        others = [finalizer for finalizer in present if finalizer not in ours]
        with suppress(ApiError):  # It has gone meanwhile, or changed; a change brings us back here.
            patch = {"metadata": {"finalizers": others or None}}
            sandbox.cluster.patch(sandbox.naming.key(kind_of(obj), name_of(obj)), patch)
