"""Narrows down which objects a label selector may select, and which selectors may select an object.

Both look only at the labels that a selector requires to have certain values. The caller tests what they find.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from typing import Generic, TypeVar

from schedspec.kube.objects import Key, Object

_Name = TypeVar("_Name", bound=Hashable)
_Item = TypeVar("_Item")
_Place = tuple[str | None, str | None, str | None]
"""A namespace, a label and its value. None stands for any."""


def _choices(selector: Object | None, namespaces: Collection[str] | None) -> Iterator[list[_Place]]:
    """Every object that is selected is at one of the places of each list."""
    selector, scopes = selector or {}, [None] if namespaces is None else dict.fromkeys(namespaces)
    required = [(label, [value]) for label, value in (selector.get("matchLabels") or {}).items()]
    for each in selector.get("matchExpressions") or ():
        if each["operator"] == "In":
            required.append((each["key"], list(dict.fromkeys(each.get("values") or ()))))
    for label, values in required or [(None, [None])]:
        yield [(scope, label, value) for scope in scopes for value in values]


class LabelIndex(Generic[_Item]):
    """A label is indexed once a selector has asked for it."""

    def __init__(
        self, items: Mapping[Key, _Item], describe: Callable[[_Item], tuple[str, Mapping[str, str]]]
    ) -> None:
        """`items` is live, and `changed` must be told of each change. `describe` gives a namespace and labels."""
        self._items, self._describe = items, describe
        self._indexed: set[tuple[bool, str | None]] = set()
        """Whether by namespace too, and by which label."""
        self._at: dict[_Place, dict[Key, _Item]] = {}

    def perhaps_selected(
        self, selector: Object | None, namespaces: Collection[str] | None
    ) -> Collection[_Item]:
        buckets = min(
            (list(map(self._bucket, places)) for places in _choices(selector, namespaces)), key=_size
        )
        return (
            buckets[0].values() if len(buckets) == 1 else [item for each in buckets for item in each.values()]
        )

    def changed(self, key: Key, old: _Item | None, new: _Item | None) -> None:
        for index in self._indexed:
            if old:
                self._at.get(self._place(old, *index), {}).pop(key, None)
            if new:
                self._at.setdefault(self._place(new, *index), {})[key] = new

    def _bucket(self, place: _Place) -> Mapping[Key, _Item]:
        if (index := (place[0] is not None, place[1])) not in self._indexed:
            self._indexed.add(index)
            for key, item in self._items.items():
                self._at.setdefault(self._place(item, *index), {})[key] = item
        return self._at.get(place, {})

    def _place(self, item: _Item, by_namespace: bool, label: str | None) -> _Place:
        namespace, labels = self._describe(item)
        return namespace if by_namespace else None, label, label and labels.get(label)


class SelectorIndex(Generic[_Name, _Item]):
    def __init__(self) -> None:
        self._at: dict[_Place, dict[_Name, _Item]] = {}
        self._places: dict[_Name, list[_Place]] = {}

    def __len__(self) -> int:
        return len(self._places)

    def put(
        self, name: _Name, item: _Item, selector: Object | None, namespaces: Collection[str] | None
    ) -> None:
        """It goes under the label that the fewest other selectors share."""
        self.remove(name)
        choices = _choices(selector, namespaces)
        places = self._places[name] = min(
            choices, key=lambda each: _size([self._at.get(at, {}) for at in each])
        )
        for place in places:
            self._at.setdefault(place, {})[name] = item

    def remove(self, name: _Name) -> None:
        for place in self._places.pop(name, ()):
            del self._at[place][name]

    def perhaps_selecting(self, namespace: str, labels: Mapping[str, str]) -> dict[_Name, _Item]:
        found: dict[_Name, _Item] = {}
        for label, value in ((None, None), *labels.items()):
            for scope in (None, namespace):
                found.update(self._at.get((scope, label, value), ()))
        return found


def _size(buckets: Collection[Collection[object]]) -> int:
    return sum(map(len, buckets))
