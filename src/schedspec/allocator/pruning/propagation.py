"""Strikes out what cannot be part of any allocation, and notices when too little is left."""

from collections.abc import Iterable, Sequence

from schedspec.allocator.pruning.bits import union
from schedspec.allocator.pruning.matching import Demand, match, match_groups, spoken_for
from schedspec.allocator.pruning.model import Ask, Attribute, Tie
from schedspec.allocator.pruning.packing import Item, Measure, can_pack
from schedspec.allocator.pruning.state import State

Plan = dict[int, int]
"""Devices for each ask."""


def propagate(state: State, measures: Sequence[Measure]) -> Plan | None:
    """Narrows the state. None if it is hopeless; otherwise a first guess, which gives no device twice."""
    ties = state.model.ties.values()
    while True:
        before = state.masks[:]
        if not _count(state):
            return None
        for tie in ties:
            if not tie.constraint.distinct and not _narrow_values(state, tie):
                return None
        guess = _match_devices(state)
        if guess is None:
            return None
        if state.masks == before:
            break
    possible = (
        all(_has_distinct_values(state, tie) for tie in ties if tie.constraint.distinct)
        and all(_groups_suffice(state, attribute) for attribute in state.model.attributes.values())
        and all(measure.holds(state) for measure in measures)
    )
    return guess if possible else None


def bound_by(state: State, tie: Tie) -> list[list[Ask]]:
    """The requests that the tie covers whichever alternative is chosen."""
    asks = state.model.asks
    requests = dict.fromkeys([asks[index].request for index in tie.asks if state.counts[index]])
    needs = [state.needs[request] for request in requests]
    return [need for need in needs if len(need) == 1 or all(tie in ask.ties for ask in need)]


def _demand(state: State, asks: list[Ask]) -> Demand:
    """The least that a request needs, from all that it might use."""
    if len(asks) == 1:
        return state.counts[asks[0].index], state.masks[asks[0].index]
    return min([state.counts[ask.index] for ask in asks]), union([state.masks[ask.index] for ask in asks])


def _count(state: State) -> bool:
    masks, counts = state.masks, state.counts
    for request, asks in state.needs.items():
        if len(asks) == 1:
            if masks[asks[0].index].bit_count() < counts[asks[0].index]:
                return False
            continue
        viable = [
            ask
            for ask in asks
            if masks[ask.index].bit_count() >= counts[ask.index] and state.within_limit(ask)
        ]
        if not viable:
            return False
        if len(viable) < len(asks):
            state.keep(request, viable)
    return min(state.spare.values()) >= 0


def _exclusive(state: State, needs: Iterable[list[Ask]]) -> list[list[Ask]]:
    """Those that can only be served by devices of which they would be the sole holder."""
    shareable = state.model.shareable
    return [asks for asks in needs if not (shareable and _demand(state, asks)[1] & shareable)]


def _narrow_values(state: State, tie: Tie) -> bool:
    """A value to match must have enough devices for each request, and for all together."""
    groups = state.values[tie.index]
    if len(groups) == 1 or not (needs := bound_by(state, tie)):
        return True
    demands = [_demand(state, asks) for asks in needs]
    exclusive = [_demand(state, asks) for asks in _exclusive(state, needs)]
    demands.append((sum([count for count, _ in exclusive]), union([mask for _, mask in exclusive])))
    viable = groups
    for count, mask in demands:
        viable = tuple([group for group in viable if (mask & group).bit_count() >= count])
    if len(viable) < len(groups):
        state.settle(tie, viable)
    return bool(viable)


def _rival_sets(state: State) -> list[list[list[Ask]]]:
    """Sets of requests in which no two can have the same device."""
    needs = _exclusive(state, state.needs.values())
    if not state.model.has_admin:
        return [needs]
    claims = {asks[0].option.claim for asks in needs if asks[0].option.admin}
    ordinary = [asks for asks in needs if not asks[0].option.admin]
    own = {claim: [asks for asks in needs if asks[0].option.claim == claim] for claim in claims}
    return [
        ordinary,
        *(own[claim] + [asks for asks in ordinary if asks[0].option.claim > claim] for claim in claims),
    ]


def _match_devices(state: State) -> Plan | None:
    guess = {}
    for needs in _rival_sets(state):
        demands = [_demand(state, asks) for asks in needs]
        owned = match(demands)
        if owned is None:
            return None
        for slots in spoken_for(demands, owned):
            state.narrow(
                [
                    ask.index
                    for asks, own in zip(needs, owned, strict=True)
                    if not own & slots
                    for ask in asks
                ],
                ~slots,
            )
        guess |= {asks[0].index: own for asks, own in zip(needs, owned, strict=True) if len(asks) == 1}
    return guess


def _has_distinct_values(state: State, tie: Tie) -> bool:
    """Each pick needs a value of its own, and under two such constraints a pair of them."""
    needs = bound_by(state, tie)
    demands = [_demand(state, asks) for asks in needs]
    groups = tie.attribute.groups
    if not match_groups(demands, [(1, group) for group in groups]):
        return False
    for other in needs[0][0].ties if needs else ():
        if other.constraint.distinct and other.index > tie.index:
            both = [_demand(state, asks) for asks in bound_by(state, other) if asks in needs]
            if not _pairs_suffice(both, groups, other.attribute.groups):
                return False
    if tie.attribute.is_scalar:
        return True
    # With lists, each pick uses up several values.
    live = [group for group in groups if any(group & mask for _, mask in demands)]
    return sum(count * _fewest_values(mask, live) for count, mask in demands) <= len(live)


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


def _groups_suffice(state: State, attribute: Attribute) -> bool:
    """The devices of each matchAttribute go as one item into the group of one value."""
    items: list[Item] = []
    counted: set[int] = set()
    for tie in state.model.ties.values() if attribute.is_scalar else ():
        if tie.attribute is attribute and not tie.constraint.distinct:
            needs = [asks for asks in _exclusive(state, bound_by(state, tie)) if not asks[0].option.admin]
            demands = [_demand(state, asks) for asks in needs if asks[0].request not in counted]
            counted.update([asks[0].request for asks in needs])
            if demands:
                items.append((sum([count for count, _ in demands]), 1, union([mask for _, mask in demands])))
    if len(items) < 2:
        return True
    live = union([mask for _, _, mask in items])
    return can_pack(items, [((group & live).bit_count(), group) for group in attribute.groups])
