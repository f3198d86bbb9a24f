"""One process's place in a cluster: a namespace, and the one watch that feeds its sandboxes."""

import secrets
from collections.abc import Callable
from itertools import count
from typing import TypeVar

from schedspec.cluster.capabilities import Capabilities
from schedspec.cluster.interface import Cluster
from schedspec.cluster.naming import Naming
from schedspec.cluster.narrowing import RUN_LABEL
from schedspec.errors import ApiError, TargetError
from schedspec.kube.builders import labelled
from schedspec.kube.kinds import KINDS, new_object
from schedspec.kube.objects import Change, Key, merged, name_of

T = TypeVar("T")

SANDBOX_KINDS = tuple(kind for kind in KINDS if kind not in ("Namespace", "ServiceAccount"))

_NAMESPACE_LABELS = {
    "resource.kubernetes.io/admin-access": "true",
    # For host ports alone: in all else, pods meet the restricted standard.
    "pod-security.kubernetes.io/enforce": "privileged",
}
# A wait looks this often at whether the target's programs still run.
_HEALTH_INTERVAL = 0.5


class Workspace:
    """Sandboxes share the namespace, because deleting one takes seconds and loads the API server."""

    def __init__(
        self, cluster: Cluster, capabilities: Capabilities, run: str, check: Callable[[], None]
    ) -> None:
        self.cluster, self.capabilities, self.run = cluster, capabilities, run
        self.check = check
        """Raises TargetError if one of the target's programs has ended."""
        self._tag = f"s{secrets.token_hex(4)}"
        self.namespace = f"schedspec-{secrets.token_hex(5)}"
        self._serials = count()
        self._listeners: dict[str, Callable[[Change], None]] = {}
        self.broken = False
        """The watch has failed, so no history from here on can be trusted."""

        cluster.create(
            labelled(new_object("Namespace", self.namespace), {RUN_LABEL: run, **_NAMESPACE_LABELS})
        )
        self._ensure_service_account()
        served = [kind for kind in SANDBOX_KINDS if cluster.api_version(kind)]
        self._watch = cluster.watch(served, self.namespace, {RUN_LABEL: run})

    def listen(self, listener: Callable[[Change], None]) -> Naming:
        """A new prefix; changes to the objects that bear it go to `listener`."""
        prefix = f"{self._tag}x{next(self._serials)}-"
        self._listeners[prefix] = listener
        return Naming(self.namespace, prefix)

    def forget(self, naming: Naming) -> None:
        self._listeners.pop(naming.prefix, None)

    def poll(self, timeout: float) -> bool:
        """Hands out what has changed, waiting up to `timeout` for it; False if nothing had."""
        try:
            changes = self._watch.poll(
                min(timeout, _HEALTH_INTERVAL) if self.capabilities.is_real else timeout
            )
        except TargetError:
            self.broken = True
            raise
        for change in changes:
            if listener := self._listeners.get(name_of(change.object).partition("-")[0] + "-"):
                listener(change)
        return bool(changes)

    def until(self, condition: Callable[[], T], timeout: float) -> T:
        deadline = self.cluster.now() + timeout
        while not (result := condition()) and (left := deadline - self.cluster.now()) > 0:
            self.poll(left)
        return result

    def close(self) -> None:
        self._watch.close()
        self.cluster.delete(Key("Namespace", None, self.namespace))

    def _ensure_service_account(self) -> None:
        account = merged(new_object("ServiceAccount", "default"), {"metadata": {"namespace": self.namespace}})
        try:
            self.cluster.create(account)
        except ApiError as error:
            if error.status != 409:  # A full control plane makes one too, and may come first.
                raise
