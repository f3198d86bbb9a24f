"""A scenario's own part of a cluster, under the short names that its author wrote.

Sandboxes share one namespace, because deleting a namespace takes seconds. A sandbox gets real namespaces of
its own only when it names one, or holds something that acts on a whole namespace.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Protocol

from schedspec.cluster.client.creating import create_node, create_when_admitted, ensure_account
from schedspec.cluster.labels import SANDBOX_LABEL
from schedspec.cluster.sandbox import admission
from schedspec.cluster.sandbox.admission import needs_exclusive
from schedspec.cluster.sandbox.dispatcher import WatchDispatcher
from schedspec.cluster.sandbox.isolation import Isolation, strip
from schedspec.cluster.sandbox.naming import DEFAULT_NAMESPACE
from schedspec.cluster.sandbox.rules import KINDS_OF_EVERY_RUN, rules_of
from schedspec.cluster.sandbox.view import SandboxView
from schedspec.cluster.sandbox.workspace import namespace_labels
from schedspec.cluster.timeouts import TIMEOUTS
from schedspec.errors import ApiError, InputError, TargetError, Unsupported
from schedspec.kube.kinds import ALL_KINDS, PLACED_KINDS, new_object
from schedspec.kube.objects import (
    Change,
    Object,
    dig,
    key_of,
    kind_of,
    labels_of,
    merged,
    name_of,
    revision_of,
)
from schedspec.schedulers.adapter import SchedulerAdapter

_SERVER_METADATA = dict.fromkeys(("uid", "resourceVersion", "creationTimestamp", "managedFields"))
MADE_ON_DEMAND = ("Namespace", "ServiceAccount")
"""The sandbox makes these when they are first named, so a scenario's own may come second."""


class Barrier(Protocol):
    """What a sandbox needs of `CacheBarrier`, which itself keeps its objects in a sandbox."""

    def sync(self, scheduler: str, kinds: set[str], taint_rules: Iterable[Object]) -> None: ...


class Sandbox(SandboxView):
    def __init__(
        self, workspace: WatchDispatcher, scheduler: str, barrier: Barrier | None, *, exclusive: bool
    ) -> None:
        super().__init__(workspace)
        self.scheduler, self.exclusive = scheduler, exclusive
        self.finalizers: set[str] = set()
        """Those that the scenario has set itself."""
        self.watched_namespaces: set[str] = set()
        """The full names of those that are watched for it alone, even if the scenario has deleted them."""
        self.proven = False
        """The scheduler has shown that it is alive."""
        self.cleanup = ExitStack()
        """What must be undone before the sandbox is torn down, such as a fault."""
        self._barrier = barrier
        self._in_batch = False

    @property
    def adapter(self) -> SchedulerAdapter:
        """That of the scheduler that gets the sandbox's pods."""
        return self.capabilities.scheduler_named(self.scheduler)

    def create(self, obj: Object, gang: str | None = None) -> Object:
        """Before a pod or Reservation is made, the scheduler is shown to have seen all that came earlier.

        The scheduler's adapter may add objects that go with it. `gang` is passed on to the adapter.
        """
        self.prepare([obj])
        if admission.is_built_in(obj):
            return obj
        *companions, obj = self.adapter.dress(self.naming.located(obj), gang)
        for companion in companions:
            # An earlier pod of the same name may have left its group behind.
            if (kind_of(companion), name_of(companion)) in self.written:
                self.delete(kind_of(companion), name_of(companion))
            self._create(companion)
            self._unsynced.discard(kind_of(companion))
        return self._create(obj)

    def prepare(self, objects: Iterable[Object]) -> None:
        """Checks that these can be held, and leaves the shared namespace if one of them needs that.

        Call it with all the objects of a file, so that their order does not matter.
        """
        for obj in objects:
            spec = admission.served_kind(obj, self.cluster, self.capabilities)
            if spec.id not in ALL_KINDS:
                self.naming.other_kinds[spec.id] = spec
            whole = rules_of(spec.id).whole_namespace
            if spec.id == "Namespace":
                namespace = name_of(obj)
            elif spec.namespaced and (whole(obj) if callable(whole) else whole):
                namespace = self.naming.located(obj)["metadata"]["namespace"]
            else:
                continue
            if namespace == DEFAULT_NAMESPACE:
                self._leave_shared_namespace(obj)

    def patch(self, kind: str, name: str, patch: Object, *, status: bool = False) -> Object:
        current = self.require(kind, name)
        if not status and (wanted := merged(current, patch)) != self._confined(wanted, new=False):
            raise needs_exclusive(f"this change to {kind} {name!r}")
        full = self.isolate(kind, self.naming.expand(current, patch), whole=False)
        with self._short_errors():
            patched = self.cluster.patch(self.naming.key(kind, name), full, status=status)
        self._unsynced.add(kind)
        written = self._wrote(patched, patch)
        return written if status else self._ready(written)

    def delete(self, kind: str, name: str, *, grace: int | None = None) -> None:
        """Returns once the object is gone, or is kept only by a finalizer or its grace period."""
        uid = self.require(kind, name)["metadata"]["uid"]
        self.written.pop((kind, name), None)
        self.cluster.delete(self.naming.key(kind, name), grace=grace)
        self._unsynced.add(kind)

        def is_going() -> bool:
            metadata = dig(self.get(kind, name), "metadata") or {}
            # Even a pod with no grace period is marked first, and goes a moment later.
            lingers = metadata.get("finalizers") or (
                grace != 0 and metadata.get("deletionGracePeriodSeconds")
            )
            return metadata.get("uid") != uid or bool("deletionTimestamp" in metadata and lingers)

        self._await_watch(is_going, kind)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Pods made inside follow each other with no canary between them."""
        self.sync_scheduler()
        self._in_batch = True
        try:
            yield
        finally:
            self._in_batch = False

    def adopt(self, worker: str, name: str) -> None:
        """Lends the sandbox a real worker, under a short name, until it is torn down."""
        if not self.exclusive:
            raise needs_exclusive("a real worker")
        self.workspace.follow("Node", None)
        self.naming.real_nodes[name] = worker
        label = {"metadata": {"labels": {SANDBOX_LABEL: self.naming.label}}}
        self._record(Change("ADDED", self.cluster.patch(self.naming.key("Node", name), label)))
        self._unsynced.add("Node")

    def isolate(self, kind: str, obj: Object, *, whole: bool) -> Object:
        """A new object, or a patch, with what keeps it to this sandbox."""
        isolation = Isolation(
            watched=self.workspace.labels,
            sandbox=self.naming.label,
            nodes=None if self.exclusive else self._node_names(),
            foreign_devices=not self.capabilities.owned,
            whole=whole,
        )
        return isolation.apply(kind, obj)

    def sync_scheduler(self, *, afresh: bool = False) -> None:
        """Waits until the scheduler has seen all that has changed. With `afresh`, it must answer in any case."""
        self.sync()
        if self._barrier and (self._unsynced or afresh or not self.proven):
            kinds, self._unsynced = self._unsynced, set()
            kinds |= self.kinds_that_count_pods() if "Pod" in kinds else set()
            self.is_caught_up = False
            self._barrier.sync(self.scheduler, kinds, self.objects("DeviceTaintRule"))
            if afresh and self.adapter.works_in_cycles:
                self._barrier.sync(self.scheduler, set(), ())  # The cycle that bound the first has ended.
            self.sync()
        self.proven = True

    def _node_names(self) -> list[str]:
        names = [name for kind, name in self.written if kind == "Node"]
        return list(map(self.naming.full, names or ["no-node"]))

    def kinds_that_count_pods(self) -> set[str]:
        """Those in the sandbox whose plugin may refuse a pod before it has counted it: see `counts_pods`."""
        return {kind for kind, _ in self.written if rules_of(kind).counts_pods} if self._barrier else set()

    def _create(self, obj: Object) -> Object:
        kind, obj = kind_of(obj), self.naming.located(obj)
        rules, namespace = rules_of(kind), obj["metadata"].get("namespace")
        if namespace == self.naming.short_namespace:
            self.naming.real_namespace()
        elif namespace and ("Namespace", namespace) not in self.written:
            self._create(new_object("Namespace", namespace))
        if kind == "Namespace":
            labels = namespace_labels(name_of(obj)) | labels_of(obj)
            obj = merged(obj, {"metadata": {"labels": labels}})
        if kind in PLACED_KINDS and not self._in_batch:
            self.sync_scheduler()
        obj = admission.with_defaults(self._confined(obj, new=True))
        key = self.naming.key(kind, name_of(obj))
        for followed in (kind, *(rules.brings(obj) if rules.brings else ())):
            self._follow(followed, key.namespace)
        metadata = {**_SERVER_METADATA, "name": key.name, "namespace": key.namespace}
        full = self.isolate(kind, self.naming.expand(obj), whole=True)
        with self._short_errors():
            full = merged(full, {"apiVersion": self.cluster.api_version(kind), "metadata": metadata})
            created = self._send(full, obj)
        # A queued pod, and the claims that it names, need no proof: the scheduler's verdict is one.
        if kind not in ("ResourceClaim", *PLACED_KINDS) or dig(obj, "spec", "nodeName"):
            self._unsynced.add(kind)
        elif kind == "Pod":
            self._unsynced |= self.kinds_that_count_pods()
        return self._ready(self._wrote(created, obj))

    def _record(self, change: Change) -> None:
        super()._record(Change(change.type, self.adapter.undress(change.object)))
        # A scheduler without a queue does not wait for a claim. It refuses the pod, or even forgets it.
        if (
            change.type == "ADDED"
            and change.object["kind"] == "ResourceClaim"
            and self.adapter.works_in_cycles
        ):
            self._unsynced.add("ResourceClaim")

    def _follow(self, kind: str, namespace: str | None) -> None:
        if namespace and namespace != self.workspace.namespace:
            self.watched_namespaces.add(namespace)
        try:
            self.workspace.follow(kind, namespace)
        except ApiError as error:
            if error.status == 403 and kind not in KINDS_OF_EVERY_RUN:
                raise Unsupported(f"needs the right to use {kind} objects") from None
            raise

    def _send(self, full: Object, short: Object) -> Object:
        kind, key = kind_of(full), key_of(full)
        if kind == "Node":
            return create_node(self.cluster, full)
        if kind in MADE_ON_DEMAND and self.cluster.get(key):
            return self.cluster.patch(key, merged(full, {"status": None}))
        if kind == "Pod":
            account = dig(full, "spec", "serviceAccountName") or dig(full, "spec", "serviceAccount")
            if is_named := account and account != "default":
                ensure_account(self.cluster, str(key.namespace), account)
            if is_named or ("PriorityClass", dig(short, "spec", "priorityClassName")) in self.written:
                return create_when_admitted(self.cluster, full)
        if kind == "PodGroup" and ("PriorityClass", dig(short, "spec", "priorityClassName")) in self.written:
            return create_when_admitted(self.cluster, full)
        created = self.cluster.create(full)
        if kind == "Namespace":
            ensure_account(self.cluster, key.name)
        return created

    def _leave_shared_namespace(self, cause: Object) -> None:
        naming = self.naming
        if naming.namespace != self.workspace.namespace or not naming.prefix:
            return
        if naming.is_namespace_used:
            raise InputError(
                f'{cause["kind"]} "{name_of(cause)}" needs a namespace that no other scenario shares, and this'
                ' one already uses the shared one: begin the scenario with `Given a namespace "default"`'
            )
        naming.namespace = naming.full(DEFAULT_NAMESPACE)
        self._create(new_object("Namespace", DEFAULT_NAMESPACE))

    def _wrote(self, full: Object, sent: Object) -> Object:
        self.finalizers.update(dig(sent, "metadata", "finalizers") or ())
        obj = strip(self.naming.shorten(self.adapter.undress(full)))
        key = kind_of(obj), name_of(obj)
        self.written[key], self.is_caught_up = obj, False
        self._unshown.append((key, revision_of(obj)))
        return obj

    def _ready(self, obj: Object) -> Object:
        kind, name = kind_of(obj), name_of(obj)
        if is_ready := rules_of(kind).is_ready:
            self.sync()
            if not self.until(lambda: is_ready(self.get(kind, name) or obj), TIMEOUTS.answer):
                raise TargetError(f'no controller has written the status of {kind} "{name}"')
        return obj

    def _confined(self, obj: Object, *, new: bool) -> Object:
        others = (self.get(*key) or written for key, written in self.written.items())
        return obj if self.exclusive else admission.confined(obj, others, new=new)

    @contextmanager
    def _short_errors(self) -> Iterator[None]:
        try:
            yield
        except ApiError as error:
            raise ApiError(error.status, self.naming.shorten_text(error.message)) from None
