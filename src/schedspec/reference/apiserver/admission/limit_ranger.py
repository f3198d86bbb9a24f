"""LimitRanger: gives containers their default requests and limits, and refuses amounts out of range."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from schedspec.errors import ApiError
from schedspec.kube.objects import Object, dig, merged
from schedspec.kube.pods import CONTAINER_GROUPS, Resources, all_containers, parse_resources, stated_totals
from schedspec.kube.quantity import format_milli
from schedspec.reference.apiserver.admission.plugin import PolicyPlugin
from schedspec.reference.apiserver.admission.registry import register_admission
from schedspec.reference.apiserver.refusals import PolicyRefusal


class Violation(NamedTuple):
    message: str
    item: int
    """The index in the LimitRange's `spec.limits`."""
    bound: str
    """min, max or maxLimitRequestRatio."""
    resource: str
    wanted: int | None = None
    """The bound that would let the object in, in thousandths. None if no bound would."""


class OutOfRange(PolicyRefusal):
    def __init__(self, obj: Object, limit_range: Object, violations: list[Violation]) -> None:
        self.violations = violations
        messages = list(dict.fromkeys(each.message for each in violations))
        super().__init__(obj, limit_range, messages[0] if len(messages) == 1 else f"[{', '.join(messages)}]")


class DefaultsConflict(PolicyRefusal):
    """A default has made the pod invalid, as when the default limit is below the pod's own request."""


@register_admission
class LimitRanger(PolicyPlugin):
    kinds = ("Pod", "PersistentVolumeClaim")
    policy_kind = "LimitRange"

    def mutate(self, obj: Object) -> Object:
        for limit_range in self._ranges(obj) if obj["kind"] == "Pod" else ():
            for item in limit_range["spec"].get("limits", ()):
                if item["type"] == "Container" and (changed := _with_defaults(obj, item)) != obj:
                    obj = self._still_valid(changed, limit_range)
        return obj

    def validate(self, obj: Object) -> None:
        for limit_range in self._ranges(obj):
            violations = [
                violation
                for index, item in enumerate(limit_range["spec"].get("limits", ()))
                for requests, limits in _amounts(obj, item["type"])
                for violation in _violations(item, index, requests, limits)
            ]
            if violations:
                raise OutOfRange(obj, limit_range, violations)

    def _ranges(self, obj: Object) -> Sequence[Object]:
        return self.store.in_namespace("LimitRange", obj["metadata"]["namespace"])

    def _still_valid(self, pod: Object, limit_range: Object) -> Object:
        from schedspec.kube.validation import admit

        try:
            containers = {group: pod["spec"].get(group) for group in (*CONTAINER_GROUPS, "resourceClaims")}
            admit({"kind": "Pod", "metadata": pod["metadata"], "spec": containers}, self.gates)
        except ApiError as invalid:
            raise DefaultsConflict(pod, limit_range, invalid.message, invalid.status) from None
        return pod


def _with_defaults(pod: Object, item: Object) -> Object:
    def completed(container: Object) -> Object:
        resources = {
            part: item[field] | (dig(container, "resources", part) or {})
            for part, field in (("limits", "default"), ("requests", "defaultRequest"))
            if item.get(field)
        }
        return merged(container, {"resources": resources}) if resources else container

    spec = pod["spec"]
    groups = {group: list(map(completed, spec[group])) for group in CONTAINER_GROUPS if spec.get(group)}
    return pod | {"spec": spec | groups}


def _amounts(obj: Object, limit_type: str) -> Iterator[tuple[Resources, Resources]]:
    """The requests and limits of each part of the object that a limit of this type applies to."""
    spec = obj["spec"]
    if obj["kind"] == limit_type == "Pod":
        yield stated_totals(spec, "requests"), stated_totals(spec, "limits")
    elif obj["kind"] == limit_type:
        yield parse_resources(dig(spec, "resources", "requests")), {}
    elif obj["kind"] == "Pod" and limit_type == "Container":
        for each in all_containers(spec):
            yield (
                parse_resources(dig(each, "resources", "requests")),
                parse_resources(dig(each, "resources", "limits")),
            )


def _violations(item: Object, index: int, requests: Resources, limits: Resources) -> Iterator[Violation]:
    stated = {"request": requests, "limit": limits}
    capped = ("request",) if item["type"] == "PersistentVolumeClaim" else ("limit", "request")
    # The first of `parts` must be stated.
    for bound, word, parts, sign in (
        ("min", "minimum", ("request", "limit"), -1),
        ("max", "maximum", capped, 1),
    ):
        for name, allowed in parse_resources(item.get(bound)).items():
            rule = f"{word} {name} usage per {item['type']} is {format_milli(allowed)}"
            beyond = [part for part in parts if sign * (stated[part].get(name, allowed) - allowed) > 0]
            if name not in stated[parts[0]]:
                yield Violation(f"{rule}.  No {parts[0]} is specified", index, bound, name)
            elif beyond:
                amount = stated[beyond[0]][name]
                yield Violation(
                    f"{rule}, but {beyond[0]} is {format_milli(amount)}", index, bound, name, amount
                )
    bound = "maxLimitRequestRatio"
    for name, allowed in parse_resources(item.get(bound)).items():
        rule = f"{name} max limit to request ratio per {item['type']} is {format_milli(allowed)}"
        if absent := [part for part in stated if not stated[part].get(name)]:
            yield Violation(
                f"{rule}, but no {absent[0]} is specified or {absent[0]} is 0", index, bound, name
            )
        elif 1000 * limits[name] > allowed * requests[name]:
            ratio, wanted = limits[name] / requests[name], -(-1000 * limits[name] // requests[name])
            yield Violation(f"{rule}, but provided ratio is {ratio:f}", index, bound, name, wanted)
