"""One workspace's watch, shared by sandboxes that live on different threads."""

import threading

from schedspec.cluster.client.queued_watch import QueuedWatch
from schedspec.cluster.sandbox.dispatcher import WatchDispatcher
from schedspec.cluster.sandbox.naming import Naming
from schedspec.cluster.sandbox.workspace import Workspace
from schedspec.cluster.timeouts import TIMEOUTS
from schedspec.errors import TargetError
from schedspec.kube.objects import Change


class WatchBroadcaster:
    """Polls the workspace on a thread of its own, until that is closed or its watch is lost."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._lock = threading.Lock()
        self._subscriptions: dict[str, Subscription] = {}
        self._failure: str | None = None
        threading.Thread(target=self._relay, name="schedspec-broadcaster", daemon=True).start()

    def connect(self, subscription: "Subscription") -> Naming:
        """A new naming, whose objects' changes go to `subscription`."""
        with self._lock:
            if self._failure:
                raise TargetError(self._failure)
            naming = self.workspace.listen(subscription.changes.put)
            self._subscriptions[naming.prefix] = subscription
        return naming

    def disconnect(self, naming: Naming) -> None:
        with self._lock:
            self.workspace.forget(naming)
            self._subscriptions.pop(naming.prefix, None)

    def _relay(self) -> None:
        try:
            while True:
                self.workspace.poll(TIMEOUTS.answer)
        except Exception as error:  # Whatever ends this thread must reach those who wait for it.
            with self._lock:
                self._failure, self.workspace.broken = str(error), True
                for subscription in self._subscriptions.values():
                    subscription.fail(self._failure)


class Subscription(WatchDispatcher):
    """One thread's view of a broadcaster's workspace: it gets the changes of its own sandboxes."""

    def __init__(self, broadcaster: WatchBroadcaster) -> None:
        self._broadcaster, self.changes = broadcaster, QueuedWatch()
        shared = broadcaster.workspace
        super().__init__(
            shared.cluster,
            shared.capabilities,
            shared.run,
            shared.check,
            shared.namespace,
            shared.labels,
            self.changes,
        )

    def fail(self, cause: str) -> None:
        """It is broken at once, so that a teardown does not wait on it."""
        self.broken = True
        self.changes.fail(cause)

    def follow(self, kind: str, namespace: str | None) -> None:
        self._broadcaster.workspace.follow(kind, namespace)

    def unfollow(self, namespace: str) -> None:
        self._broadcaster.workspace.unfollow(namespace)

    def new_naming(self) -> Naming:
        return self._broadcaster.connect(self)

    def prefix_of(self, change: Change) -> str:
        return self._broadcaster.workspace.prefix_of(change)

    def forget(self, naming: Naming) -> None:
        self._broadcaster.disconnect(naming)
        super().forget(naming)
