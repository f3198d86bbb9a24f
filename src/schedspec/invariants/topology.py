"""Koordinator's topology rules: what a pod is given keeps its hints and its NUMA policy, and is given once."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from schedspec.errors import InvariantBroken
from schedspec.invariants.nodes import check_supply, neighbours
from schedspec.invariants.registry import invariant
from schedspec.invariants.replay import Decision, in_every_state, node_name, title
from schedspec.kube.device_allocations import cards_of
from schedspec.kube.koordinator import topology as topology
from schedspec.kube.objects import Object, annotations_of, dig, labels_of
from schedspec.kube.pods import KOORD_SCHEDULER
from schedspec.kube.quantity import parse_milli
from schedspec.kube.selectors import selects_labels

_SCOPE_FIELDS = {"NUMANode": ("nodeID",), "PCIe": ("nodeID", "pcieID")}


@invariant("Pod", "Reservation")
def check(decision: Decision) -> Iterator[InvariantBroken]:
    if decision.scheduler != KOORD_SCHEDULER:
        return
    obj, node = decision.obj, node_name(decision.obj)
    sizes = partial(_zone_sizes, decision.versions("Node", node))
    yield from check_supply(decision, "NodeResourceTopology", "zone-overdrawn", _zone_amounts, sizes)
    yield from check_supply(decision, "NodeResourceTopology", "cpu-twice", _cpus, _one_of_each)
    yield from in_every_state(decision.versions("Node", node), partial(_zone_faults, decision))
    if cards_of(obj):
        yield from in_every_state(decision.versions("Device", node), partial(_card_faults, obj))
        yield from _function_faults(decision)


def _asked(obj: Object, key: str) -> Object:
    """The JSON of an annotation. A Reservation's own overrides its template's."""
    in_template = dig(obj, "spec", "template", "metadata", "annotations", key)
    with suppress(ValueError):
        asked = json.loads(annotations_of(obj).get(key) or in_template or "{}")
        return asked if isinstance(asked, dict) else {}
    return {}


def _zone_amounts(obj: Object) -> Counter[str]:
    zones = topology.numa_allocation(obj)[1]
    return Counter({f"{name} of node-{zone}": n for zone, each in zones.items() for name, n in each.items()})


def _zone_sizes(nodes: list[Object], layout: Object, _: Counter[str]) -> dict[str, int]:
    """Where cpus are not listed nothing is counted. A ratio on the topology or on the Node enlarges a zone."""
    if topology.CPU_TOPOLOGY not in annotations_of(layout):
        return {}
    stated = [
        topology.read_or_default(each, topology.AMPLIFICATION, dict[str, float]) for each in (layout, *nodes)
    ]
    return {
        f"{each['name']} of {zone['name']}": math.ceil(
            parse_milli(each.get("allocatable", "0"))
            * max(1, *(ratios.get(each["name"], 1) for ratios in stated))
        )
        for zone in layout.get("zones") or ()
        for each in zone.get("resources") or ()
    }


def _cpus(obj: Object) -> Counter[str]:
    return Counter({f"of cpu {cpu}": 1000 for cpu in topology.numa_allocation(obj)[0]})


def _one_of_each(_: Object, asked: Counter[str]) -> dict[str, int]:
    return dict.fromkeys(asked, 1000)


def _zone_faults(decision: Decision, node: Object) -> Iterator[InvariantBroken]:
    obj = decision.obj
    own = _asked(obj, topology.NUMA_SPEC).get("numaTopologyPolicy")
    if (own or labels_of(node).get(topology.NUMA_POLICY)) != "SingleNUMANode":
        return

    def faults(device: Object) -> Iterator[InvariantBroken]:
        of_cards = {dig(card, "topology", "nodeID") for card in _entries(obj, device)} - {None, -1}
        if len(zones := of_cards | topology.numa_allocation(obj)[1].keys()) > 1:
            yield InvariantBroken(
                "zones-unaligned", f"{title(obj)} is in one NUMA zone", f"it is in {sorted(zones)}"
            )

    yield from in_every_state(decision.versions("Device", node_name(obj)) or [{}], faults)


def _entries(obj: Object, device: Object) -> list[Object]:
    """The Device's entries for the cards that it was given."""
    slots = {(kind, share.minor) for kind, share in cards_of(obj)}
    return [
        card
        for card in dig(device, "spec", "devices") or ()
        if (card.get("type"), card.get("minor", 0)) in slots
    ]


def _card_faults(obj: Object, device: Object) -> Iterator[InvariantBroken]:
    cards, hints = _entries(obj, device), _asked(obj, topology.DEVICE_HINT)

    def places(card_type: str, *fields: str) -> set[tuple[object, ...]]:
        return {
            tuple(dig(card, "topology", each) for each in fields)
            for card in cards
            if card["type"] == card_type
        }

    for card in cards:
        selector = dig(hints, card["type"], "selector")
        if selector and not selects_labels(selector, card.get("labels") or {}):
            seen = f"it has {card['type']} {card.get('minor', 0)}"
            yield InvariantBroken(
                "card-not-selected", f"{title(obj)} has only cards that its hint selects", seen
            )
    scope = dig(hints, "gpu", "requiredTopologyScope")
    if len(found := places("gpu", *_SCOPE_FIELDS.get(scope, ()))) > 1:
        yield InvariantBroken(
            "scope-exceeded", f"the GPUs of {title(obj)} are in one {scope}", f"they are in {len(found)}"
        )
    joint = _asked(obj, topology.JOINT_ALLOCATE)
    joined = [
        each
        for each in joint.get("deviceTypes") or ()
        if dig(hints, each, "allocateStrategy") != "ApplyForAll"
    ]
    switches = {frozenset(found) for each in joined if (found := places(each, "pcieID"))}
    if joint.get("requiredScope") == "SamePCIe" and len(switches) > 1:
        expected = f"each type of card of {title(obj)} is on the same PCIe switches"
        yield InvariantBroken("switches-differ", expected, "they are on different ones")


def _function_faults(decision: Decision) -> Iterator[InvariantBroken]:
    def functions(obj: Object) -> set[tuple[str, int, object]]:
        return {
            (kind, share.minor, each.get("busID"))
            for kind, share in cards_of(obj)
            for each in share.functions
        }

    obj, own = decision.obj, functions(decision.obj)
    for other in neighbours(decision) if own else ():
        for *_, bus in own & functions(other):
            seen = f"{title(other)} and {title(obj)} have it"
            yield InvariantBroken("function-twice", f"virtual function {bus} has one user", seen)
