"""What a sandbox knows of its objects, and the waits that bring that up to date."""

from collections.abc import Callable, Iterator

from schedspec.cluster.labels import SANDBOX_LABEL
from schedspec.cluster.sandbox.dispatcher import T, WatchDispatcher
from schedspec.cluster.sandbox.history import History
from schedspec.cluster.sandbox.isolation import prefix_of, strip
from schedspec.cluster.sandbox.rules import rules_of
from schedspec.cluster.timeouts import TIMEOUTS
from schedspec.errors import InputError, TargetError
from schedspec.kube.claims import allocation_of
from schedspec.kube.kinds import PLACED_KINDS
from schedspec.kube.objects import Change, Key, Object, dig, kind_of, name_of, revision_of
from schedspec.kube.pods import claim_names, pod_requests
from schedspec.wording import some_of


class SandboxView:
    """The reading half of `Sandbox`. A name is short: `db`, or `team-a/db` outside the default namespace."""

    def __init__(self, workspace: WatchDispatcher) -> None:
        self.workspace = workspace
        self.cluster, self.capabilities = workspace.cluster, workspace.capabilities
        self.naming = workspace.listen(self._record)
        self.history = History()
        self.written: dict[tuple[str, str], Object] = {}
        """What the scenario has made and not deleted, by kind and name, as of its last write."""
        self.is_caught_up = False
        """Nothing has been written or awaited since `catch_up_with_scheduler`."""
        self._unsynced: set[str] = set()
        """The kinds with a change that the scheduler may not have seen."""
        self._unshown: list[tuple[tuple[str, str], int]] = []
        """The scenario's own writes that the watch may not have shown yet."""

    @property
    def revision(self) -> int:
        """All that is known to have happened is at or before this revision."""
        return max([self.history.revision, *map(revision_of, self.written.values())])

    @property
    def own_namespaces(self) -> list[str]:
        """The short names of the namespaces that the sandbox shares with no other."""
        return [name for kind, name in self.written if kind == "Namespace"]

    def get(self, kind: str, name: str) -> Object | None:
        """The last state that the watch has shown. `catch_up` makes that the present one."""
        return self.history.current.get((kind, name))

    def find(self, key: Key) -> Object | None:
        """`get`, for code that follows references. A sandbox's names hold their namespace already."""
        return self.get(key.kind, key.name)

    def require(self, kind: str, name: str) -> Object:
        self.sync()
        if (obj := self.get(kind, name)) is None:
            raise self.missing(kind, name)
        return obj

    def missing(self, kind: str, name: str) -> InputError:
        """The error for a name that no object has."""
        tail = name.rpartition("/")[2]
        others = [each for each in map(name_of, self.objects(kind)) if each.rpartition("/")[2] == tail]
        hint = f"; did you mean {some_of(list(map(repr, others)))}?" if others else ""
        return InputError(f"there is no {kind} {name!r}{hint}")

    def objects(self, kind: str | None = None) -> list[Object]:
        """Those of one kind, or all but the events."""
        current = self.history.current.items()
        return [obj for (each, _), obj in current if (each == kind if kind else each != "Event")]

    def manifests(self) -> list[Object]:
        """`objects` as Kubernetes has them, with no `namespace/` in any name."""
        return list(map(self.naming.unqualify, self.objects()))

    def until(self, condition: Callable[[], T], timeout: float | None = None) -> T:
        """Follows the watch until `condition` gives something true or time is up, and returns its last value."""
        self.is_caught_up = False

        def checked() -> T:
            self.workspace.check()
            return condition()

        return self.workspace.until(checked, TIMEOUTS.outcome if timeout is None else timeout)

    def sync(self) -> None:
        """Waits until the history holds the scenario's own writes, and takes in all else that has arrived."""
        while self._unshown:
            self._await_revision(*self._unshown.pop())
        while self.workspace.poll(0):
            pass

    def catch_up(self, *kinds: str) -> None:
        """Waits until the history holds all that has happened to these kinds, whoever did it."""
        for kind in kinds:
            # An object that is known and no longer listed has a deletion still to come.
            revisions = {name_of(obj): revision_of(obj) + 1 for obj in self.objects(kind)}
            for name, revision in (revisions | self.listed_revisions(kind)).items():
                if kind != "Node" or name not in self.naming.real_nodes:
                    self._await_revision((kind, name), revision)

    def catch_up_with_scheduler(self) -> None:
        """`catch_up` for the kinds that schedulers and controllers write."""
        present = {kind for kind, _ in self.history.revisions} | {kind for kind, _ in self.written}
        self.catch_up(*present.intersection(PLACED_KINDS))
        if "ResourceClaim" in present or any(map(claim_names, self.objects("Pod"))):
            self.catch_up("ResourceClaim")
        self.is_caught_up = True

    def listed_revisions(self, kind: str) -> dict[str, int]:
        """Those of the sandbox's objects as the server holds them now, by short name."""
        naming, revisions = self.naming, {}
        # Without the label, the answer holds the objects of every other sandbox too.
        is_labelled = (
            self._has_only_own_claims() if kind == "ResourceClaim" else not rules_of(kind).unlabelled
        )
        labels = {SANDBOX_LABEL: naming.label} if is_labelled else None
        others = self.own_namespaces if naming.is_namespaced(kind) else ()
        for scope in ("", *(f"{name}/" for name in others if name != naming.short_namespace)):
            for obj in self.cluster.list(kind, naming.key(kind, scope).namespace, labels):
                if prefix_of(obj) == naming.prefix and name_of(obj) not in naming.real_nodes.values():
                    revisions[scope + name_of(obj).removeprefix(naming.prefix)] = revision_of(obj)
        return revisions

    def _has_only_own_claims(self) -> bool:
        """Whether the scenario has itself written every claim that its objects have had or may get."""
        own = {name for kind, name in self.written if kind == "ResourceClaim"}
        objects = (*self.written.values(), *(change.object for change in self.history))
        return all(own.issuperset(_claims_of(obj)) for obj in objects)

    def _record(self, change: Change) -> None:
        kind, full_name = kind_of(change.object), name_of(change.object)
        if kind == "ResourceClaim" and not full_name.startswith(self.naming.prefix):
            self.naming.unprefixed.add(full_name)
        obj = strip(self.naming.shorten(change.object))
        was_allocated = allocation_of(self.get(kind, name_of(obj)))
        released = was_allocated and not allocation_of(obj)
        if kind == "Reservation" or released or (change.type == "DELETED" and kind != "Event"):
            self._unsynced.add(kind)
        self.history.record(Change(change.type, obj))

    def _await_revision(self, key: tuple[str, str], revision: int) -> None:
        self._await_watch(lambda: self.history.revisions.get(key, 0) >= revision, key[0])

    def _await_watch(self, shown: Callable[[], bool], kind: str) -> None:
        if not shown() and not self.until(shown, TIMEOUTS.answer):
            raise TargetError(
                f"the watch of {kind} fell silent: it missed a change for {TIMEOUTS.answer:g} s"
            )


def _claims_of(obj: Object) -> Iterator[str | None]:
    """None stands for a claim that may yet be generated, from a template or for an extended resource."""
    if obj["kind"] == "ResourceClaim":
        yield name_of(obj)
    elif obj["kind"] in ("Pod", "PodGroup"):
        yield from (entry.get("resourceClaimName") for entry in dig(obj, "spec", "resourceClaims") or ())
        yield from (None for name in pod_requests(obj.get("spec") or {}) if "/" in name)
