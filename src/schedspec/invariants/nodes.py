"""No node, card, host port or Reservation is given out beyond what it has."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial, reduce
from operator import or_

from schedspec.errors import InputError, InvariantBroken
from schedspec.invariants.registry import invariant
from schedspec.invariants.replay import Decision, in_every_state, node_name, pod_spec, title
from schedspec.invariants.selectors import may_own
from schedspec.kube import koordinator as koord
from schedspec.kube.device_allocations import DeviceAllocations
from schedspec.kube.objects import Object, dig, labels_of
from schedspec.kube.pods import KOORD_SCHEDULER, host_ports, is_finished, parse_resources, pod_requests
from schedspec.kube.quantity import format_milli, parse_milli
from schedspec.kube.resizes import as_resized

Demand = Callable[[Object], Counter[str]]
"""What a pod or Reservation takes, in thousandths."""
Supply = Callable[[Object, Counter[str]], dict[str, int]]
"""Given an object and what is asked of it, what it has."""


@invariant("Pod", "Reservation")
def check(decision: Decision) -> Iterator[InvariantBroken]:
    obj, node = decision.obj, node_name(decision.obj)
    if obj["spec"].get("preAllocation"):
        return  # It is placed over pods that are there already.
    pods = neighbours(decision)
    held = _binding_reservations(decision, pods)
    if obj["kind"] == "Pod":
        yield from _check_reservation(decision, pods)
    yield from check_supply(
        decision, "Node", "node-overdrawn", _requests, partial(_checked_allocatable, decision)
    )
    yield from check_supply(decision, "Device", "card-overdrawn", card_shares, _card_sizes)
    for port in host_ports(pod_spec(obj)) if decision.has_filter("NodePorts") else ():
        for other in (*pods, *(each for each in held if not may_own(obj, each))):
            if any(map(port.conflicts_with, host_ports(pod_spec(other)))):
                expected = f'host port {port.number} of node "{node}" has one user'
                yield InvariantBroken("host-port-twice", expected, f"{title(other)} and {title(obj)} have it")


def neighbours(decision: Decision) -> list[Object]:
    """The other pods that run on its node."""
    return [pod for pod in decision.other_holders("Pod", nearby=True) if not is_finished(pod)]


def check_supply(
    decision: Decision, kind: str, rule: str, demand: Demand, supply: Supply
) -> Iterator[InvariantBroken]:
    """No more is taken than the object of this kind that is named after the node supplies."""
    obj = decision.obj
    if not demand(obj) or obj["spec"].get("preAllocation"):
        return
    pods = neighbours(decision)
    if totals := _raised_totals(obj, pods, _binding_reservations(decision, pods), demand):
        supplies = [supply(each, totals) for each in decision.versions(kind, node_name(obj))]
        yield from in_every_state(supplies, partial(_overdrafts, rule, obj, totals))


def _binding_reservations(decision: Decision, pods: list[Object]) -> list[Object]:
    """The Reservations whose room is off limits. An allocate-once one with an owner has ended already."""
    if decision.scheduler != KOORD_SCHEDULER or _ignores_reservations(decision.obj):
        return []
    return [
        each
        for each in decision.other_holders("Reservation", nearby=True)
        if koord.is_available(each)
        and not (koord.is_allocate_once(each) and any(_owns(pod, each) for pod in pods))
    ]


def _raised_totals(obj: Object, pods: list[Object], held: list[Object], demand: Demand) -> Counter[str]:
    """The node's new total of each resource whose use the decision increases."""
    # Pods that ignore Reservations may lawfully sit in reserved room.
    bound = [pod for pod in pods if not _ignores_reservations(pod)]
    demands = {id(each): demand(each) for each in (obj, *pods, *held)}
    totals: Counter[str] = Counter()
    for others, reservations in ((pods, []), (bound, held)) if held else ((pods, []),):
        before, after = (
            _total(each, reservations, lambda one: demands[id(one)]) for each in (others, [*others, obj])
        )
        totals |= Counter({name: after[name] for name in after - before})
    return totals


def _total(occupants: list[Object], reservations: list[Object], demand: Demand) -> Counter[str]:
    """A Reservation takes its size, or what its owners use where that is more."""
    total: Counter[str] = Counter()
    for reservation in reservations:
        owners = [each for each in occupants if _owns(each, reservation)]
        occupants = [each for each in occupants if not _owns(each, reservation)]
        size = demand(reservation).copy()
        del size["pods"]
        total += size | sum(map(demand, owners), Counter())
    return sum(map(demand, occupants), total)


def _overdrafts(
    rule: str, obj: Object, totals: Counter[str], supply: dict[str, int]
) -> Iterator[InvariantBroken]:
    for name, limit in supply.items():
        if totals[name] > limit:
            expected = f'at most {format_milli(limit)} {name} is taken on node "{node_name(obj)}"'
            yield InvariantBroken(rule, expected, f"{title(obj)} brings it to {format_milli(totals[name])}")


def _check_reservation(decision: Decision, pods: list[Object]) -> Iterator[InvariantBroken]:
    pod, named = decision.obj, koord.reservation_of(decision.obj)
    if named is None or decision.scheduler != KOORD_SCHEDULER:
        return
    versions = [each for each in decision.versions("Reservation", named.name) if _owns(pod, each)]
    others = [other for other in pods if koord.reservation_of(other) == named]
    yield from in_every_state(versions, partial(_reuse, pod, others))
    yield from in_every_state(versions, partial(_spill, pod, others))


def _reuse(pod: Object, others: list[Object], reservation: Object) -> Iterator[InvariantBroken]:
    if koord.is_allocate_once(reservation) and (others or koord.phase_of(reservation) == "Succeeded"):
        earlier = title(others[0]) if others else "an earlier pod"
        expected = f"allocate-once {title(reservation)} has one owner"
        yield InvariantBroken(
            "allocate-once-reused", expected, f"{earlier} and {title(pod)} were placed in it"
        )


def _spill(pod: Object, others: list[Object], reservation: Object) -> Iterator[InvariantBroken]:
    if koord.policy_of(reservation) != "Restricted":
        return
    size = koord.reserved_size(reservation)
    try:
        narrowed = dig(koord.json_annotation(reservation, koord.RESTRICTED_OPTIONS), "resources") or ()
    except InputError:
        narrowed = ()
    used = _total([*others, pod], [], _requests)
    for name in sorted(_requests(pod).keys() & ((size.keys() & narrowed) or size.keys())):
        if used[name] > size[name]:
            expected = f"at most {format_milli(size[name])} {name} of Restricted {title(reservation)} is used"
            seen = f"{title(pod)} brings it to {format_milli(used[name])}"
            yield InvariantBroken("reservation-overdrawn", expected, seen)


def _owns(obj: Object, reservation: Object) -> bool:
    named = koord.reservation_of(obj)
    return named is not None and named.uid == reservation["metadata"]["uid"]


def _ignores_reservations(obj: Object) -> bool:
    return labels_of(obj).get(koord.RESERVATION_IGNORED) == "true"


def _requests(obj: Object) -> Counter[str]:
    """Extended resources that DRA supplies take nothing from the node's allocatable."""
    mappings = dig(obj, "status", "extendedResourceClaimStatus", "requestMappings") or ()
    from_dra = {mapping["resourceName"] for mapping in mappings}
    asked = _largest_size(obj) if obj["kind"] == "Pod" else koord.reserved_size(obj)
    requests = {name: amount for name, amount in asked.items() if name not in from_dra}
    return Counter({**_renamed(requests), "pods": 1000}) + _taken_by_devices(obj)


def _taken_by_devices(pod: Object) -> Counter[str]:
    """As the scheduler has recorded it. A pod-level request includes it."""
    taken: Counter[str] = Counter()
    for claim in dig(pod, "status", "nodeAllocatableResourceClaimStatuses") or ():
        times = {"quantity": 1, "perPod": 1, "perContainer": len(claim.get("containers") or ())}
        for entry in (*(claim.get("mapping") or ()), *(claim.get("overhead") or ())):
            if dig(pod, "spec", "resources", "requests", entry["name"]) is None:
                taken[entry["name"]] += sum(
                    parse_milli(entry.get(field, 0)) * n for field, n in times.items()
                )
    return taken


def _checked_allocatable(decision: Decision, node: Object, asked: Counter[str]) -> dict[str, int]:
    """Without what the scheduler's configuration tells it to ignore."""
    return {
        name: limit for name, limit in _allocatable(node, asked).items() if decision.checks_resource(name)
    }


def _largest_size(pod: Object) -> dict[str, int]:
    return reduce(or_, (Counter(pod_requests(spec)) for spec in as_resized(pod)))


def _allocatable(node: Object, asked: Counter[str]) -> dict[str, int]:
    allocatable = _renamed(parse_resources(dig(node, "status", "allocatable")))
    return {name: allocatable.get(name, 0) for name in asked}


def _renamed(amounts: dict[str, int]) -> dict[str, int]:
    return {koord.CURRENT_NAMES.get(name, name): amount for name, amount in amounts.items()}


def card_shares(obj: Object) -> Counter[str]:
    try:
        allocations = DeviceAllocations.of(obj)
    except InputError:
        return Counter()
    shares: Counter[str] = Counter()
    for device_type, cards in allocations.items():
        for card in cards:
            for name, amount in card.resources.items():
                shares[f"{name} of {device_type} {card.minor}"] += int(amount * 1000)
    return shares


def _card_sizes(device: Object, _: Counter[str]) -> dict[str, int]:
    return {
        f"{name} of {card['type']} {card.get('minor', 0)}": amount if card.get("health") else 0
        for card in dig(device, "spec", "devices") or ()
        for name, amount in _renamed(parse_resources(card.get("resources"))).items()
    }
