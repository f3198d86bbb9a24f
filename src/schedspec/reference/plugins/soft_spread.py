"""The score of ScheduleAnyway spread constraints.

A pod weighs more where there are more domains, and upstream counts only the domains with a node that fits.
That number is known once all nodes have been seen. So a raw score only numbers the node's pod counts, and
`normalize` does the arithmetic.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from schedspec.kube.builders import HOSTNAME_LABEL
from schedspec.reference.scheduler.framework import MAX_SCORE
from schedspec.reference.scheduler.infos import NodeInfo

if TYPE_CHECKING:
    from schedspec.reference.scheduler.node_arrays import Array, NodeArrays

_UNLABELLED = -1
_PodCounts = tuple[int | None, ...]
"""For each constraint, the pods in a node's domain. None if the node lacks the label."""


class SoftConstraint(NamedTuple):
    label: str
    max_skew: int
    counts: Counter[str]


class SoftSpread:
    def __init__(self, constraints: Sequence[SoftConstraint], *, needs_all_labels: bool) -> None:
        self._constraints, self._needs_all_labels = constraints, needs_all_labels
        self._seen: list[set[str]] = [set() for _ in constraints]
        self._nodes: NodeArrays | None = None
        self._seen_rows: list[Array] = []
        self._numbers: dict[_PodCounts, int] = {}

    def raw_score(self, node: NodeInfo) -> int:
        labels = node.labels
        if self._needs_all_labels and any(each.label not in labels for each in self._constraints):
            return _UNLABELLED
        pods = []
        for each, seen in zip(self._constraints, self._seen, strict=True):
            seen.add(domain := soft_domain(node, each.label))
            pods.append(each.counts.get(domain, 0) if each.label in labels else None)
        return self._number(tuple(pods))

    def raw_scores(self, nodes: "NodeArrays", rows: "Array") -> "Array":
        domains = [
            nodes.domains(each.label, by_name=each.label == HOSTNAME_LABEL) for each in self._constraints
        ]
        keys = [
            nodes.counts(where, each.counts) for where, each in zip(domains, self._constraints, strict=True)
        ]
        scores = nodes.by_class(keys, rows, self.raw_score)
        self._nodes = nodes
        self._seen_rows.append(rows[scores != _UNLABELLED])
        return scores

    def normalize(self, raw_scores: Sequence[int]) -> list[int]:
        weights = [math.log(count + 2) for count in map(self._domain_count, self._constraints, self._seen)]
        numbered = list(self._numbers)
        crowding = {raw: self._crowding(numbered[raw], weights) for raw in raw_scores if raw != _UNLABELLED}
        least, most = min(crowding.values(), default=0), max(crowding.values(), default=0)
        scores = {
            raw: MAX_SCORE * (most + least - each) // most if most else MAX_SCORE
            for raw, each in crowding.items()
        }
        return [scores.get(raw, 0) for raw in raw_scores]

    def _domain_count(self, constraint: SoftConstraint, seen: set[str]) -> int:
        if self._nodes is None:
            return len(seen)
        label = constraint.label
        domains = self._nodes.grouped((soft_domain, label), partial(soft_domain, label=label))
        return domains.count_among(self._seen_rows, seen)

    def _crowding(self, pods: _PodCounts, weights: Sequence[float]) -> int:
        parts = zip(self._constraints, pods, weights, strict=True)
        return round(
            sum(count * weight + each.max_skew - 1 for each, count, weight in parts if count is not None)
        )

    def _number(self, pods: _PodCounts) -> int:
        return self._numbers.setdefault(pods, len(self._numbers))


def soft_domain(node: NodeInfo, label: str) -> str:
    """For the hostname, upstream counts each node apart, whatever its label says."""
    return node.name if label == HOSTNAME_LABEL else node.labels.get(label, "")
