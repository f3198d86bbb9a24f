"""Objects by key, with revisions, finalizers and graceful deletion. It trusts its callers: see `api`."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from schedspec.errors import ApiError
from schedspec.kube.kinds import KINDS
from schedspec.kube.objects import Key, Object, key_of, kind_of, merged
from schedspec.kube.pods import is_finished, node_of
from schedspec.kube.times import format_time
from schedspec.reference.apiserver.quota_usage import QuotaUsage
from schedspec.reference.apiserver.refusals import PolicyRefusal
from schedspec.reference.clock import Clock

Listener = Callable[[Object | None, Object | None], None]
Journal = list[tuple[Key, Object | None]]

_NAME_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"
_NAME_PAIRS = [first + second for first in _NAME_ALPHABET for second in _NAME_ALPHABET]
_LONGEST_NAME_PREFIX = 58
_DEFAULT_GRACE = 30
_UID_PREFIX = "5c4ed59e-c000-4000-8000-"
_OWN_UID = re.compile(f"{_UID_PREFIX}([0-9a-f]{{12}})")


def serial_of(obj: Object) -> int:
    """The revision in which a store like this one gave the object its uid, or 0 if none did."""
    own = _OWN_UID.fullmatch(obj["metadata"].get("uid") or "")
    return int(own[1], 16) if own else 0


def describe(key: Key) -> str:
    return f'{KINDS[key.kind].resource} "{key.name}"'


class Store:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.revision = 0
        self.objects: dict[str, dict[Key, Object]] = defaultdict(dict, {kind: {} for kind in KINDS})
        self.listeners: dict[str, list[Listener]] = defaultdict(list)
        """Each is told the old and new form of an object of its kind, within the write."""
        self.arrivals: dict[str, int] = {}
        """By uid, the revision in which each object was created: finer than its creationTimestamp."""
        self.instant_pods = False
        """Whether a bound pod is taken as ready, and a deleted one as gone, with no kubelet to say so."""
        self.unlisted: Mapping[str, str] = {}
        """Kinds of which the real cluster may have objects that are not here, each with the reason."""
        self.quotas = QuotaUsage(self.objects)
        self.refused: dict[Key, tuple[Object, PolicyRefusal]] = {}
        """The manifests that admission did not let in, as they were given, each with the reason."""
        self.journal: Journal | None = None
        """While it is a list, each write adds what it replaced."""
        self._by_namespace: dict[str, dict[str | None, list[Object]]] = {}

    def copy(self) -> "Store":
        twin = Store(Clock(self.clock.now))
        twin.revision, twin.instant_pods = self.revision, self.instant_pods
        twin.objects.update((kind, objects.copy()) for kind, objects in self.objects.items())
        twin.arrivals, twin.unlisted = self.arrivals.copy(), self.unlisted
        twin.quotas, twin.refused = self.quotas.copy(twin.objects), self.refused.copy()
        return twin

    def get(self, key: Key) -> Object | None:
        return self.objects[key.kind].get(key)

    def require(self, key: Key) -> Object:
        obj = self.objects[key.kind].get(key)
        if obj is None:
            raise ApiError(404, f"{describe(key)} not found")
        return obj

    def refusals(self) -> dict[Key, str]:
        """The API server's message for each of `refused` that has not been created since."""
        return {key: refusal.message for key, (_, refusal) in self.refused.items() if not self.get(key)}

    def all(self, kind: str) -> Collection[Object]:
        """A live view, in order of creation."""
        return self.objects[kind].values()

    def in_namespace(self, kind: str, namespace: str) -> Sequence[Object]:
        """For a kind that is seldom written."""
        if kind not in self._by_namespace:
            index = self._by_namespace[kind] = {}
            for key, obj in self.objects[kind].items():
                index.setdefault(key.namespace, []).append(obj)
        return self._by_namespace[kind].get(namespace, ())

    def add(self, obj: Object) -> Object:
        """Gives a new object the name, uid and creation time that it lacks, and a revision."""
        self.revision += 1
        metadata = {**obj["metadata"], "resourceVersion": str(self.revision)}
        kind = kind_of(obj)
        if not metadata.get("name"):
            metadata["name"] = self._unused_name(kind, metadata)
        if not metadata.get("uid"):
            metadata["uid"] = f"{_UID_PREFIX}{self.revision:012x}"
        if not metadata.get("creationTimestamp"):
            metadata["creationTimestamp"] = format_time(self.clock.now)
        key = Key(kind, metadata.get("namespace"), metadata["name"])
        if key in self.objects[kind]:
            raise ApiError(409, f"{describe(key)} already exists")
        self.arrivals[metadata["uid"]] = self.revision
        obj = {**obj, "metadata": metadata}
        self.write(key, None, obj)
        return obj

    def put(self, obj: Object) -> Object:
        """Replaces an object, status and all. One that was only waiting for its last finalizer goes."""
        key = key_of(obj)
        old = self.require(key)
        self.revision += 1
        metadata = {**obj["metadata"], "resourceVersion": str(self.revision)}
        obj = {**obj, "metadata": metadata}
        self.write(key, old, obj)
        if "deletionTimestamp" in metadata and not (
            metadata.get("finalizers") or metadata.get("deletionGracePeriodSeconds")
        ):
            self._drop(key, obj)
        return obj

    def patch(self, key: Key, patch: Object) -> Object:
        """A merge patch of any part of the object. One that changes nothing is not a write."""
        old = self.require(key)
        new = merged(old, patch)
        return old if new == old else self.put(new)

    def delete(self, key: Key, grace: int | None = None) -> None:
        obj = self.get(key)
        if obj is None:
            return
        metadata = obj["metadata"]
        grace = self._grace(obj, grace)
        if not (grace or metadata.get("finalizers")) or (self.instant_pods and key.kind == "Pod"):
            self._drop(key, obj)
        elif "deletionTimestamp" not in metadata or grace < metadata.get("deletionGracePeriodSeconds", 0):
            deadline = format_time(self.clock.now + grace)
            self.patch(
                key, {"metadata": {"deletionTimestamp": deadline, "deletionGracePeriodSeconds": grace}}
            )

    def write(self, key: Key, old: Object | None, new: Object | None) -> None:
        """The one place where an object changes."""
        if self.journal is not None:
            self.journal.append((key, old))
        if new is None:
            del self.objects[key.kind][key]
        else:
            self.objects[key.kind][key] = new
        self._by_namespace.pop(key.kind, None)
        self.quotas.observe(key, old, new)
        for listener in self.listeners[key.kind]:
            listener(old, new)

    def rewind(self, journal: Journal) -> None:
        """Undoes these writes, and tells no listener."""
        for key, old in reversed(journal):
            if old is None:
                self.objects[key.kind].pop(key, None)
            else:
                self.objects[key.kind][key] = old
        self._by_namespace.clear()
        self.quotas.restart()

    def _drop(self, key: Key, obj: Object) -> None:
        self.revision += 1
        self.write(key, obj, None)

    def _grace(self, obj: Object, asked: int | None) -> int:
        if obj["kind"] != "Pod" or not node_of(obj) or is_finished(obj):
            return 0
        return obj["spec"].get("terminationGracePeriodSeconds", _DEFAULT_GRACE) if asked is None else asked

    def _unused_name(self, kind: str, metadata: Object) -> str:
        prefix = metadata["generateName"][:_LONGEST_NAME_PREFIX]
        number, pairs = self.revision, len(_NAME_PAIRS)
        while True:
            # Looks random, as upstream's suffix does, but is the same in every run.
            number = (number * 7_368_787 + 1) % (pairs * pairs * len(_NAME_ALPHABET))
            high, low = divmod(number, pairs)
            name = f"{prefix}{_NAME_PAIRS[low]}{_NAME_PAIRS[high % pairs]}{_NAME_ALPHABET[high // pairs]}"
            if Key(kind, metadata.get("namespace"), name) not in self.objects[kind]:
                return name
