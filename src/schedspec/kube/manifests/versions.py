"""Which objects are ours to read, and the layouts of older API versions brought up to today's."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from schedspec.kube.kinds import KINDS, SCHEDULING_KINDS
from schedspec.kube.objects import Object
from schedspec.kube.validation.problems import Problem
from schedspec.wording import suggestion

_DRA_GROUP = KINDS["ResourceClaim"].group
_FLAT_VERSIONS = (f"{_DRA_GROUP}/v1beta1", f"{_DRA_GROUP}/v1alpha3")
_BEFORE_STRUCTURED_PARAMETERS = (f"{_DRA_GROUP}/v1alpha1", f"{_DRA_GROUP}/v1alpha2")

WORKLOAD_GROUPS = {"Deployment": "apps", "ReplicaSet": "apps", "StatefulSet": "apps", "Job": "batch"}
_GROUPS = {kind: KINDS[kind].group for kind in SCHEDULING_KINDS} | WORKLOAD_GROUPS


def beta_versions(kind: str) -> list[str]:
    """Those in which a cluster older than 1.34 may serve the kind, and `upgraded` can read it."""
    is_dra = _GROUPS[kind] == _DRA_GROUP and kind != "DeviceTaintRule"
    return [f"{_DRA_GROUP}/v1beta2", f"{_DRA_GROUP}/v1beta1"] if is_dra else []


@lru_cache(maxsize=256)
def is_ours(api_version: str, kind: str, stored: bool) -> bool:
    """Raises Problem for what can only be a misspelling of one of our kinds."""
    group, _, version = api_version.rpartition("/")
    if kind not in _GROUPS:
        if not stored:
            _refuse_misspelt(kind, group)
        return False
    if stored:
        return group == _GROUPS[kind] and api_version not in _BEFORE_STRUCTURED_PARAMETERS
    versions = KINDS[kind].versions if kind in KINDS else ("v1",)
    if (group == _GROUPS[kind] and version in versions) or api_version in beta_versions(kind):
        return True
    if "." in group and not _is_near(group, _GROUPS[kind]):
        return False  # Other projects have kinds called Device, Node and Job too.
    wanted = f"{_GROUPS[kind]}/{versions[0]}".removeprefix("/")
    raise Problem(f'no matches for kind "{kind}" in version "{api_version}"; use {wanted}', "apiVersion")


def _is_near(word: str, other: str) -> bool:
    from difflib import SequenceMatcher

    return SequenceMatcher(None, word.lower(), other.lower()).ratio() >= 0.85


def _refuse_misspelt(kind: str, group: str) -> None:
    near = [known for known in _GROUPS if _GROUPS[known] == group and _is_near(kind, known)]
    if near:
        raise Problem(f'there is no kind "{kind}"{suggestion(kind, near)}', "kind")


def upgraded(obj: Object) -> Object:
    """A DRA object of any version in the layout of resource.k8s.io/v1. Other objects are left alone."""
    kind, version = obj["kind"], obj["apiVersion"]
    if kind not in KINDS or version == KINDS[kind].api_version:
        return obj
    if version in _FLAT_VERSIONS and kind in _MOVES:
        obj = _changed(obj, *_MOVES[kind])
    return obj | {"apiVersion": KINDS[kind].api_version}


def _changed(value: Any, path: tuple[str, ...], change: Callable[[Object], Object]) -> Any:
    """Passes over what has the wrong type, which validation will name."""
    if type(value) is list:
        return [_changed(item, path, change) for item in value]
    if type(value) is not dict:
        return value
    if not path:
        return change(value)
    return value | {path[0]: _changed(value[path[0]], path[1:], change)} if path[0] in value else value


def _nest_request(request: Object) -> Object:
    if "exactly" in request:
        raise Problem("a v1beta1 request has no field `exactly`; use resource.k8s.io/v1", "apiVersion")
    outer: Object = {field: request[field] for field in ("name", "firstAvailable") if field in request}
    inner = {field: value for field, value in request.items() if field not in outer and value != ""}
    return outer | {"exactly": inner} if inner or "firstAvailable" not in outer else outer


def _flatten_device(device: Object) -> Object:
    if type(basic := device.get("basic")) is dict:
        device = {field: value for field, value in device.items() if field != "basic"} | basic
    if type(capacity := device.get("capacity")) is dict:
        # v1alpha3 had bare quantities here.
        wrapped = {name: each if type(each) is dict else {"value": each} for name, each in capacity.items()}
        device = device | {"capacity": wrapped}
    return device


def _flatten_slice(spec: Object) -> Object:
    spec = {field: value for field, value in spec.items() if (field, value) != ("allNodes", False)}
    flat: Object = _changed(spec, ("devices",), _flatten_device)
    return flat


_MOVES = {
    "ResourceSlice": (("spec",), _flatten_slice),
    "ResourceClaim": (("spec", "devices", "requests"), _nest_request),
    "ResourceClaimTemplate": (("spec", "spec", "devices", "requests"), _nest_request),
}
