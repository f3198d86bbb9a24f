"""Preemption for a gang: it evicts, on any number of nodes, only if it then fits.

Upstream places the gang as if every pod of lower priority were gone, and then spares those that can stay. That
can evict more than is needed, or pods of needlessly high priority. So the model also makes a second plan, in which
each member preempts as a lone pod would, and takes that one if it does less harm.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from schedspec.kube.objects import Key
from schedspec.reference.plugins.default_preemption.budgets import Budgets
from schedspec.reference.plugins.default_preemption.eviction import preempt
from schedspec.reference.plugins.default_preemption.plugin import DefaultPreemption
from schedspec.reference.plugins.default_preemption.selection import Candidate
from schedspec.reference.plugins.default_preemption.units import Unit, in_order_of_reprieve, pods_in, units_of
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.attempt import Attempt
from schedspec.reference.scheduler.gangs.rounds import Found, GangPostFilterPlugin, Quorum, Round, Rounds
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import PodInfo
from schedspec.reference.scheduler.reporting import is_being_preempted
from schedspec.reference.scheduler.search.node_search import NoFit


class Plan(NamedTuple):
    nodes: dict[Key, str]
    """By member."""
    victims: list[PodInfo]
    violations: int

    def harm(self) -> tuple[int, int, int, int]:
        highest = max((victim.priority for victim in self.victims), default=0)
        return -len(self.nodes), self.violations, highest, len(self.victims)


@register_plugin
class GangPreemption(GangPostFilterPlugin):
    name = "GangPreemption"
    part_of = DefaultPreemption.name

    def gang_post_filter(self, failed: Round, rounds: Rounds) -> str:
        return _preempt_for_gang(self.handle, failed, rounds)


def _preempt_for_gang(handle: Handle, failed: Round, rounds: Rounds) -> str:
    """Evicts and nominates, if that lets the gang in. Returns what to say in the members' conditions."""
    quorum = failed.quorums[0]
    if _awaits_victims(handle, quorum.pending):
        return "pod group preemption: ongoing preemption on nominated nodes"
    for pod in quorum.pending:
        handle.drop_nomination(pod.key)
    plan = plan_preemption(handle, quorum, rounds)
    if isinstance(plan, str):
        return plan and f"pod group preemption: {plan}"
    # The first member on a node evicts there. The very first also evicts wherever else a victim's group reaches.
    left = list(plan.victims)
    for pod in reversed(quorum.pending):
        if node := plan.nodes.get(pod.key):
            is_first = pod.key == next(iter(plan.nodes))
            victims = [victim for victim in left if is_first or victim.node_name == node]
            left = [victim for victim in left if victim not in victims]
            preempt(handle, pod, Candidate(node, victims))
    return f"pod group preemption: found a placement for podgroup, preempting {len(plan.victims)} victims"


def _awaits_victims(handle: Handle, members: Sequence[PodInfo]) -> bool:
    cache = handle.cache
    nodes = filter(None, map(cache.nodes.get, {cache.nomination_of(pod.key) or "" for pod in members}))
    others = (other for node in nodes for other in node.pods.values())
    return any(other.priority < members[0].priority and is_being_preempted(other.pod) for other in others)


def plan_preemption(handle: Handle, quorum: Quorum, rounds: Rounds) -> Plan | str:
    """The plan, or why there is none. It changes nothing."""
    first, cache = quorum.pending[0], handle.cache
    plugin = next(
        (p for p in handle.profile_for(first).post_filter if isinstance(p, DefaultPreemption)), None
    )
    if not plugin:
        return ""
    if first.spec.get("preemptionPolicy") == "Never":
        return "not eligible due to preemptionPolicy=Never."
    if all(priority >= first.priority for priority in +cache.priorities):
        return "No preemption victims found for incoming preemptor"
    planner = _Planner(handle, quorum, rounds, plugin)
    with handle.queue.holding_hints() as hints:
        plan = planner.from_an_empty_cluster()
        if plan and (other := planner.member_by_member()) and other.harm() < plan.harm():
            plan = other
        hints.clear()
    return plan or "pod group is unschedulable"


class _Planner:
    """Takes pods out of the scheduler's cache, and puts them all back."""

    def __init__(self, handle: Handle, quorum: Quorum, rounds: Rounds, plugin: DefaultPreemption) -> None:
        self._handle, self._cache, self._rounds, self._plugin = handle, handle.cache, rounds, plugin
        self._quorum = quorum
        self._members_reach_far = any(map(_reaches_other_nodes, quorum.pending))
        self._removed: dict[Key, PodInfo] = {}

    def from_an_empty_cluster(self) -> Plan | None:
        priority = self._quorum.pending[0].priority
        pods = [
            pod for pod in self._cache.pods.values() if pod.priority < priority and not pod.is_reserve_pod
        ]
        with self._restoring():
            self._remove(pods)
            return self._plan(self._rounds.find)

    def member_by_member(self) -> Plan | None:
        def find(attempt: Attempt) -> Found:
            found = self._rounds.find(attempt)
            if not isinstance(found, NoFit):
                return found
            attempt.tally = found.tally
            candidate = self._plugin.choose(attempt, found.statuses)
            if not isinstance(candidate, Candidate):
                return found
            self._remove(candidate.victims)
            return attempt.verdict(self._cache.nodes[candidate.node_name]) or candidate.node_name

        with self._restoring():
            return self._plan(find)

    def _plan(self, find: Callable[[Attempt], Found]) -> Plan | None:
        with self._rounds.trying([self._quorum], find) as result:
            if not result.is_won:
                return None
        removed = list(self._removed.values())
        self._restore(removed)
        units, violators = in_order_of_reprieve(units_of(self._handle, removed), self._handle.shared(Budgets))
        self._remove(removed)
        self._spare(units, result.placed)
        victims = pods_in(unit for unit in units if unit[0].key in self._removed)
        return Plan(result.placed, victims, len(violators.intersection(victims))) if victims else None

    def _spare(self, units: Sequence[Unit], nodes: dict[Key, str]) -> None:
        """Puts back, in order, each unit with which the members still fit. Most can stay, so it tries many at once."""
        pods = pods_in(units)
        self._restore(pods)
        if not self._rounds.fit_on(self._quorum.gang, self._affected_by(pods, nodes), nodes):
            self._remove(pods)
            if half := len(units) // 2:
                self._spare(units[:half], nodes)
                self._spare(units[half:], nodes)

    def _affected_by(self, pods: Sequence[PodInfo], nodes: dict[Key, str]) -> list[PodInfo]:
        members = [pod for pod in self._quorum.pending if pod.key in nodes]
        if self._members_reach_far or any(map(_reaches_other_nodes, pods)):
            return members
        touched = {pod.node_name for pod in pods}
        return [pod for pod in members if nodes[pod.key] in touched]

    def _remove(self, pods: Sequence[PodInfo]) -> None:
        for pod in pods:
            self._removed[pod.key] = pod
            self._cache.remove(pod.key)

    def _restore(self, pods: Sequence[PodInfo]) -> None:
        for pod in pods:
            self._cache.put(self._removed.pop(pod.key, pod))

    @contextmanager
    def _restoring(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._restore(list(self._removed.values()))


def _reaches_other_nodes(pod: PodInfo) -> bool:
    affinity = pod.spec.get("affinity") or {}
    has_claimed_volume = any("persistentVolumeClaim" in volume for volume in pod.spec.get("volumes") or ())
    return (
        bool(affinity.keys() - {"nodeAffinity"} or pod.spec.get("topologySpreadConstraints"))
        or has_claimed_volume
    )
