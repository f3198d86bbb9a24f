"""Bounds for distinctAttribute, each a matching."""

from collections.abc import Sequence

from schedspec.allocator.pruning.bits import union
from schedspec.allocator.pruning.matching import Demand, match, match_groups
from schedspec.allocator.pruning.model import Ask, Tie
from schedspec.allocator.pruning.state import Plan, State


def keep_apart(state: State, ties: Sequence[Tie]) -> Plan | None:
    """None if these constraints cannot be met; otherwise a guess that gives each its different values."""
    if (
        not all(_has_distinct_values(state, tie) for tie in ties)
        or _match_values(state, together=False) is None
    ):
        return None
    return _match_values(state, together=True)


def _has_distinct_values(state: State, tie: Tie) -> bool:
    """Each pick needs a value of its own, and under two such constraints a pair of them."""
    needs = state.bound_by(tie)
    demands = [state.demand(asks) for asks in needs]
    groups = tie.attribute.groups
    if not match_groups(demands, [(1, group) for group in groups]):
        return False
    for other in needs[0][0].ties if needs else ():
        if other.constraint.distinct and other.index > tie.index:
            both = [state.demand(asks) for asks in state.bound_by(other) if asks in needs]
            if not _pairs_suffice(both, groups, other.attribute.groups):
                return False
    if tie.attribute.is_scalar:
        return True
    # With lists, each pick uses up several values.
    live = [group for group in groups if any(group & mask for _, mask in demands)]
    return sum(count * _fewest_values(mask, live) for count, mask in demands) <= len(live)


def _match_values(state: State, *, together: bool) -> Plan | None:
    """Matches devices again, now to the values that distinctAttribute needs in place of its requests.

    The requests of one constraint are taken together, or else each by itself.
    """
    demands: list[Demand] = []
    served: list[list[Ask]] = []
    apart: dict[tuple[Tie, int], list[list[Ask]]] = {}
    for asks in state.rival_sets()[0]:
        ties = [
            tie for tie in asks[0].ties if tie.constraint.distinct and all(tie in each.ties for each in asks)
        ]
        if ties:
            apart.setdefault((ties[0], -1 if together else asks[0].request), []).append(asks)
        else:
            demands.append(state.demand(asks))
            served.append(asks)
    start = len(state.model.devices)
    for (tie, _), needs in apart.items():
        counts, masks = zip(*[state.demand(asks) for asks in needs], strict=True)
        groups = list(filter(None, map(union(masks).__and__, tie.attribute.groups)))
        # A value that is not needed takes one of just so many slots that stand for no device.
        surplus = len(groups) - sum(counts)
        demands += [(1, group | (1 << surplus) - 1 << start) for group in groups]
        served += [[ask for asks in needs for ask in asks]] * len(groups)
        start += surplus
    if (owned := match(demands)) is None:
        return None
    guess: Plan = {}
    for asks, own in zip(served, owned, strict=True):
        for ask in asks:
            guess[ask.index] = guess.get(ask.index, 0) | own
    return guess


def _fewest_values(mask: int, groups: list[int]) -> int:
    at_least = [mask]
    for group in groups:
        at_least = [
            mask,
            *(fewer & group | enough for fewer, enough in zip(at_least, [*at_least[1:], 0], strict=True)),
        ]
        at_least = at_least if at_least[-1] else at_least[:-1]
    return at_least.count(mask) - 1


def _pairs_suffice(demands: list[Demand], rows: Sequence[int], columns: Sequence[int]) -> bool:
    live, total = union([mask for _, mask in demands]), sum([count for count, _ in demands])
    # A row may go unused: it then takes one of just so many slots that stand for no column.
    unused = ((1 << len(rows) - total) - 1) << len(columns)
    reached = [union([1 << at for at, column in enumerate(columns) if row & column & live]) for row in rows]
    return match([(1, mask | unused) for mask in reached]) is not None
