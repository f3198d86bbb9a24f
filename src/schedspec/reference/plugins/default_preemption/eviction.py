"""Carrying out a preemption: the victims are deleted, and the pod is nominated for their node."""

from schedspec.kube.pods import PREEMPTED
from schedspec.reference.metrics import SCHEDULER
from schedspec.reference.plugins.default_preemption.budgets import Budgets
from schedspec.reference.plugins.default_preemption.selection import Candidate
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import PodInfo
from schedspec.reference.scheduler.reporting import with_condition
from schedspec.reference.scheduler.status import error


def preempt(handle: Handle, pod: PodInfo, candidate: Candidate) -> None:
    store, node_name = handle.store, candidate.node_name
    budgets = handle.shared(Budgets)
    # As upstream, nothing is done where every victim is already on its way out.
    victims = [each for each in candidate.victims if not each.is_terminating]
    for victim in victims:
        if waiting := handle.waiting_pods.get(victim.key):
            # A pod that waits at Permit is not deleted. It gives up its place and is tried again.
            waiting.decide(error("waiting on permit for pod: preempted"))
        else:
            budgets.charge(victim)
            _disrupt(handle, pod, victim, node_name)
    for key, nominee in list(handle.cache.nominated.get(node_name, {}).items()):
        if victims and nominee.priority < pod.priority:
            handle.drop_nomination(key)
            handle.queue.activate(key)
    if not pod.is_reserve_pod:
        store.patch(pod.key, {"status": {"nominatedNodeName": node_name}})
    handle.metrics.count(SCHEDULER, "scheduler_preemption_victims_sum", len(candidate.victims))
    handle.metrics.count(SCHEDULER, "scheduler_preemption_victims_count")


def _disrupt(handle: Handle, pod: PodInfo, victim: PodInfo, node_name: str) -> None:
    obj = handle.store.require(victim.key)
    condition = {
        "type": "DisruptionTarget",
        "status": "True",
        "reason": PREEMPTED,
        "message": f"{pod.scheduler_name}: preempting to accommodate a higher priority pod",
    }
    handle.store.patch(victim.key, {"status": with_condition(obj, condition, handle.timestamp())})
    handle.store.delete(victim.key)
    handle.event(obj, "Preempted", f"Preempted by pod {pod.uid} on node {node_name}")
    handle.preempted[victim.key] = pod.key
