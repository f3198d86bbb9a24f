"""Requests that each have enough candidates and still cannot be served: the smallest set that is at odds."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import islice
from typing import cast

from schedspec.allocator.capacity import consumption
from schedspec.allocator.devices import CounterId, Device
from schedspec.allocator.inventory import Inventory
from schedspec.allocator.ledger import Ledger
from schedspec.allocator.outcomes import Funnel, Stage
from schedspec.allocator.pools import Pool
from schedspec.allocator.requests import Constraint, Option, Request
from schedspec.explore.explain.amounts import capacity_lacks, counter_lacks, counter_text
from schedspec.explore.explain.case import Cost, Finding, Remedy
from schedspec.explore.explain.evictions import T, fewest
from schedspec.explore.explain.explanation import Reason
from schedspec.explore.explain.holders import Holdings
from schedspec.explore.explain.shortfalls import dropped_at, lower_count
from schedspec.explore.explain.taints import DeviceTaints
from schedspec.explore.explain.wants import Wants, option_place
from schedspec.explore.explain.words import capped, listed
from schedspec.explore.pictures.svg import counted
from schedspec.kube.quantity import Amount, format_quantity

_BOUNDLESS = 10**30
_REQUESTS_EDITED = 3


def conflict(wants: Wants, funnels: Sequence[Sequence[Funnel]]) -> Finding:
    """Without any one of the requests, constraints and counters that it names, the rest would fit."""
    stated = list(
        dict.fromkeys(each for request in wants.requests for option in request for each in option.constraints)
    )
    requests = fewest(wants.requests, lambda some: not wants.fit(some)) or wants.requests
    constraints = _needed(stated, lambda some: not wants.fit(_under(requests, some)))
    reduced = _under(requests, constraints)
    by_id = {device.id: device for device in wants.view.devices}
    funnel_of = {
        option: each
        for pair in zip(wants.requests, funnels, strict=True)
        for option, each in zip(*pair, strict=True)
    }
    options = [option for request in requests for option in request]
    candidates = {
        option: [by_id[each] for each in funnel_of[option].survivors[Stage.CONSTRAINTS]] for option in options
    }
    pool = list(dict.fromkeys(device for devices in candidates.values() for device in devices))
    drawn = sorted({counter for device in pool for counter in device.counters})
    counters = _needed(drawn, lambda some: not wants.fit(reduced, _enforcing(wants.inventory, some)))

    needed = sum(funnel_of[option].needed for option in options)
    reason = Reason(code="conflict", summary=_summary(wants, requests, constraints, counters, pool, needed))
    if len(options) > 1 and len({tuple(devices) for devices in candidates.values()}) == 1:
        reason.details.append(f"Each can use {listed(device.id.name for device in pool)}.")
    elif len(options) > 1:
        reason.details += capped(
            [_candidates_text(wants, each, funnel_of[each], candidates[each]) for each in options]
        )
    for constraint in constraints:
        covered = {
            device: None for each in options if constraint in each.constraints for device in candidates[each]
        }
        reason.details.append(_values_text(constraint, covered))
    reason.details += capped([*_counter_lines(wants, counters, pool), *_capacity_lines(wants, candidates)], 4)
    reason.details += capped(
        list(dict.fromkeys(_out_of_reach(wants, {each: funnel_of[each] for each in options}))), 3
    )
    holdings = Holdings(
        wants, (each for option in options for each in funnel_of[option].survivors[Stage.SELECTORS])
    )
    holdings.describe(reason)
    tainted = [
        DeviceTaints(wants, each, dropped_at(wants, funnel_of[each], Stage.TAINTS)) for each in options
    ]
    reason.details += dict.fromkeys(line for each in tainted for line in each.details())

    def remedies() -> Iterator[Remedy]:
        yield from holdings.evictions([wants.requests.index(request) for request in requests])
        yield from map(wants.constraint_dropping, constraints)
        yield from (remedy for each in tainted[-_REQUESTS_EDITED:] for remedy in each.remedies())
        lowered = [
            each for request in requests[-_REQUESTS_EDITED:] for each in _lowering(wants, requests, request)
        ]
        yield from lowered or islice(
            (each for request in requests[:0:-1] for each in _dropping(wants, request)), 1
        )

    return Finding(reason, remedies)


def _needed(items: Sequence[T], still_fails: Callable[[Sequence[T]], bool]) -> list[T]:
    return [] if not items or still_fails([]) else fewest(items, still_fails)


def _under(requests: Sequence[Request], constraints: Collection[Constraint]) -> list[Request]:
    return [
        [
            replace(option, constraints=[c for c in option.constraints if c in constraints])
            for option in request
        ]
        for request in requests
    ]


def _enforcing(inventory: Inventory, counters: Collection[CounterId]) -> Inventory:
    """The inventory with no end to any counter but these."""

    def counters_left(pool: Pool) -> dict[CounterId, Amount]:
        return {
            name: left if name in counters else _BOUNDLESS
            for name, left in inventory.counters_left(pool).items()
        }

    lenient = copy(inventory)
    lenient.counters_left = counters_left  # type: ignore[method-assign]
    return lenient


def _summary(
    wants: Wants,
    requests: list[Request],
    constraints: list[Constraint],
    counters: list[CounterId],
    pool: list[Device],
    needed: int,
) -> str:
    firsts = [request[0] for request in requests]
    if len(firsts) > 1 and len({each.claim for each in firsts}) == 1:
        names = listed(f'"{each.name.partition("/")[0]}"' for each in firsts)
        who = f'requests {names} of claim "{wants.claim_name(firsts[0].claim)}"'
    else:
        who = listed((wants.named(each, whole=True) for each in firsts), 2)
    limits = [f"{'a different' if each.distinct else 'the same'} {each.attribute}" for each in constraints]
    sets = list(dict.fromkeys(f'"{each.counter_set}"' for each in counters))
    condition = f" with {listed(limits)}" * bool(limits) + f" within the counters of {listed(sets)}" * bool(
        sets
    )
    has_choice = any(len(request) > 1 for request in requests)
    total = "devices" if has_choice else counted(needed, "device")
    if len(requests) == 1:
        return f"{who} needs {total}{condition}, and no such combination is among the {len(pool)} available"
    if condition:
        return f"{who} each fit alone, but need {total}{condition}, and no such combination is available"
    if any(map(Ledger(wants.inventory, wants.view).is_shareable, pool)):
        supply = counted(len(pool), "available device")
        return f"{who} each fit alone, but together need more than the {supply} can give"
    if has_choice:
        return f"{who} each fit alone, but compete for the same {counted(len(pool), 'device')}"
    return f"{who} each fit alone, but together need {total} and have only {len(pool)} to choose from"


def _candidates_text(wants: Wants, option: Option, funnel: Funnel, devices: list[Device]) -> str:
    names = listed(device.id.name for device in devices)
    return f"{wants.named(option)} needs {funnel.needed}" + (
        f" of {names}" if names else ", and has no candidate"
    )


def _values_text(constraint: Constraint, devices: Collection[Device]) -> str:
    by_value = defaultdict(list)
    for device in devices:
        typed = cast("frozenset[tuple[str, object]]", device.values(constraint.attribute))
        by_value["+".join(sorted(str(value) for _, value in typed))].append(device.id.name)
    groups = [f"{value} on {listed(names, 3)}" for value, names in by_value.items()]
    return f"{constraint.attribute} is {'; '.join(capped(groups))}"


def _counter_lines(wants: Wants, counters: list[CounterId], pool: list[Device]) -> Iterator[str]:
    left = Ledger(wants.inventory, wants.view).counters_left()
    for counter in counters:
        draws = (
            f"{each.id.name} takes {format_quantity(each.counters[counter])}"
            for each in pool
            if counter in each.counters
        )
        yield f"counter {counter_text(counter)} has {format_quantity(left[counter])} left: {listed(draws, 3)}"


def _capacity_lines(wants: Wants, candidates: dict[Option, list[Device]]) -> Iterator[str]:
    """For each shareable device that several of the requests could use."""
    ledger = Ledger(wants.inventory, wants.view)
    for device in filter(ledger.is_shareable, wants.view.devices):
        shares = [
            consumption(device, each.capacity) or {} for each in candidates if device in candidates[each]
        ]
        for name, capacity in device.spec.get("capacity", {}).items() if len(shares) > 1 else ():
            left = f"{format_quantity(ledger.capacity_left(device, name))} of {capacity['value']} {name} left"
            yield f"{device.id.name} has {left}; they would take {listed(format_quantity(s[name]) for s in shares)}"


def _out_of_reach(wants: Wants, funnels: dict[Option, Funnel]) -> Iterator[str]:
    """Why devices that match, and that nothing holds whole, are no candidates."""
    ledger = Ledger(wants.inventory, wants.view)
    for option, funnel in funnels.items():
        for device in dropped_at(wants, funnel, Stage.CAPACITY):
            yield from (f"{device.id.name} {lack}" for lack in capacity_lacks(ledger, option, device))
        if blocked := dropped_at(wants, funnel, Stage.COUNTERS):
            yield from counter_lacks(ledger, blocked)


def _lowering(wants: Wants, requests: list[Request], request: Request) -> Iterator[Remedy]:
    others, option = [each for each in requests if each is not request], request[-1]
    counts = range((option.count or 0) - 1, 0, -1)
    return lower_count(
        wants, option, next((n for n in counts if wants.fit([*others, [replace(option, count=n)]])), 0)
    )


def _dropping(wants: Wants, request: Request) -> Iterator[Remedy]:
    """Only one that no constraint or config names."""
    option, name = request[0], request[0].name.partition("/")[0]
    claim = wants.claims[option.claim]
    devices = claim["spec"]["devices"]
    users = (*devices.get("constraints", ()), *devices.get("config", ()))
    if wants.is_written(option) and not any(
        n.partition("/")[0] == name for u in users for n in u.get("requests", ())
    ):
        place = option_place(claim, option.name)[:2]
        yield wants.edit(option.claim, place, None, f'drop request "{name}" from', Cost.CLUSTER)
