"""Replays a sandbox's history, and picks out each decision that a scheduler made.

A decision is written some time after it is taken, and the scenario may change things in between. So a
decision is judged against every state that the scheduler may have seen since the pod was created. It breaks
an invariant only if it is wrong in all of them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, TypeVar, cast

from schedspec.errors import InvariantBroken
from schedspec.kube.claims import allocation_of, allocation_results, consumers_of
from schedspec.kube.koordinator import template_spec
from schedspec.kube.objects import Change, Object, dig, kind_of, name_of
from schedspec.kube.pods import DEFAULT_SCHEDULER, claim_names, is_placed
from schedspec.kube.releases.gates import Gates

View = dict[str, Object]
"""All objects of one kind at one moment, by name."""
_T = TypeVar("_T")
_PLACED = ("Pod", "Reservation", "ResourceClaim")
_Undo = tuple[int, str, Object | None]
"""A change's moment, the object's name, and the state before."""


class Arrival(NamedTuple):
    """When an object got its node or devices, and from which scheduler."""

    moment: int
    scheduler: str | None
    """None if the scenario wrote it that way."""


class Replay:
    def __init__(self, gates: Gates, configs: Iterable[Object] = ()) -> None:
        self.profiles = {each["schedulerName"]: each for config in configs for each in config["profiles"]}
        self.gates = gates
        self.current: defaultdict[str, View] = defaultdict(dict)
        self.arrivals: dict[tuple[str, str], Arrival] = {}
        self.first_states: dict[tuple[str, str], tuple[int, Object]] = {}
        self._undo: defaultdict[str, list[_Undo]] = defaultdict(list)
        self._undo_of: defaultdict[tuple[str, str], list[_Undo]] = defaultdict(list)
        """The same, by object."""
        self._moment = 0
        self._ever_at: defaultdict[tuple[str, Hashable], dict[str, None]] = defaultdict(dict)
        """By kind and place, the names of the objects that have been there."""
        self._readings: defaultdict[str, dict[Callable[[View], Any], Any]] = defaultdict(dict)

    def apply(self, change: Change) -> "Decision | None":
        obj = change.object
        kind, name = key = kind_of(obj), name_of(obj)
        self._moment += 1
        is_new = name not in self.current[kind]
        self._undo[kind].append(undo := (self._moment, name, self.current[kind].get(name)))
        self._undo_of[key].append(undo)
        self._readings.pop(kind, None)
        if change.type == "DELETED":
            self.current[kind].pop(name, None)
        else:
            self.current[kind][name] = obj
        if kind not in _PLACED:
            return None
        if is_new:
            self.first_states[key] = self._moment, obj
        if change.type == "DELETED" or not _holds(obj):
            self.arrivals.pop(key, None)
            return None
        for place in places_of(obj):
            self._ever_at[kind, place][name] = None
        if key in self.arrivals:
            return None
        decision = None if is_new else self._decision(obj)
        self.arrivals[key] = Arrival(self._moment, decision.scheduler if decision else None)
        return decision

    def at(self, kind: str, places: Collection[Hashable]) -> list[Object]:
        """The objects that are now on one of these nodes, or hold a device of one of these pools."""
        names = dict.fromkeys(name for place in places for name in self._ever_at[kind, place])
        objects = filter(None, map(self.current[kind].get, names))
        return [obj for obj in objects if any(place in places for place in places_of(obj))]

    def reading(self, kind: str, read: Callable[[View], _T]) -> _T:
        """What `read` makes of the present objects of a kind. It is kept until one of them changes."""
        if read not in self._readings[kind]:
            self._readings[kind][read] = read(self.current[kind])
        return cast("_T", self._readings[kind][read])

    def all_states(self, kind: str) -> Iterator[Object]:
        """Every state of every object of a kind, in no order."""
        yield from self.current[kind].values()
        yield from (before for _, _, before in self._undo[kind] if before)

    def views(self, kind: str, since: int, names: Collection[str] | None = None) -> list[View]:
        """Each state that the objects of a kind, or just the named ones, have been in since a moment, oldest first."""
        current = self.current[kind]
        views = [current if names is None else {name: current[name] for name in names if name in current}]
        changes = (
            self._undo[kind]
            if names is None
            else sorted(chain(*(self._undo_of[kind, name] for name in names)))
        )
        for moment, name, before in reversed(changes):
            if moment <= since:
                break
            earlier = dict(views[-1])
            if before is None:
                earlier.pop(name, None)
            else:
                earlier[name] = before
            views.append(earlier)
        return views[::-1]

    def versions(self, kind: str, name: str, since: int) -> list[Object]:
        """`views` of one object, without the times at which it did not exist."""
        return [view[name] for view in self.views(kind, since, [name]) if view]

    def _decision(self, obj: Object) -> "Decision | None":
        key = obj["kind"], name_of(obj)
        if obj["kind"] == "ResourceClaim":
            consumers = consumers_of(obj)
            key = "Pod", consumers[0]["name"] if consumers else ""
            if consumers and consumers[0].get("resource") == "podgroups":
                users = (
                    name for name, pod in self.current["Pod"].items() if name_of(obj) in claim_names(pod)
                )
                key = "Pod", next(users, "")
            if key not in self.first_states:
                return None
        since, first = self.first_states[key]
        # A pod that was created bound is set-up, and so is a claim that is reserved for it.
        if is_placed(first):
            return None
        return Decision(self, obj, pod_spec(first).get("schedulerName") or DEFAULT_SCHEDULER, since)


@dataclass(frozen=True)
class Decision:
    """A pod just bound, a Reservation just made Available or a claim just allocated."""

    replay: Replay
    obj: Object
    scheduler: str
    since: int
    """The moment at which the pod or Reservation was created."""

    def views(self, kind: str) -> list[View]:
        return self.replay.views(kind, self.since)

    def readings(self, kind: str, read: Callable[[View], _T]) -> list[_T]:
        """`read` of each of `views`."""
        return [*map(read, self.views(kind)[:-1]), self.replay.reading(kind, read)]

    def has_filter(self, plugin: str) -> bool:
        """Whether the scheduler's configuration leaves one of the default Filters on."""
        for point in ("filter", "multiPoint"):
            changes = dig(self.replay.profiles.get(self.scheduler), "plugins", point) or {}
            if any(each["name"] == plugin for each in changes.get("enabled", ())):
                return True
            if any(each["name"] in (plugin, "*") for each in changes.get("disabled", ())):
                return False
        return True

    def checks_resource(self, name: str) -> bool:
        entries = dig(self.replay.profiles.get(self.scheduler), "pluginConfig") or ()
        args: Object = next(
            (each.get("args", {}) for each in entries if each["name"] == "NodeResourcesFit"), {}
        )
        is_ignored = name in args.get("ignoredResources", ()) or (
            "/" in name and name.partition("/")[0] in args.get("ignoredResourceGroups", ())
        )
        return self.has_filter("NodeResourcesFit") and not is_ignored

    def versions(self, kind: str, name: str) -> list[Object]:
        return self.replay.versions(kind, name, self.since)

    def other_holders(self, kind: str, *, nearby: bool = False) -> list[Object]:
        """The other objects with a node or devices, except those that this scheduler may not have seen yet.

        With `nearby`, only those on its own node, or with devices of its own pools.
        """
        replay = self.replay
        return [
            obj
            for obj in (replay.at(kind, places_of(self.obj)) if nearby else replay.current[kind].values())
            if obj is not self.obj
            and (arrival := replay.arrivals.get((kind, name_of(obj))))
            and (arrival.moment < self.since or arrival.scheduler == self.scheduler)
        ]


def in_every_state(
    states: Iterable[_T], faults: Callable[[_T], Iterable[InvariantBroken]]
) -> Iterator[InvariantBroken]:
    """Yields a violation only if every state has one. It is that of the last state."""
    found = None
    for state in states:
        if (found := next(iter(faults(state)), None)) is None:
            return
    if found:
        yield found


def pod_spec(obj: Object) -> Object:
    return obj["spec"] if obj["kind"] == "Pod" else template_spec(obj)


def node_name(obj: Object) -> str:
    return dig(obj, "spec" if obj["kind"] == "Pod" else "status", "nodeName") or ""


def places_of(obj: Object) -> list[Hashable]:
    """The node of a pod or Reservation, or the pools of a claim's devices."""
    if obj["kind"] == "ResourceClaim":
        return list(dict.fromkeys((each["driver"], each["pool"]) for each in allocation_results(obj)))
    return [node_name(obj)]


def title(obj: Object) -> str:
    noun = "claim" if obj["kind"] == "ResourceClaim" else obj["kind"].lower()
    return f'{noun} "{name_of(obj)}"'


def _holds(obj: Object) -> bool:
    return bool(allocation_of(obj)) if obj["kind"] == "ResourceClaim" else is_placed(obj)
