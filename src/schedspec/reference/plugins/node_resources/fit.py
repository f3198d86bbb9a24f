"""NodeResourcesFit: compares a pod's requests with what is free on a node."""

from collections.abc import Hashable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from schedspec.reference.plugins.node_resources.scoring import STANDARD_RESOURCES, ScoredResources
from schedspec.reference.plugins.node_resources.strategies import ScoringStrategy
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import ArrayFilter, ArrayScore, CycleState, PluginArgs
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo
from schedspec.reference.scheduler.status import Cause, Status, unresolvable, unschedulable

if TYPE_CHECKING:
    from schedspec.reference.scheduler.node_arrays import Array, Mask, NodeArrays


class InsufficientResources(Cause, frozen=True):
    """`NodeResourcesFit.usage` gives the amounts and the pods that hold them."""

    names: tuple[str, ...]
    too_many_pods: bool


class ResourceUsage(NamedTuple):
    """In thousandths."""

    requested: int
    free: int
    capacity: int


class NodeUsage(NamedTuple):
    resources: dict[str, ResourceUsage]
    """Of each resource that the pod asks for."""
    pods: list[PodInfo]
    most_pods: int


class FitArgs(PluginArgs, frozen=True):
    ignored_resources: tuple[str, ...] = ()
    ignored_resource_groups: tuple[str, ...] = ()
    scoring_strategy: ScoringStrategy = ScoringStrategy()

    def ignores(self, name: str) -> bool:
        """Only an extended resource can be ignored."""
        is_listed = name in self.ignored_resources or name.partition("/")[0] in self.ignored_resource_groups
        return is_listed and "/" in name and "kubernetes.io/" not in name


@register_plugin
class NodeResourcesFit(ArrayFilter, ArrayScore):
    name = "NodeResourcesFit"
    args_type = FitArgs
    gives_hints = True
    cheap = True

    def __init__(self, handle: Handle, args: FitArgs) -> None:
        self._queue, self._args = handle.queue, args
        self._scored = ScoredResources(handle, args.scoring_strategy.resources)
        handle.cache.listeners.append(self._pod_changed)

    def _pod_changed(self, old: PodInfo | None, new: PodInfo | None) -> None:
        if old and (new is None or new.requests != old.requests):
            self._queue.wake(self.name)

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable:
        return tuple(pod.requests.items()), pod.scored_requests, state.supplied, self._scored.sign(pod)

    def filter(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Status | None:
        allocatable, requested = node.allocatable, node.requested
        short = [
            name
            for name, amount in pod.requests.items()
            if amount > allocatable.get(name, 0) - requested.get(name, 0)
            and (name not in state.supplied or allocatable.get(name))
            and not self._args.ignores(name)
        ]
        crowded = len(node.pods) >= node.most_pods
        if not short and not crowded:
            return None
        exceeds_node = any(pod.requests[name] > allocatable.get(name, 0) for name in short)
        return _refusal(tuple(short), crowded, exceeds_node)

    def verdict_keys(self, state: CycleState, pod: PodInfo, nodes: "NodeArrays") -> "list[Mask]":
        keys = [nodes.column("is full", lambda node: len(node.pods) >= node.most_pods) > 0]
        for name, amount in pod.requests.items():
            allocatable, least, _ = nodes.allocatable(name)
            keys.append(amount > allocatable - nodes.requested(name))
            if amount > least:
                keys += [amount > allocatable, allocatable > 0]
        return keys

    def usage(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> NodeUsage:
        resources = {
            name: ResourceUsage(amount, free_on(node, name), node.allocatable.get(name, 0))
            for name, amount in pod.requests.items()
        }
        return NodeUsage(resources, list(node.pods.values()), node.most_pods)

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        return self._args.scoring_strategy.score(self._scored.shares(pod, node, padded=True))

    def scores(self, state: CycleState, pod: PodInfo, nodes: "NodeArrays", rows: "Array") -> "Array":
        shares = self._scored.share_arrays(pod, nodes, rows, padded=True)
        return self._args.scoring_strategy.scores(shares, nodes)


def free_on(node: NodeInfo, name: str) -> int:
    return max(0, node.allocatable.get(name, 0) - node.requested.get(name, 0))


@lru_cache(1024)
def _refusal(short: tuple[str, ...], too_many_pods: bool, exceeds_node: bool) -> Status:
    names = sorted(short, key=lambda name: ((*STANDARD_RESOURCES, name).index(name), name))
    reasons = ["Too many pods"] * too_many_pods + [f"Insufficient {name}" for name in names]
    refuse = unresolvable if exceeds_node else unschedulable
    return refuse(*reasons, cause=InsufficientResources(tuple(names), too_many_pods))
