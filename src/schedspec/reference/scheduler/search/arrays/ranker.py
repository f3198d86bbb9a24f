"""Decides whether arrays can serve an attempt, and searches with them."""

from collections.abc import Collection
from math import prod

from schedspec.reference.scheduler.cache import Cache
from schedspec.reference.scheduler.framework import ArrayFilter, ArrayScore, NoArraysError, Plugin
from schedspec.reference.scheduler.node_arrays import Array, NodeArrays
from schedspec.reference.scheduler.search.arrays.ranking import ArrayRanking, StatusNumbers
from schedspec.reference.scheduler.search.ranking import Plan

_FEW_CLASSES = 64


class ArrayRanker:
    """A plugin without array methods is asked about one node of each class of labels that it reads.

    Failing that, it is asked node by node, and its answers are kept under its own signature.
    """

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._nodes = NodeArrays(cache)
        self._numbers = StatusNumbers()
        self._seen: set[int] = set()

    def can_rank(self, plan: Plan, pool: Collection[str]) -> bool:
        """A plugin may still raise NoArraysError."""
        return self._sees_nodes_unchanged(plan, pool) and self._has_columns(plan, self._by_label(plan))

    def rank(self, plan: Plan, pool: Collection[str]) -> ArrayRanking:
        ranking = self._filter(plan, pool, 0)
        ranking.score(len(pool))
        return ranking

    def sample(
        self, plan: Plan, pool: Collection[str], start: int, enough: int
    ) -> tuple[ArrayRanking, str | None, int]:
        """As `Search._sample`: the ranking, its best node, and how many nodes were examined."""
        ranking = self._filter(plan, pool, start)
        for count in range(enough, len(ranking.fitting) + 1, enough):
            ranking.score(count)
            if best := ranking.best(plan):
                return ranking, best, ranking.examined(count)
        ranking.score(len(pool))
        return ranking, ranking.best(plan), len(pool)

    def _filter(self, plan: Plan, pool: Collection[str], start: int) -> ArrayRanking:
        if not self._sees_nodes_unchanged(plan, pool):
            raise NoArraysError
        if not self._has_columns(plan, by_label := self._by_label(plan)):
            raise NoArraysError
        return ArrayRanking(self._nodes, self._numbers, plan, by_label, pool, start)

    def _by_label(self, plan: Plan) -> dict[Plugin, list[Array]]:
        if self._nodes.names is not self._cache.node_names():
            self._nodes = NodeArrays(self._cache)
        return {plugin: keys for plugin in plan.signatures if (keys := self._label_keys(plan, plugin))}

    def _label_keys(self, plan: Plan, plugin: Plugin) -> list[Array]:
        """If the labels that the plugin reads put the nodes in a few classes, the values of each."""
        labels = plugin.labels_read(plan.attempt, plan.attempt.pod)
        if not labels:
            return []
        domains = [self._nodes.domains(label) for label in labels]
        is_few = prod(len(each.numbers) for each in domains) <= _FEW_CLASSES
        return [each.of_nodes for each in domains] if is_few else []

    def _sees_nodes_unchanged(self, plan: Plan, pool: Collection[str]) -> bool:
        """Whether every node of the pool counts, with just the pods that the cache has on it."""
        attempt, cache = plan.attempt, self._cache
        hides_reserve_pods = cache.reserve_pods and not attempt.profile.reserve_pods
        is_narrowed = attempt.node_names is not None and pool is not attempt.node_names
        return not (attempt.restorers or cache.nominated or hides_reserve_pods or is_narrowed or plan.needed)

    def _has_columns(self, plan: Plan, by_label: Collection[Plugin]) -> bool:
        """A signature that is new may never come again, and then a column costs more than a sample."""
        filters = [plugin for plugin in plan.eager if not isinstance(plugin, ArrayFilter)]
        scorers = [plugin for plugin in (*plan.plain, *plan.normalized) if not isinstance(plugin, ArrayScore)]
        plugins: list[Plugin] = [*filters, *scorers]
        signed = [(plugin, plan.signatures[plugin]) for plugin in plugins if plugin not in by_label]
        if not all(plugin.cheap for plugin in filters) or any(signature is None for _, signature in signed):
            return False
        new = set(map(hash, signed)) - self._seen
        self._seen |= new
        return not new
