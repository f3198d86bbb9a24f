"""The DefaultPreemption plugin: picks a node and victims, evicts them, and nominates the pod."""

from collections import Counter
from collections.abc import Mapping

from schedspec.reference.metrics import SCHEDULER
from schedspec.reference.plugins.default_preemption.budgets import Budgets
from schedspec.reference.plugins.default_preemption.eviction import preempt
from schedspec.reference.plugins.default_preemption.selection import Candidate, needed_units, outranked
from schedspec.reference.plugins.default_preemption.units import (
    importance,
    in_order_of_reprieve,
    pods_in,
    start_of,
    units_of,
)
from schedspec.reference.plugins.gang_scheduling.tracker import GangTracker
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.attempt import Attempt
from schedspec.reference.scheduler.framework import CycleState, PostFilterPlugin
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo
from schedspec.reference.scheduler.reporting import is_being_preempted, no_nodes_message
from schedspec.reference.scheduler.status import Code, Status, unresolvable, unschedulable

NOT_HELPFUL = unresolvable("Preemption is not helpful for scheduling")
_FEWEST_CANDIDATES = 100
_LOWEST_PRIORITY = -2_147_483_648


@register_plugin
class DefaultPreemption(PostFilterPlugin):
    """Other preemption plugins inherit this, and change who may preempt whom, or how the node is chosen."""

    name = "DefaultPreemption"
    no_victims = unresolvable("No preemption victims found for incoming pod")

    def __init__(self, handle: Handle) -> None:
        self._handle, self._budgets = handle, handle.shared(Budgets)
        handle.shared(GangTracker)

    def may_preempt(self, attempt: Attempt) -> bool:
        return not attempt.pod.is_reserve_pod

    def may_evict(self, pod: PodInfo, victim: PodInfo) -> bool:
        """Asked about a pod of lower priority."""
        return True

    def post_filter(self, state: CycleState, pod: PodInfo, statuses: Mapping[str, Status]) -> Status | None:
        assert isinstance(state, Attempt)
        if not self.may_preempt(state):
            return unschedulable()
        self._handle.metrics.count(SCHEDULER, "scheduler_preemption_attempts_total")
        found = self.choose(state, statuses)
        if isinstance(found, Status):
            if found.code is Code.UNSCHEDULABLE:
                self._handle.drop_nomination(pod.key)
            return unschedulable(f"preemption: {found.message}")
        preempt(self._handle, pod, found)
        return unresolvable(
            f"preemption: found a potential placement for pod on node {found.node_name},"
            f" preempting {len(found.victims)} victims"
        )

    def choose(
        self, attempt: Attempt, statuses: Mapping[str, Status], *, any_will_do: bool = False
    ) -> Candidate | Status:
        """The best node and victims, or why there are none: UNRESOLVABLE if the pod may not preempt. Read-only."""
        cache, pod = self._handle.cache, attempt.pod
        if pod.spec.get("preemptionPolicy") == "Never":
            return unresolvable("not eligible due to preemptionPolicy=Never.")
        if self._awaits_victims(pod, statuses):
            return unresolvable("not eligible due to a terminating pod on the nominated node.")
        tally: Counter[Status] = Counter()
        for status, count in attempt.tally.items():
            tally[self.no_victims if status.code is Code.UNSCHEDULABLE else NOT_HELPFUL] += count
        has_lower_priority = any(priority < pod.priority for priority in +cache.priorities)
        if has_lower_priority and (resolvable := tally.pop(self.no_victims, None)):
            enough = 1 if any_will_do else max(_FEWEST_CANDIDATES, resolvable // 10)
            if best := self.best_candidate(attempt, statuses, enough, tally):
                return best
        return unschedulable(no_nodes_message(len(cache.nodes), tally))

    def _awaits_victims(self, pod: PodInfo, statuses: Mapping[str, Status]) -> bool:
        cache = self._handle.cache
        node = cache.nodes.get(cache.nomination_of(pod.key) or "")
        return (
            node is not None
            and statuses.get(node.name, NOT_HELPFUL).code is Code.UNSCHEDULABLE
            and any(
                other.priority < pod.priority and is_being_preempted(other.pod)
                for other in node.pods.values()
            )
        )

    def best_candidate(
        self, attempt: Attempt, statuses: Mapping[str, Status], enough: int, tally: Counter[Status]
    ) -> Candidate | None:
        """Of `enough` candidates, or more while all break a budget. Other nodes' reasons go into `tally`."""
        candidates: list[Candidate] = []
        within_budgets = False
        for name, node in self._handle.cache.nodes.items():
            if statuses.get(name, NOT_HELPFUL).code is not Code.UNSCHEDULABLE:
                continue
            found = self._select_victims(attempt, node)
            if isinstance(found, Status):
                tally[found] += 1
                continue
            candidates.append(found)
            within_budgets = within_budgets or not found.violations
            if within_budgets and len(candidates) >= enough:
                break
        return min(candidates, key=_harm, default=None)

    def possible_victims(self, attempt: Attempt, node: NodeInfo) -> list[PodInfo]:
        pod = attempt.pod
        if all(other.priority >= pod.priority for other in node.pods.values()):
            return []
        return [other for other in outranked(attempt, attempt.view(node)) if self.may_evict(pod, other)]

    def _select_victims(self, attempt: Attempt, node: NodeInfo) -> Candidate | Status:
        """Those that would break a budget are spared first, then the most important."""
        if not (possible := units_of(self._handle, self.possible_victims(attempt, node))):
            return self.no_victims
        in_order, violators = in_order_of_reprieve(possible, self._budgets)
        units = needed_units(attempt, attempt.view(node), in_order) or self.no_victims
        if isinstance(units, Status):
            return units
        victims = pods_in(sorted(units, key=importance))
        return Candidate(node.name, victims, len(violators.intersection(victims)))


def _harm(candidate: Candidate) -> tuple[float, ...]:
    victims, highest = candidate.victims, candidate.victims[0]
    # Shifted above zero, so that one more victim always adds to the sum.
    total = sum(victim.priority - _LOWEST_PRIORITY for victim in victims)
    return candidate.violations, highest.priority, total, len(victims), -start_of(highest)
