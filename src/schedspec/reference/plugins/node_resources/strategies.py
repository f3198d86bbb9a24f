"""The scoring strategies of NodeResourcesFit."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal

from schedspec.reference.plugins.node_resources.scoring import (
    CPU_AND_MEMORY,
    ResourceWeight,
    ShapePoint,
    Share,
    ShareArrays,
    score_on_shape,
)
from schedspec.reference.scheduler.framework import MAX_SCORE, NoArraysError, PluginArgs

if TYPE_CHECKING:
    from schedspec.reference.scheduler.node_arrays import Array, NodeArrays


class Ratio(PluginArgs, frozen=True):
    shape: tuple[ShapePoint, ...]


class ScoringStrategy(PluginArgs, frozen=True):
    type: Literal["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"] = "LeastAllocated"
    resources: tuple[ResourceWeight, ...] = CPU_AND_MEMORY
    requested_to_capacity_ratio: Ratio | None = None

    def score(self, shares: Iterable[Share]) -> int:
        """The weighted mean of the resources' scores."""
        ratio, total, weights = self.requested_to_capacity_ratio, 0, 0
        for weight, used, asked, capacity in shares:
            taken = min(used + asked, capacity)
            score = (capacity - taken if self.type == "LeastAllocated" else taken) * MAX_SCORE // capacity
            # With a shape, upstream leaves a resource that scores 0 out of the mean.
            if ratio and not (score := score_on_shape(ratio.shape, score)):
                continue
            total, weights = total + weight * score, weights + weight
        if not weights:
            return 0
        return (2 * total + weights) // (2 * weights) if ratio else total // weights

    def scores(self, shares: Sequence[ShareArrays], nodes: "NodeArrays") -> "Array":
        """As `score`, for many nodes."""
        weights = [share[0] for share in shares]
        if not any(weights):
            raise NoArraysError
        scores = [
            (capacity - taken if self.type == "LeastAllocated" else taken) * MAX_SCORE // capacity
            for _, _, taken, capacity in shares
        ]
        if not self.requested_to_capacity_ratio:
            return _weighted(weights, scores) // sum(weights)
        scores = [nodes.look_up(_heights(self.requested_to_capacity_ratio.shape), each) for each in scores]
        counted = _weighted(weights, [nodes.minimum(each, 1) for each in scores])
        rounded: Array = (2 * _weighted(weights, scores) + counted) // (2 * counted).clip(1)
        return rounded


def _weighted(weights: Sequence[int], scores: Sequence["Array"]) -> "Array":
    first, *others = (
        each if weight == 1 else weight * each for weight, each in zip(weights, scores, strict=True)
    )
    return sum(others, first)


@cache
def _heights(shape: tuple[ShapePoint, ...]) -> list[int]:
    return [score_on_shape(shape, utilization) for utilization in range(MAX_SCORE + 1)]
