"""The claims that a pod has yet to be allocated, under the names that its author knows, and edits to them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from schedspec.allocator.inventory import Inventory
from schedspec.allocator.requests import Constraint, Option, Request, claim_requests, read_requests
from schedspec.allocator.solving import solve
from schedspec.explore.explain.case import Case, Cost, Remedy
from schedspec.explore.explain.changes import Change, Path, deleting, setting
from schedspec.kube.objects import Key, Object, dig, key_of, name_of
from schedspec.reference.dra.binding import unwritten_claim
from schedspec.reference.dra.claims import PLUGIN_NAME, allocation_of, generated_names, usable_claims
from schedspec.reference.dra.extended import extended_claim
from schedspec.reference.dra.plugin import DynamicResources
from schedspec.reference.infos import NodeInfo

_EFFORT = 5_000


def plugin_of(case: Case) -> DynamicResources:
    return next(each for each in case.attempt.profile.plugins if isinstance(each, DynamicResources))


def extended_resources(case: Case, node: NodeInfo) -> dict[str, str]:
    """Those that DRA has to supply on this node, each with its class."""
    resources = case.attempt[PLUGIN_NAME].resources if PLUGIN_NAME in case.attempt else {}
    return {name: each for name, each in resources.items() if not node.allocatable.get(name)}


class Wants:
    def __init__(self, case: Case, node: NodeInfo) -> None:
        self.case, self.node = case, node
        self.inventory = plugin_of(case).inventory
        self.view = self.inventory.view(node.node)
        self.claims = [each for each in usable_claims(case.store, case.pod.pod) if not allocation_of(each)]
        self._written = len(self.claims)
        self._resources: dict[str, str] = {}
        if lacking := extended_resources(case, node):
            extended = extended_claim(case.pod.spec, lacking)
            self.claims.append(unwritten_claim(case.pod, extended))
            self._resources = {each["requestName"]: each["resourceName"] for each in extended.mappings}
        self._references = {name: each for each, name in generated_names(case.pod.pod).items()}

    @cached_property
    def requests(self) -> list[Request]:
        return read_requests(self.claims, self.inventory.classes, self.inventory.features)

    def fit(self, requests: Sequence[Request], inventory: Inventory | None = None) -> bool:
        return isinstance(solve(requests, inventory or self.inventory, self.view, _EFFORT), list)

    def claim_name(self, claim: int) -> str:
        """A generated claim goes by its name in the pod, as its own is random."""
        if claim >= self._written:
            return "extended resources"
        name = name_of(self.claims[claim])
        return self._references.get(name, name)

    def request_name(self, option: Option) -> str:
        return self._resources[option.name] if option.claim >= self._written else option.name

    def named(self, option: Option, *, whole: bool = False) -> str:
        """`whole` names the request of which `option` is an alternative."""
        if option.claim >= self._written:
            return f"its request for {self.request_name(option)}"
        name = option.name.partition("/")[0] if whole else option.name
        return f'request "{name}" of claim "{self.claim_name(option.claim)}"'

    def request_edit(self, option: Option, path: Path, value: Any, what: str, cost: Cost) -> Iterator[Remedy]:
        """Nothing for the claim that stands for extended resources, which nobody wrote."""
        if option.claim < self._written:
            place = option_place(self.claims[option.claim], option.name)
            yield self.edit(
                option.claim, (*place, *path), value, f'{what} in request "{option.name}" of', cost
            )

    def constraint_edit(self, constraint: Constraint, value: Object | None, what: str, cost: Cost) -> Remedy:
        return self.edit(constraint.claim, ("constraints", constraint.position), value, what, cost)

    def edit(self, index: int, path: Path, value: Any, what: str, cost: Cost) -> Remedy:
        """A change under a claim's spec.devices, made in its template if it has one that is unchanged."""
        claim = self.claims[index]
        template, siblings = self._template_of(claim)
        changes: list[Change]
        if template and dig(template, "spec", "spec") == claim["spec"]:
            source = template
            changes = [setting(template, ("spec", "spec", "devices", *path), value), *map(deleting, siblings)]
        else:
            source, changes = claim, [setting(claim, ("spec", "devices", *path), value)]
        return Remedy(f"{what} {self.case.named(key_of(source))}", changes, cost)

    def _template_of(self, claim: Object) -> tuple[Object | None, list[Key]]:
        """With the pod's unallocated claims from it, which have to go for new ones to be made."""
        entries = self.case.pod.spec.get("resourceClaims") or ()
        templates = {entry["name"]: entry.get("resourceClaimTemplateName") for entry in entries}
        sources = {
            key_of(each): templates.get(self._references.get(name_of(each)))
            for each in self.claims[: self._written]
        }
        name = sources[key_of(claim)]
        template = self.case.get("ResourceClaimTemplate", name, self.case.pod.namespace) if name else None
        return template, [key for key, source in sources.items() if source == name]


def option_place(claim: Object, name: str) -> Path:
    """Where `request` or `request/alternative` stands under spec.devices."""
    parent, _, alternative = name.partition("/")
    index, request = next((i, each) for i, each in enumerate(claim_requests(claim)) if each["name"] == parent)
    if not alternative:
        return "requests", index, "exactly"
    return (
        "requests",
        index,
        "firstAvailable",
        [each["name"] for each in request["firstAvailable"]].index(alternative),
    )
