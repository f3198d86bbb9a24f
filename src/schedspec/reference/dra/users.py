"""Which pods refer to a claim or a template, and which claims a pod owns."""

from collections.abc import Iterable

from schedspec.kube.objects import Key, Object, key_of
from schedspec.kube.pods import claim_names
from schedspec.reference.dra.claims import claim_key, owning_pod
from schedspec.reference.framework import Observer


def refers_alike(old: Object | None, new: Object | None) -> bool:
    """Whether an update of a pod left its claims as they were."""
    if not (old and new):
        return False
    before, after = old.get("status") or {}, new.get("status") or {}
    return all(
        before.get(field) == after.get(field)
        for field in ("resourceClaimStatuses", "extendedResourceClaimStatus")
    )


class ClaimUsers(Observer):
    watches = ("ResourceClaim", "Pod")

    def __init__(self) -> None:
        self._index: dict[Key | str, dict[Key, None]] = {}

    def pods_using(self, claim_or_template: Key) -> list[Key]:
        return list(self._index.get(claim_or_template, ()))

    def claims_owned_by(self, pod: Object) -> list[Key]:
        return list(self._index.get(pod["metadata"]["uid"], ()))

    def observe(self, old: Object | None, new: Object | None) -> None:
        if (
            old
            and new
            and (refers_alike(old, new) if new["kind"] == "Pod" else owning_pod(old) == owning_pod(new))
        ):
            return
        if old:
            for target in _targets(old):
                del self._index[target][key_of(old)]
                if not self._index[target]:
                    del self._index[target]
        if new:
            for target in _targets(new):
                self._index.setdefault(target, {})[key_of(new)] = None


def _targets(obj: Object) -> Iterable[Key | str]:
    if obj["kind"] == "ResourceClaim":
        return [owner["uid"]] if (owner := owning_pod(obj)) else ()
    targets = {claim_key(obj, name) for name in claim_names(obj)}
    for reference in obj["spec"].get("resourceClaims") or ():
        if template := reference.get("resourceClaimTemplateName"):
            targets.add(Key("ResourceClaimTemplate", obj["metadata"].get("namespace"), template))
    return targets
