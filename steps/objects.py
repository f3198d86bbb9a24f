"""Any object, in YAML: for all that the other steps have no words for."""

import json
from typing import Any

from schedspec.cluster import evidence
from schedspec.cluster.attempts import await_attempts
from schedspec.cluster.helpers import await_release
from schedspec.cluster.sandbox.rules import rules_of
from schedspec.errors import ApiError, InputError, StepFailed
from schedspec.kube.builders import labelled
from schedspec.kube.files.documents import parse_documents
from schedspec.kube.kinds import ALL_KINDS, new_object
from schedspec.kube.manifests import Source, gather, sources_at
from schedspec.kube.manifests.sources import entries_in, is_snapshot
from schedspec.kube.manifests.versions import kind_to_read
from schedspec.kube.memory import collector_paused
from schedspec.kube.objects import Object, dig, kind_of, merged, name_of, revision_of
from schedspec.kube.validation.pods import SPEC_DEFAULTS
from schedspec.kube.withholding import shown_value
from schedspec.steps.context import Context, well_typed, yaml_map
from schedspec.steps.dra.claims import claim_named
from schedspec.steps.opposites import opposite
from schedspec.steps.registry import given, then, when
from schedspec.steps.spelling import word_for

ANY = "<any>"
FieldPath = tuple[str | int, ...]


@given('a namespace "{name}"[ labelled "{labels:pairs}"]')
def add_namespace(context: Context, name: str, labels: dict[str, str] | None = None) -> None:
    """A real namespace of the scenario's own. Name what is in it as "namespace/name", in any step.

    A namespace is also made when it is first used, so this step is only needed for labels, or to get a
    "default" in which a quota can be added later.
    """
    context.create(labelled(new_object("Namespace", name), labels or {}))


@given("these objects[ are added]")
def add_objects(context: Context, doc: str) -> None:
    """Creates the manifests of a doc string, of any kind, in order. A workload is replaced by its pods."""
    objects = []
    for obj in map(_manifest, parse_documents(doc, "doc string")):
        spec = ALL_KINDS.get(kind_of(obj))
        if spec and spec.expander and obj.setdefault("apiVersion", spec.api_version) == spec.api_version:
            objects += _objects_in(context, [Source(None, None, [obj])])
        else:
            objects.append(well_typed(obj))
    _create_all(context, objects)


@given('the objects in "{file}"[ are added]')
def add_file(context: Context, file: str) -> None:
    """Creates the manifests of a file or folder, found relative to the feature file. None is left out."""
    with collector_paused():
        _create_all(context, _objects_in(context, list(sources_at([context.folder / file]))))


def _objects_in(context: Context, sources: list[Source]) -> list[Object]:
    """What acts on a whole namespace, such as a quota, comes first. So does what the model does not read."""
    unread = []
    manifests = gather(sources, context.sandbox.capabilities.gates)
    for entry in (entry for source in sources for entry in entries_in(source)):
        obj = entry.object
        # An Event or a snapshot's header only tells of another cluster's past.
        if obj["kind"] == "Event" or is_snapshot(obj):
            continue
        if not kind_to_read(obj["apiVersion"], obj["kind"], entry.stored):
            if not isinstance(dig(obj, "metadata", "name"), str):
                raise entry.error(f"this {obj['kind']} has no metadata.name, so it cannot be created")
            unread.append(merged(obj, {"status": None}))
    read = sorted(manifests.objects, key=lambda obj: not rules_of(kind_of(obj)).whole_namespace)
    return [_for_a_sandbox(obj) for obj in (*unread, *read)]


def _for_a_sandbox(obj: Object) -> Object:
    """Without the owners of another cluster, and the defaults in whose place a sandbox has its own."""
    defaults = SPEC_DEFAULTS if obj["kind"] == "Pod" else {}
    spec = {field: None for field, value in defaults.items() if dig(obj, "spec", field) == value}
    return merged(obj, {"metadata": {"ownerReferences": None}, **({"spec": spec} if spec else {})})


def _manifest(document: Any) -> Object:
    metadata = document.get("metadata") if isinstance(document, dict) else None
    if (
        not isinstance(metadata, dict)
        or not isinstance(metadata.get("name"), str)
        or not isinstance(document.get("kind"), str)
        or not isinstance(document.get("apiVersion", ""), str)
    ):
        raise InputError("each object needs a kind and a metadata.name")
    return dict(document)


def _create_all(context: Context, objects: list[Object]) -> None:
    context.sandbox.prepare(objects)
    # Counters follow their devices, so that no other sandbox sees their pool incomplete.
    slices = (obj for obj in objects if obj["kind"] == "ResourceSlice")
    counters_last = iter(sorted(slices, key=lambda piece: bool(dig(piece, "spec", "sharedCounters"))))
    # A namespace's labels may be needed by what is in it, as for admin access.
    for obj in sorted(objects, key=lambda obj: obj["kind"] != "Namespace"):
        context.create(next(counters_last) if obj["kind"] == "ResourceSlice" else obj)


def _actual(context: Context, kind: str, name: str) -> str:
    return claim_named(context, name) if kind == "ResourceClaim" else name


@when('{kind:kind} "{name}" is deleted')
def delete(context: Context, kind: str, name: str) -> None:
    """Deletes it. For a pod, also waits until the controllers have released what it held."""
    sandbox, name = context.sandbox, _actual(context, kind, name)
    obj = sandbox.require(kind, name)
    sandbox.delete(kind, name)
    if kind == "Pod" and sandbox.get(kind, name) is None:
        await_release(sandbox, obj)


@when('{kind:kind} "{name}" is patched')
def patch(context: Context, kind: str, name: str, doc: str) -> None:
    """Applies a doc string as a merge patch. What it says under `status` goes to the status subresource."""
    change, name = yaml_map(doc), _actual(context, kind, name)
    well_typed(merged(context.sandbox.require(kind, name), change))
    if rest := {field: value for field, value in change.items() if field != "status"}:
        context.sandbox.patch(kind, name, rest)
    if "status" in change:
        context.sandbox.patch(kind, name, {"status": change["status"]}, status=True)


@then('{kind:kind} "{name}" has')
def has(context: Context, kind: str, name: str, doc: str) -> None:
    """It has, or comes to have, the fields of a doc string.

    A list must match item by item, `null` means absent or empty, and `<any>` means present.
    """
    wanted = yaml_map(doc)
    await_attempts(context.sandbox)
    evidence.expect(
        context.sandbox,
        kind,
        _actual(context, kind, name),
        f'{word_for(kind)} "{name}" has {json.dumps(wanted)}',
        lambda obj: _difference(wanted, obj) is None,
        lambda obj: _describe_field(context, obj, _difference(wanted, obj) or ()),
    )


def _difference(wanted: Any, actual: Any, path: FieldPath = ()) -> FieldPath | None:
    """The path of the first field that differs, if one does."""
    if wanted is None:
        same = actual in (None, [], {})
    elif wanted == ANY:
        same = actual is not None
    elif isinstance(wanted, dict) and isinstance(actual, dict | None) and (wanted or actual is not None):
        fields = (_difference(value, dig(actual, field), (*path, field)) for field, value in wanted.items())
        return next(filter(None, fields), None)
    elif isinstance(wanted, list) and isinstance(actual, list) and len(wanted) == len(actual):
        items = (_difference(value, actual[index], (*path, index)) for index, value in enumerate(wanted))
        return next(filter(None, items), None)
    else:
        same = wanted == actual and isinstance(wanted, bool) == isinstance(actual, bool)
    return None if same else path


def _describe_field(context: Context, obj: Object, path: FieldPath) -> str:
    value = shown_value(obj, path, context.text)
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")
    return f"{field} is {'absent' if value is None else json.dumps(value)}"


@then('{kind:kind} "{name}" is gone')
@opposite('{kind} "{name}" is untouched')
def is_gone(context: Context, kind: str, name: str) -> None:
    """It existed, and no longer does."""
    sandbox, actual = context.sandbox, _actual(context, kind, name)
    evidence.require_known(sandbox, kind, actual)
    if not sandbox.until(lambda: sandbox.get(kind, actual) is None):
        finalizers = dig(sandbox.get(kind, actual), "metadata", "finalizers") or []
        seen = f"it is still there, with the finalizers {finalizers}"
        evidence.fail(sandbox, kind, actual, f'{word_for(kind)} "{name}" is gone', seen)


@then('{kind:kind} "{name}" is untouched')
@opposite('{kind} "{name}" is gone')
def is_untouched(context: Context, kind: str, name: str) -> None:
    """Nothing has written to it since the last When, though the scheduler has bound a later pod.

    Put it after the Then that shows the When to have had its effect.
    """
    sandbox, actual = context.sandbox, _actual(context, kind, name)
    evidence.require_known(sandbox, kind, actual)
    sandbox.sync_scheduler(afresh=True)
    sandbox.catch_up(kind)
    obj = sandbox.get(kind, actual)
    if obj is None or revision_of(obj) > context.since:
        before = [
            state for state in sandbox.history.states(kind, actual) if revision_of(state) <= context.since
        ]
        changed = [part for part in obj or () if before and obj and obj[part] != before[-1].get(part)]
        seen = f"it changed in {', '.join(changed) or 'all'}" if obj else "it is gone"
        raise StepFailed(f'{word_for(kind)} "{name}" is untouched', seen, (kind, actual))


@then('pod "{name}" gets the event "{reason}"')
@opposite('pod "{name}" gets the event "Unheard"')
def gets_event(context: Context, name: str, reason: str) -> None:
    """An event with this reason is recorded for the pod."""
    sandbox = context.sandbox

    def reasons() -> set[str]:
        return {
            e.get("reason", "") for e in sandbox.objects("Event") if dig(e, "involvedObject", "name") == name
        }

    evidence.require_known(sandbox, "Pod", name)
    if not sandbox.until(lambda: reason in reasons()):
        evidence.fail(
            sandbox, "Pod", name, f'pod "{name}" gets the event {reason}', f"it got {sorted(reasons())}"
        )


@then('the API server refuses this with "{words:text}"')
@opposite('the API server refuses this with "a reason that nobody gave"')
def is_refused(context: Context, words: str, doc: str) -> None:
    """Creating the object of a doc string fails, with these words in the message."""
    obj = _manifest(yaml_map(doc))
    expected = f'the API server refuses {obj["kind"]} "{name_of(obj)}" with "{words}"'
    try:
        context.create(obj)
    except ApiError as error:
        if words.casefold() not in error.message.casefold():
            raise StepFailed(expected, f"it said: {error.message}") from None
    else:
        raise StepFailed(expected, "it was accepted")
