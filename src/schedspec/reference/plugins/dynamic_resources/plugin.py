"""The DynamicResources plugin, from PreEnqueue to Score. `ClaimBinding` has the phases that follow."""

from collections.abc import Hashable, Mapping

from schedspec.allocator.outcomes import AbortError, NoFit, Undecided
from schedspec.allocator.requests import claim_requests, named_options, read_requests
from schedspec.allocator.solving import solve
from schedspec.kube.claims import allocation_of, allocation_results, consumers_of
from schedspec.kube.gangs import gang_of
from schedspec.kube.objects import Object, annotations_of, key_of, name_of
from schedspec.reference.plugins.dynamic_resources import causes, screening
from schedspec.reference.plugins.dynamic_resources.attempt import Attempt, Placement
from schedspec.reference.plugins.dynamic_resources.binding import ClaimBinding, unwritten_claim
from schedspec.reference.plugins.dynamic_resources.claims import (
    UnusableClaimError,
    deallocate,
    full_name,
    group_sharing,
    usable_claims,
)
from schedspec.reference.plugins.dynamic_resources.conditions import PENDING, READY, readiness
from schedspec.reference.plugins.dynamic_resources.extended import ANNOTATION, extended_claim
from schedspec.reference.plugins.dynamic_resources.scoring import preference_score
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import (
    CycleState,
    FilterPlugin,
    NormalizePlugin,
    PostFilterPlugin,
    PreEnqueuePlugin,
    PreFilterPlugin,
    ScreenPlugin,
)
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo, fingerprint
from schedspec.reference.scheduler.search.node_search import ALL_EXAMINED
from schedspec.reference.scheduler.status import SKIP, Status, error, unresolvable, unschedulable

_NOT_AVAILABLE = unresolvable("resourceclaim not available on the node", cause=causes.ClaimUnavailable())
_CANNOT_ALLOCATE = causes.CannotAllocate()


@register_plugin
class DynamicResources(
    ClaimBinding,
    PreEnqueuePlugin,
    PreFilterPlugin,
    ScreenPlugin,
    FilterPlugin,
    PostFilterPlugin,
    NormalizePlugin,
):
    gives_hints = True
    stands_alone = True

    def pre_enqueue(self, pod: PodInfo) -> Status | None:
        try:
            if self.enabled and pod.spec.get("resourceClaims"):
                usable_claims(self.store, pod.pod)
        except UnusableClaimError as problem:
            return unresolvable(str(problem), cause=causes.ClaimUnusable())
        return None

    def pre_filter(self, state: CycleState, pod: PodInfo) -> Status | None:
        classes = self.tracker.resource_classes
        resources = {name: classes[name] for name in pod.requests if name in classes}
        if not self.enabled or pod.is_reserve_pod or not (resources or pod.spec.get("resourceClaims")):
            return SKIP
        try:
            claims = usable_claims(self.store, pod.pod)
        except UnusableClaimError as problem:
            return unresolvable(str(problem), cause=causes.ClaimUnusable())
        if self.tracker.in_flight:
            claims = [self.tracker.as_seen_by(gang_of(pod.pod), claim) for claim in claims]
        attempt = Attempt(claims, [], [], resources)
        for claim in claims:
            (attempt.allocated if allocation_of(claim) else attempt.unallocated).append(claim)
        for claim in attempt.unallocated:
            if refusal := self._refusal(claim):
                return refusal
        try:
            attempt.requests = read_requests(attempt.unallocated, self.inventory.classes, self.features)
        except AbortError as problem:
            return error(str(problem), cause=causes.ClaimRefused())
        if self.features.binding_conditions:
            now = self.handle.clock.now
            attempt.broken = [
                each
                for each in attempt.allocated
                if readiness(each, now, self.binding_timeout) not in (READY, PENDING)
            ]
        if resources:
            owned = self.users.claims_owned_by(pod.pod)
            leftovers = (
                key for key in owned if annotations_of(self.store.require(key)).get(ANNOTATION) == "true"
            )
            attempt.generated = next(leftovers, None)
            state.supplied = frozenset(resources)
        if len(self.handle.cache.nodes) > ALL_EXAMINED and screening.may_fail(
            attempt.requests, self.inventory
        ):
            state.exhaustive = True
        state[self.name] = attempt
        return None

    def _refusal(self, claim: Object) -> Status | None:
        if key_of(claim) in self.tracker.in_flight:
            message = f"resource claim {full_name(claim)} is in the process of being allocated"
            return unresolvable(message, cause=causes.ClaimRefused())
        for request in claim_requests(claim):
            if request.get("firstAvailable") and not self.features.prioritized_list:
                return unresolvable(
                    f"resource claim {full_name(claim)}, request {request['name']}:"
                    " has subrequests, but the DRAPrioritizedList feature is disabled",
                    cause=causes.ClaimRefused(),
                )
            for name, option in named_options(request):
                if (wanted := option["deviceClassName"]) not in self.inventory.classes:
                    cause = causes.ClassMissing(name_of(claim), name, wanted)
                    return unresolvable(f"request {name}: device class {wanted} does not exist", cause=cause)
        return None

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable | None:
        attempt: Attempt = state[self.name]
        is_volatile = state.exhaustive or self.pre_score(state, pod) is None
        return fingerprint(
            (
                is_volatile and self.tracker.widespread_allocations,
                [claim["spec"] for claim in attempt.unallocated],
                [(claim["spec"], allocation_of(claim)) for claim in attempt.allocated],
                attempt.resources and extended_claim(pod.spec, attempt.resources),
                bool(attempt.broken),
                bool(attempt.generated),
                self.node_allocatable and self.node_allocatable.sign(attempt, pod),
            )
        )

    def sign_screen(self, state: CycleState, pod: PodInfo) -> Hashable:
        return screening.outline(state[self.name].requests)

    def screen(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> bool:
        return screening.has_enough(state[self.name].requests, self.inventory, node.node)

    def filter(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Status | None:
        attempt: Attempt = state[self.name]
        if attempt.generated:
            return unresolvable("cannot schedule extended resource claim", cause=causes.AllocationFailed())
        requests, extended = attempt.requests, None
        if attempt.resources and (lacking := attempt.supplied_on(node)):
            extended = extended_claim(pod.spec, lacking)
            claims = [*attempt.unallocated, unwritten_claim(pod, extended)]
            requests = read_requests(claims, self.inventory.classes, self.features)
        picks = solve(requests, self.inventory, self.inventory.view(node.node)) if requests else []
        if isinstance(picks, NoFit):
            return unresolvable(picks.message, cause=_CANNOT_ALLOCATE)
        if isinstance(picks, Undecided):
            message = f"node {node.name}: timed out trying to allocate devices: {picks.message}"
            return error(message, cause=causes.AllocationUndecided())
        if not isinstance(picks, list):
            return error(picks.message, cause=causes.AllocationFailed(picks.stage))
        placement = Placement(picks, extended)
        if self.node_allocatable and (refusal := self.node_allocatable.filter(attempt, pod, node, placement)):
            return refusal
        if attempt.allocated and attempt.unavailable_on(node):
            return _NOT_AVAILABLE
        attempt.placements[node.name] = placement
        return None

    def claims_of(self, state: CycleState) -> Attempt:
        """The pod's claims as PreFilter sorted them. It has none if PreFilter skipped or refused the pod."""
        return state.get(self.name) or Attempt([], [], [], {})

    def post_filter(self, state: CycleState, pod: PodInfo, statuses: Mapping[str, Status]) -> Status | None:
        """Frees one claim that stands in the way and serves nobody else."""
        attempt: Attempt | None = state.get(self.name)
        if attempt is None:
            return unschedulable()
        for name in statuses if attempt.allocated else ():
            if not isinstance(statuses[name].cause, causes.ClaimUnavailable):
                continue
            for claim in attempt.unavailable_on(self.handle.cache.nodes[name]):
                if allocation_of(self.store.get(key_of(claim))) and self._serves_nobody_else(claim, pod):
                    deallocate(self.store, claim)
                    return unschedulable("deallocation of ResourceClaim completed")
        if attempt.generated:
            self.delete_generated(attempt)
            self.handle.queue.activate(pod.key)
            return unschedulable("deletion of ResourceClaim completed")
        return unschedulable()

    def _serves_nobody_else(self, claim: Object, pod: PodInfo) -> bool:
        """A claim that is reserved for the pod's group is idle while no member has a node."""
        own = {pod.uid}
        if (group := group_sharing(self.store, pod.pod, claim)) and (gang := gang_of(pod.pod)):
            own |= set() if self.gangs.placed(gang) else {group["metadata"]["uid"]}
        return all(entry["uid"] in own for entry in consumers_of(claim))

    def pre_score(self, state: CycleState, pod: PodInfo) -> Status | None:
        return None if any(len(request) > 1 for request in state[self.name].requests) else SKIP

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        attempt: Attempt = state[self.name]
        picks = attempt.placements[node.name].picks
        settled = sum(
            preference_score(claim, {result["request"] for result in allocation_results(claim)})
            for claim in attempt.allocated
        )
        return settled + sum(
            preference_score(claim, {pick.option.name for pick in picks if pick.option.claim == index})
            for index, claim in enumerate(attempt.unallocated)
        )
