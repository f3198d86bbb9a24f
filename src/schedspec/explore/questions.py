"""An explorer's questions: why, what if, how many. None of them changes the cluster."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, cast

from schedspec.errors import InputError
from schedspec.explore.lookup import Manifest, find
from schedspec.kube.manifests.snapshots import Origin
from schedspec.kube.objects import Key, key_of
from schedspec.reference.cluster import ReferenceCluster

if TYPE_CHECKING:
    from schedspec.explore.explain.explaining import KnownFaults, Source
    from schedspec.explore.explain.explanation import Explanation
    from schedspec.explore.explorer import Explorer
    from schedspec.explore.headroom import Headroom
    from schedspec.explore.what_if import WhatIf

_PREFIXES = {"pod": "Pod", "pods": "Pod", "reservation": "Reservation", "reservations": "Reservation"}


class Questions(ABC):
    origin: Origin
    notes: list[str]
    known_faults: ClassVar["KnownFaults | None"] = None
    """Set from above, where the known issues live."""

    @abstractmethod
    def model(self) -> ReferenceCluster: ...

    def explain(self, name: str, namespace: str | None = None) -> "Explanation":
        """Why a pod is pending, and what would let it in. Name it as POD, NAMESPACE/POD or reservation/NAME."""
        from schedspec.explore.explain.explaining import explain

        model = self.model()
        return explain(model, _subject(model, name, namespace), self._source())

    def export(self, name: str, path: str | Path | None = None, *, namespace: str | None = None) -> str:
        """The pod's case as a small scenario that runs by itself. With `path`, also writes it there."""
        from schedspec.explore.export import export

        model = self.model()
        feature = export(model, _subject(model, name, namespace), self._source())
        if path:
            Path(path).write_text(feature, encoding="utf-8")
        return feature

    def what_if(self) -> "WhatIf":
        """A copy to change: `cluster.what_if().drain("a").add_nodes(2, like="b")` shows what would differ."""
        from schedspec.explore.what_if import WhatIf

        baseline = cast("Explorer", self).simulate()
        return WhatIf(baseline, baseline)

    def how_many(
        self, pod: str | Manifest, namespace: str | None = None, *, most: int = 10_000
    ) -> "Headroom":
        """How many more fit of a pod or Reservation, given by name or as manifests. None preempts."""
        from schedspec.explore.headroom import headroom, headroom_for_new

        model = self.model()
        if isinstance(pod, str) and not _is_manifest(pod):
            return headroom(model, model.store.require(_subject(model, pod, namespace)), most)
        return headroom_for_new(model, pod, most)

    def _source(self) -> "Source":
        from schedspec.explore.explain.explaining import Source

        return Source(self.origin.modelled, self.origin.kubernetes, self.notes, type(self).known_faults)


def _is_manifest(text: str) -> bool:
    return "\n" in text or text.lstrip().startswith("{") or text.endswith((".yaml", ".yml", ".json"))


def _subject(model: ReferenceCluster, name: str, namespace: str | None) -> Key:
    """A bare name is a pod's or, if no pod has it, a Reservation's."""
    prefix, _, rest = name.partition("/")
    if rest and prefix in _PREFIXES and not model.get(Key("Pod", prefix, rest)):
        return _find(model, _PREFIXES[prefix], rest, namespace)
    try:
        return _find(model, "Pod", name, namespace)
    except InputError:
        if model.get(key := Key("Reservation", None, name)):
            return key
        raise


def _find(model: ReferenceCluster, kind: str, name: str, namespace: str | None) -> Key:
    if model.get(key := Key(kind, namespace or "default", name)):
        return key
    return key_of(find(list(model.store.all(kind)), kind, name, namespace))
