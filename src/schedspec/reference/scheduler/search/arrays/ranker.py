"""Decides whether arrays can serve an attempt, and searches with them."""

from collections.abc import Collection

from schedspec.reference.scheduler.attempt import Attempt
from schedspec.reference.scheduler.cache import Cache
from schedspec.reference.scheduler.framework import NoArraysError
from schedspec.reference.scheduler.node_arrays import NodeArrays
from schedspec.reference.scheduler.search.arrays.answers import PluginAnswers, StatusNumbers
from schedspec.reference.scheduler.search.arrays.ranking import ArrayRanking
from schedspec.reference.scheduler.search.ranking import Plan

_FEW_ALTERED = 200


class ArrayRanker:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._nodes = NodeArrays(cache)
        self._numbers = StatusNumbers()

    def sample(
        self, plan: Plan, pool: Collection[str], start: int, enough: int
    ) -> tuple[ArrayRanking, str | None, int]:
        """As `Search._sample`: the ranking, its best node, and how many nodes were examined."""
        attempt = plan.attempt
        if plan.needed or (attempt.node_names is not None and pool is not attempt.node_names):
            raise NoArraysError
        if self._nodes.names is not self._cache.node_names():
            self._nodes = NodeArrays(self._cache)
        answers = PluginAnswers(self._nodes, self._numbers, plan)
        ranking = ArrayRanking(self._nodes, answers, plan, _altered_nodes(attempt), pool, start)
        has_enough = ranking.find_fitting(enough)
        ranking.score(enough)
        return ranking, ranking.best(plan), ranking.examined(enough) if has_enough else len(pool)


def _altered_nodes(attempt: Attempt) -> set[str]:
    """Those that this pod does not see with just the pods and resources that the cache has for them."""
    cache = attempt.cache
    hidden = () if attempt.profile.reserve_pods else cache.reserve_pods.values()
    if len(hidden) > _FEW_ALTERED:
        raise NoArraysError
    altered = {*cache.nominated, *(pod.node_name or "" for pod in hidden)}
    for plugin in attempt.restorers:
        names = plugin.nodes_restored(attempt, attempt.pod)
        if names is None or len(names) > _FEW_ALTERED:
            raise NoArraysError
        altered.update(names)
    return altered
