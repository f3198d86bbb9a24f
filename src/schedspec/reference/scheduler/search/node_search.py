"""Finds the best node for a pod without running every plugin on every node.

Pods that every plugin signs alike share a `Ranking` of the nodes, which is updated only where nodes change.
For other pods the search takes a sample, as upstream does. In a large cluster, costly Filters are "lazy":
they run only on a node that would otherwise win. Once many nodes have been ranked one by one, `arrays` takes
the sample wherever it can, with the same answers.
"""

from collections import ChainMap, Counter
from collections.abc import Collection, Hashable, Iterator, Mapping
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple, cast

from schedspec.reference.scheduler.attempt import Attempt
from schedspec.reference.scheduler.cache import Cache
from schedspec.reference.scheduler.framework import MAX_SCORE, ArrayFilter, NoArraysError, Plugin, ScorePlugin
from schedspec.reference.scheduler.search.ranking import Plan, RankedNodes, Ranking
from schedspec.reference.scheduler.status import Status

if TYPE_CHECKING:
    from schedspec.reference.scheduler.search.arrays.ranker import ArrayRanker

ALL_EXAMINED = 100
"""Up to this many nodes upstream runs every Filter on each, so that an error on any one stops the pod."""
_NOT_WORTH_REMEMBERING = 8
_REMEMBERED_NODES = 500_000
_REMEMBERED_AT_FIRST_SIGHT = 32
_WORTH_IMPORTING = 5000
"""Ranking this many nodes one by one costs about as much as importing numpy."""
_WORTH_ARRAYS = 20
"""And this many, about as much as one search on arrays. That doubles at 2,000 nodes."""
_TOUCHES_PER_POD = 3

Signatures = dict[Plugin, Hashable | None]


class NoFit(NamedTuple):
    statuses: Mapping[str, Status]
    """Of the nodes that PreFilter did not leave out."""
    tally: Counter[Status]
    """How many nodes gave each Status."""
    in_order: bool = True
    """Whether each Status is sure to be that of the first Filter against the node, rather than of any."""


def sample_size(nodes: int) -> int:
    """How many nodes that fit upstream looks for, by default, before it scores them."""
    return max(ALL_EXAMINED, nodes * max(5, 50 - nodes // 125) // 100)


def _enough(attempt: Attempt, nodes: int) -> int:
    """The best of a larger sample is also the best of a smaller one, so a low percentage changes nothing."""
    return max(sample_size(nodes), nodes * attempt.profile.config.percentage_of_nodes // 100)


def _outweighs(attempt: Attempt, plugin: ScorePlugin, scorers: list[ScorePlugin]) -> bool:
    """Whether one point from this plugin counts for more than all that the other scorers can give."""
    weights = attempt.profile.weights
    others = sum(weights[each] for each in scorers if each is not plugin)
    return plugin in scorers and weights[plugin] > MAX_SCORE * others


class Search:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._epoch = cache.epoch
        self._rankings: dict[Hashable, Ranking] = {}
        self._wasted: Counter[Hashable] = Counter()
        """Refusals by lazy Filters, by signature. At one for each node, those Filters stop being lazy."""
        self._seen: set[int] = set()
        self._next_start = 0
        self._arrays: ArrayRanker | None = None
        self._no_arrays: set[tuple[Plugin, ...]] = set()
        """The sets of plugins with which arrays failed when they were last tried."""
        self._would_have_saved = 0
        """How many rankings of single nodes the arrays would have saved so far, less their own cost."""

    def find(self, attempt: Attempt) -> str | NoFit | Status:
        """A node's name, or why there is none, or an error."""
        cache, pod = self._cache, attempt.pod
        if self._epoch != cache.epoch:
            self._epoch = cache.epoch
            self._rankings.clear()
        nominated = cache.nodes.get(cache.nomination_of(pod.key) or "")
        if nominated and not attempt.verdict(nominated):
            return nominated.name
        scorers = [
            plugin
            for plugin in attempt.profile.score
            if plugin not in attempt.skipped and not plugin.pre_score(attempt, pod)
        ]
        involved: dict[Plugin, None] = dict.fromkeys(chain(attempt.restorers, attempt.filters, scorers))
        if attempt.narrowed_by:
            narrowing = (each for each in attempt.profile.pre_filter if each.name in attempt.narrowed_by)
            involved |= dict.fromkeys(each for each in narrowing if each not in attempt.skipped)
        signatures = {plugin: plugin.sign(attempt, pod) for plugin in involved}
        for label, pool, needed in self._pools(attempt, scorers):
            may_share = not nominated and len(pool) > _NOT_WORTH_REMEMBERING
            plan, key = self._plan(attempt, scorers, signatures, len(pool), needed)
            kept = self._remembered(plan, (label, key), pool) if may_share and key else None
            ranking, name = (kept, kept.best(plan)) if kept else self._sample(plan, pool)
            if plan.refused and None not in signatures.values():
                self._wasted[tuple(signatures.values())] += len(plan.refused)
            if found := plan.error or name:
                return found
        assert ranking
        rejections, tally = ranking.refusals()
        tally = tally + Counter(plan.refused.values())
        if left_out := len(cache.nodes) - tally.total():
            tally[attempt.left_out()] = left_out
        asked = [*plan.eager, *plan.screens]
        # A node may pass one screen and still fail its Filter, before it fails the next screen.
        in_order = len(plan.screens) <= 1 and asked == attempt.filters[: len(asked)]
        return NoFit(ChainMap(plan.refused, cast("dict[str, Status]", rejections)), tally, in_order)

    def _pools(
        self, attempt: Attempt, scorers: list[ScorePlugin]
    ) -> Iterator[tuple[str, Collection[str], ScorePlugin | None]]:
        """The sets of nodes to search, in order. The last has every node that PreFilter did not leave out."""
        nodes, narrowed = self._cache.nodes, attempt.node_names
        if len(nodes if narrowed is None else narrowed) > _NOT_WORTH_REMEMBERING:
            if attempt.preferred_nodes and _outweighs(attempt, attempt.preferred_nodes[0], scorers):
                yield "preferred_nodes", attempt.preferred_nodes[1], attempt.preferred_nodes[0]
            if attempt.candidates is not None:
                yield "candidates", attempt.candidates, None
        yield "all", nodes if narrowed is None else narrowed, None

    def _plan(
        self,
        attempt: Attempt,
        scorers: list[ScorePlugin],
        signatures: Signatures,
        size: int,
        needed: ScorePlugin | None,
    ) -> tuple[Plan, Hashable | None]:
        """The plan, and the key under which its ranking serves other pods too, if it can."""
        profile = attempt.profile
        ask_all = (
            size <= ALL_EXAMINED
            or attempt.exhaustive
            or bool(self._wasted and self._wasted[tuple(signatures.values())] >= size)
        )
        scoring: set[Plugin] = set(scorers)
        read = {name for plugin in scorers for name in plugin.reads_notes_of}
        eager = [
            plugin
            for plugin in attempt.filters
            if ask_all
            or plugin in scoring
            or plugin.name in read
            or (plugin.cheap and signatures[plugin] is not None)
        ]
        noting = [plugin for plugin in eager if not (plugin.cheap or isinstance(plugin, ArrayFilter))]
        lazy = [plugin for plugin in attempt.filters if plugin not in eager]
        deferred: set[Plugin] = set(lazy)
        screened_by = {
            each: each.sign_screen(attempt, attempt.pod) for each in profile.screen if each in deferred
        }
        screens = [plugin for plugin, signature in screened_by.items() if signature is not None]
        normalized = [plugin for plugin in profile.normalize if plugin in scorers]
        plain = [plugin for plugin in scorers if plugin not in normalized]
        plan = Plan(attempt, signatures, eager, noting, screens, lazy, plain, normalized, needed)
        ranked_by = [
            (plugin, signature)
            for plugin, signature in signatures.items()
            if plugin not in deferred or plugin in profile.restoring or plugin.name in attempt.narrowed_by
        ]
        if any(signature is None for _, signature in ranked_by):
            return plan, None
        outranks = attempt.pod.priority if self._cache.nominated else None
        return plan, (profile, outranks, tuple(eager), tuple(scorers), *ranked_by, *screened_by.values())

    def _remembered(self, plan: Plan, key: Hashable, pool: Collection[str]) -> Ranking | None:
        """None if a sample costs less."""
        cache, rankings = self._cache, self._rankings
        ranking = rankings.pop(key, None)
        if ranking is None:
            # Ranking a large cluster costs more than sampling it, and pays only if the signature comes again.
            is_new = hash(key) not in self._seen
            self._seen.add(hash(key))
            if is_new and len(pool) > ALL_EXAMINED and len(rankings) >= _REMEMBERED_AT_FIRST_SIGHT:
                return None
            if len(rankings) * len(cache.nodes) > _REMEMBERED_NODES:
                least_used = next(iter(rankings))
                if len(cache.touched) - rankings[least_used].last_used < len(cache.nodes):
                    return None
                del rankings[least_used]
        rankings[key] = ranking = ranking or Ranking()
        since_last_use, ranking.last_used = len(cache.touched) - ranking.last_used, len(cache.touched)
        behind = None if ranking.caught_up is None else len(cache.touched) - ranking.caught_up
        is_rebuilt = behind is None or behind > 4 * len(pool)
        changed = pool if is_rebuilt else dict.fromkeys(cache.touched[ranking.caught_up :])
        # For a signature that keeps coming, catching up costs less than arrays for each pod.
        saved = self._cost_of_arrays() - since_last_use // _TOUCHES_PER_POD
        ranking.credit = credit = min(max(0, ranking.credit + saved), 2 * len(pool))
        if self._arrays_for(max(0, len(changed) - credit)) and tuple(plan.signatures) not in self._no_arrays:
            return None
        # It is not kept while it is half done, in case a plugin raises.
        del rankings[key]
        ranking = Ranking() if is_rebuilt else ranking
        ranking.credit = credit
        for name in changed:
            ranking.drop(name)
            if name in pool:
                self._rank(plan, ranking, name)
        ranking.caught_up = ranking.last_used = len(cache.touched)
        rankings[key] = ranking
        return ranking

    def _sample(self, plan: Plan, pool: Collection[str]) -> tuple[RankedNodes, str | None]:
        """As upstream: the best of the first so many that fit, going on from where the last search ended.

        A node that the lazy Filters have not passed may not fit, so it cannot count towards a sample. Either all
        nodes are ranked, or where that costs more, the lazy Filters are asked at once.
        """
        names = self._cache.node_names() if pool is self._cache.nodes else list(pool)
        start = self._next_start % len(names) if len(names) > ALL_EXAMINED else 0
        size = _enough(plan.attempt, len(names))
        enough = len(names) if plan.lazy else size
        if arrays := self._arrays_for(min(enough, len(names))):
            try:
                ranked, best, examined = arrays.sample(plan, pool, start, enough)
            except (NoArraysError, OverflowError):
                self._no_arrays.add(tuple(plan.signatures))
            else:
                self._no_arrays.discard(tuple(plan.signatures))
                self._next_start += examined
                return ranked, best
        ranking, asks_at_once = Ranking(), plan.lazy and plan.noting
        for name in chain(islice(names, start, None), islice(names, start)):
            self._next_start += 1
            self._rank(plan, ranking, name)
            if asks_at_once and name in ranking.entries and plan.refuses(name):
                ranking.drop(name)
            if len(ranking.entries) >= (size if asks_at_once else enough):
                break
        return ranking, ranking.best(plan)

    def _cost_of_arrays(self) -> int:
        return _WORTH_ARRAYS * (2000 + len(self._cache.nodes)) // 2000

    def _arrays_for(self, nodes: int) -> "ArrayRanker | None":
        """None if it is quicker to rank so many nodes one by one."""
        pays, saving = self._would_have_saved >= _WORTH_IMPORTING, nodes - self._cost_of_arrays()
        self._would_have_saved = max(0, self._would_have_saved + saving)
        if saving <= 0:
            return None
        if self._arrays is None and pays:
            from schedspec.reference.scheduler.search.arrays.ranker import ArrayRanker

            self._arrays = ArrayRanker(self._cache)
        return self._arrays

    def _rank(self, plan: Plan, ranking: Ranking, name: str) -> None:
        narrowed = plan.attempt.node_names
        if (node := self._cache.nodes.get(name)) and (narrowed is None or name in narrowed):
            ranking.rank(plan, node)
