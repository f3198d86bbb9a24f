"""A sandbox without walls: steps act on a notebook's whole cluster, under the objects' own names.

It is only ever put up on the reference model, or on a cluster that the notebook started for itself.
"""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass

from schedspec.cluster.canary import Canary
from schedspec.cluster.naming import Naming
from schedspec.cluster.narrowing import RUN_LABEL, SANDBOX_LABEL, Narrowing
from schedspec.cluster.sandbox import Sandbox
from schedspec.cluster.teardown import remove
from schedspec.cluster.workspace import SANDBOX_KINDS, Workspace
from schedspec.explore.replay import ensure_namespace, guest_workspace
from schedspec.kube.builders import labelled
from schedspec.kube.objects import Change, Object, labels_of, name_of, revision_of
from schedspec.targets.interface import Target


@dataclass(frozen=True)
class _OwnNames(Naming):
    def shorten(self, obj: Object) -> Object:
        return obj

    def shorten_text(self, text: str) -> str:
        return text


@dataclass(frozen=True)
class _NoNarrowing(Narrowing):
    def apply(self, kind: str, obj: Object) -> Object:
        # On kind, this label gets a synthetic node its heartbeat.
        return labelled(obj, {RUN_LABEL: self.run}) if kind == "Node" and self.whole else obj


class _WholeCluster(Workspace):
    def __init__(self, target: Target, namespace: str) -> None:
        self.cluster, self.capabilities, self.run = target.cluster, target.capabilities, target.run
        self.check, self.namespace, self.broken = target.check, namespace, False
        ensure_namespace(self.cluster, namespace)
        self.kinds = [kind for kind in SANDBOX_KINDS if self.cluster.api_version(kind)]
        self._watch = self.cluster.watch(self.kinds, namespace, {})

    def listen(self, listener: Callable[[Change], None]) -> Naming:
        self._listener = listener
        return _OwnNames(self.namespace, "")

    def poll(self, timeout: float) -> bool:
        # A second at most, so that a wait on a real cluster notices a program that has ended.
        changes = self._watch.poll(min(timeout, 1) if self.capabilities.is_real else timeout)
        for change in changes:
            if SANDBOX_LABEL not in labels_of(change.object):  # Those are the canary's.
                self._listener(change)
        return bool(changes)

    def close(self) -> None:
        self._watch.close()


class Stage(Sandbox):
    workspace: _WholeCluster

    def __init__(self, target: Target, namespace: str = "default") -> None:
        self.target = target
        self._closing = ExitStack()
        self._made: set[tuple[str, str]] = set()
        self._only_own = False
        canary = None
        if target.capabilities.is_real:
            guest = self._closing.enter_context(closing(guest_workspace(target)))
            canary = self._closing.enter_context(closing(Canary(guest, target.log_tail)))
        workspace = _WholeCluster(target, namespace)
        self._closing.callback(workspace.close)
        super().__init__(workspace, target.capabilities.scheduler_name, canary, exclusive=True)
        present = [obj for kind in workspace.kinds for obj in self._listed(kind)]
        for obj in sorted(present, key=revision_of):
            self.history.record(Change("ADDED", obj))

    def create(self, obj: Object) -> Object:
        created = super().create(obj)
        self._made.add((created["kind"], name_of(created)))
        return created

    def objects(self, kind: str | None = None) -> list[Object]:
        objects = super().objects(kind)
        return (
            [obj for obj in objects if (obj["kind"], name_of(obj)) in self._made]
            if self._only_own
            else objects
        )

    def catch_up(self, *kinds: str) -> None:
        for kind in kinds:
            revisions = {name_of(obj): revision_of(obj) + 1 for obj in self.objects(kind)}
            revisions |= {name_of(obj): revision_of(obj) for obj in self._listed(kind)}
            for name, revision in revisions.items():
                if self.history.revisions.get((kind, name), 0) < revision:
                    self._await_revision((kind, name), revision)

    def strike(self) -> None:
        """Removes what steps have created here, and nothing else."""
        self.cleanup.close()
        self.sync()
        self._only_own = True
        try:
            remove(self)
        finally:
            self._only_own = False

    def close(self) -> None:
        with self._closing:
            self.cleanup.close()

    def _listed(self, kind: str) -> list[Object]:
        listed = self.cluster.list(kind, self.naming.key(kind, "").namespace)
        return [obj for obj in listed if SANDBOX_LABEL not in labels_of(obj)]

    def _narrowing(self, *, whole: bool) -> Narrowing:
        return _NoNarrowing(self.workspace.run, "", None, False, whole)
