"""Finding a kind's `SandboxRules`, and the references that they declare."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from schedspec.kube.kinds import ALL_KINDS
from schedspec.kube.kinds.sandboxing import EACH, Contents, SandboxRules, steps_of
from schedspec.kube.objects import Object, kind_of

KINDS_OF_EVERY_RUN = ("Namespace", "ServiceAccount", "Node", "Pod", "Event", "Lease")
"""A run needs rights to any other kind only for the scenarios that hold it."""


def _unknown_reach(obj: Object, _: Contents) -> str | None:
    if not obj["metadata"].get("namespace"):
        return f"a {obj['kind']}, which belongs to no namespace,"
    return f"a {obj['kind']}, whose pods would be made by a controller," if _has_containers(obj) else None


def _has_containers(value: Any) -> bool:
    if isinstance(value, dict):
        return isinstance(value.get("containers"), list) or any(map(_has_containers, value.values()))
    return isinstance(value, list) and any(map(_has_containers, value))


# Nothing is known of what such a kind names or acts on, so only a namespace can confine it.
_CAUTIOUS = SandboxRules(keeps_name=True, whole_namespace=True, unconfinable=_unknown_reach)


def rules_of(kind: str) -> SandboxRules:
    spec = ALL_KINDS.get(kind)
    return spec.sandbox if spec and spec.sandbox is not None else _CAUTIOUS


def with_references(obj: Object, change: Callable[[Object, str, str], Object]) -> Object:
    """A copy in which `change(holder, field, kind)` replaces each map that has a reference in a field."""
    for steps, kind in _references(kind_of(obj)):
        # Most paths of a pod end at their second step.
        holder = obj.get(steps[0])
        if holder and (len(steps) == 1 or not isinstance(holder, dict) or steps[1] in holder):
            obj = _changed(obj, steps, kind, change)
    return obj


def _references(kind: str) -> Iterator[tuple[Sequence[str], str]]:
    rules = rules_of(kind)
    yield from ((steps_of(path), named) for path, named in rules.references.items())
    if rules.pod_template is not None:
        for named, spec in ALL_KINDS.items():
            for path in spec.sandbox.named_in_pods if spec.sandbox else ():
                yield steps_of(f"{rules.pod_template}.{path}"), named


def _changed(
    value: Any, steps: Sequence[str], kind: str, change: Callable[[Object, str, str], Object]
) -> Any:
    step, rest = steps[0], steps[1:]
    if isinstance(value, str):
        return in_json(value, lambda parsed: _changed(parsed, steps, kind, change))
    if step == EACH and isinstance(value, list):
        return [_changed(item, rest, kind, change) for item in value]
    if not isinstance(value, dict) or not value.get(step):
        return value
    if rest == (EACH,) and isinstance(value[step], list):
        return {**value, step: [change({step: name}, step, kind)[step] for name in value[step]]}
    return {**value, step: _changed(value[step], rest, kind, change)} if rest else change(value, step, kind)


def in_json(text: str, change: Callable[[Any], Any]) -> str:
    """Broken JSON is left as it is: a scenario may be about what a scheduler makes of it."""
    try:
        parsed = json.loads(text)
    except ValueError:
        return text
    changed = change(parsed)
    return text if changed == parsed else json.dumps(changed)
