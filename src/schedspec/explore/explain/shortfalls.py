"""A request that falls short even alone: the stage at which it does, in words, and what would help."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

from schedspec.allocator.capacity import capacity_of, consumption
from schedspec.allocator.devices import Device, rule_selects
from schedspec.allocator.ledger import Ledger
from schedspec.allocator.outcomes import Funnel, Stage
from schedspec.allocator.requests import Option
from schedspec.explore.device_use import taint_text
from schedspec.explore.explain.case import Cost, Remedy, toleration_of
from schedspec.explore.explain.changes import deleting
from schedspec.explore.explain.clauses import brief, published
from schedspec.explore.explain.explanation import Reason
from schedspec.explore.explain.holders import Holdings
from schedspec.explore.explain.nodes import near_tolerations
from schedspec.explore.explain.selectors import Selection
from schedspec.explore.explain.wants import Wants
from schedspec.explore.explain.words import capped, closest, did_you_mean, listed
from schedspec.explore.pictures.svg import counted
from schedspec.kube.objects import key_of, name_of
from schedspec.kube.quantity import format_quantity
from schedspec.kube.selectors import untolerated_taint

STAGES = list(Stage)
_CODES = dict(
    zip(
        STAGES,
        ("device-class", "selector", "in-use", "device-taint", "capacity", "counters", "attribute-missing"),
        strict=True,
    )
)


def entering(funnel: Funnel, stage: Stage) -> list[object]:
    index = STAGES.index(stage)
    return list(funnel.survivors[STAGES[index - 1]] if index else funnel.published)


class Shortfall:
    def __init__(self, wants: Wants, option: Option, funnel: Funnel, examined: Mapping[Device, int]) -> None:
        """`examined` are the devices that reach the stage, on all the nodes that fall short there."""
        assert funnel.short_at
        self._wants, self._option, self._funnel, self._examined = wants, option, funnel, examined
        self._stage, self._ledger = funnel.short_at, Ledger(wants.inventory, wants.view)
        reached, left = set(entering(funnel, self._stage)), set(funnel.survivors[self._stage])
        self._dropped = [each for each in wants.view.devices if each.id in reached and each.id not in left]
        self._reached, self._left = len(reached), len(left)
        self._remedies: list[Callable[[], Iterator[Remedy]]] = []
        self.reason = Reason(code=_CODES[self._stage], summary="")
        """Its summary lacks a subject: it starts with "needs"."""
        describe = (
            self._class,
            self._selectors,
            self._in_use,
            self._taints,
            self._capacity,
            self._counters,
            self._attribute,
        )
        found = describe[STAGES.index(self._stage)]()
        needed = counted(option.count, "device") if option.count else "all the devices that match"
        self.reason.summary = f"needs {needed}, but {found}"
        if STAGES.index(self._stage) >= STAGES.index(Stage.IN_USE):
            self._holdings.describe(self.reason)
            self._remedies.append(self._holdings.evictions)

    def remedies(self) -> Iterator[Remedy]:
        for make in self._remedies:
            yield from make()
        yield from lower_count(self._wants, self._option, len(self._funnel.survivors[STAGES[-1]]))

    @cached_property
    def _holdings(self) -> Holdings:
        matching = set(self._funnel.survivors[Stage.SELECTORS])
        devices = [each for each in self._wants.view.devices if each.id in matching]
        return Holdings(self._wants, [*devices, *rivals(self._wants, devices)])

    def _share(self, noun: str, singular: str, plural: str, negative: str) -> str:
        """As in: only 1 of the 4 that match is free."""
        if self._reached == 1:
            return f"the only one {noun.replace('match', 'matches')} {negative}"
        count = f"only {self._left}" if self._left else "none"
        return f"{count} of the {self._reached} {noun} {plural if self._left > 1 else singular}"

    def _select(self, *, of_class: bool) -> Selection:
        selection = Selection(self._wants, self._option, self._examined, of_class=of_class)
        self.reason.details += selection.details()
        self.reason.hints += selection.hints()
        self._remedies.append(selection.remedies)
        return selection

    def _class(self) -> str:
        in_class = f'in class "{name_of(self._option.device_class)}"'
        if not self._reached:
            self.reason.code = "no-devices"
            return "no ResourceSlice offers this node any"
        if not self._dropped:
            self.reason.code = "too-few-devices"
            return f"the node has only {self._left}"
        if not all(map(self._ledger.is_offered, self._dropped)):
            self.reason.details.append(
                "Devices with binding conditions need the gate DRADeviceBindingConditions."
            )
        if self._left:
            self.reason.code = "too-few-devices"
            return f"the node has only {self._left} {in_class}"
        self._select(of_class=True)
        return self._share("on the node", f"is {in_class}", f"are {in_class}", f"is not {in_class}")

    def _selectors(self) -> str:
        culprits = [
            each for each in self._select(of_class=False).culprits if each.refused.keys() & self._dropped
        ]
        if not culprits:
            self.reason.code = "capacity"
            return self._capacity()
        test = (
            f"`{brief(culprits[0].clause)}`"
            if set(self._dropped) <= culprits[0].refused.keys()
            else "its selectors"
        )
        noun = f'in class "{name_of(self._option.device_class)}"'
        return self._share(noun, f"passes {test}", f"pass {test}", f"fails {test}")

    def _in_use(self) -> str:
        return self._share("that match", "is free", "are free", "is in use")

    def _taints(self) -> str:
        option, inventory, tainted = self._option, self._wants.inventory, {}
        for device in self._dropped:
            taint = untolerated_taint(inventory.taints(device), option.tolerations) or {}
            tainted.setdefault(taint_text(taint), (taint, []))[1].append(device)
        remedies: list[Remedy] = []
        for text, (taint, devices) in tainted.items():
            rules = [
                key_of(rule)
                for rule in inventory.rules.values()
                if taint_text(rule["spec"]["taint"]) == text
                and any(rule_selects(rule, each.id) for each in devices)
            ]
            source = listed(map(self._wants.case.named, rules)) or f"the driver {devices[0].id.driver}"
            self.reason.details.append(
                f"{text} is on {listed(each.id.name for each in devices)}, from {source}"
            )
            self.reason.hints += near_tolerations(taint, option.tolerations)
            what = f"tolerate the taint {text}"
            remedies += self._wants.request_edit(
                option, ("tolerations", "-"), toleration_of(taint), what, Cost.PERMISSION
            )
            remedies += (
                [Remedy(f"delete {source}", list(map(deleting, rules)), Cost.CLUSTER)] if rules else []
            )
        self._remedies.append(remedies.__iter__)
        verb = "has" if len(self._dropped) == 1 else "have"
        part = (
            "the only free one"
            if self._reached == 1
            else f"{len(self._dropped)} of the {self._reached} free ones"
        )
        return f"{part} {verb} the taint {' or '.join(tainted)}, which it does not tolerate"

    def _capacity(self) -> str:
        asked, lines, remedies = self._option.capacity, [], []
        for device in self._dropped:
            lines += [f"{device.id.name} {lack}" for lack in self._capacity_lacks(device)]
        for name, amount in asked.items():
            having = [each for each in self._dropped if name in each.spec.get("capacity", ())]
            room = sorted((self._ledger.capacity_left(each, name) for each in having), reverse=True)
            path = ("capacity", "requests")
            for most in room[max(0, self._funnel.needed - self._left - 1) :][:1]:
                what = f"ask for {format_quantity(most)} {name}"
                lower = self._wants.request_edit(
                    self._option, (*path, name), format_quantity(most), what, Cost.CONCESSION
                )
                remedies += lower if 0 < most < amount else ()
            known = {each for device in self._dropped for each in device.spec.get("capacity", ())}
            if not having and (
                meant := closest(name, known)
                or next((n for n in known if n.rpartition("/")[2] == name.rpartition("/")[2]), None)
            ):
                self.reason.hints += did_you_mean(meant)
                renamed = {meant if each == name else each: format_quantity(n) for each, n in asked.items()}
                remedies += self._wants.request_edit(
                    self._option, path, renamed, f'change "{name}" to "{meant}"', Cost.CORRECTION
                )
        self.reason.details += capped(lines)
        self._remedies.append(remedies.__iter__)
        wish = (
            listed(f"{format_quantity(amount)} {name}" for name, amount in asked.items()) or "enough capacity"
        )
        noun = (
            "that match"
            if self._reached == len(self._funnel.survivors[Stage.SELECTORS])
            else "still available"
        )
        return self._share(noun, f"can give {wish}", f"can give {wish}", f"cannot give {wish}")

    def _capacity_lacks(self, device: Device) -> Iterator[str]:
        asked, capacities = self._option.capacity, device.spec.get("capacity") or {}
        amounts = consumption(device, asked)
        for name, amount in asked.items() if amounts is None else ():
            if name not in capacities:
                yield f'has no capacity "{name}"'
            elif amount > capacity_of(device, name):
                yield f"has {capacities[name]['value']} {name} in all"
            elif consumption(device, {name: amount}) is None:
                yield f"has a requestPolicy for {name} that allows no amount of {format_quantity(amount)} or more"
        for name, amount in (amounts or {}).items():
            if amount > (left := self._ledger.capacity_left(device, name)):
                cost = f"a request that names no amount takes {format_quantity(amount)}"
                cost = (
                    f"its policy rounds the request up to {format_quantity(amount)}"
                    if name in asked
                    else cost
                )
                line = f"has {format_quantity(left)} of {capacities[name]['value']} {name} left"
                yield line if asked.get(name) == amount else f"{line}, and {cost}"

    def _counters(self) -> str:
        if not self._ledger.features.partitions:
            self.reason.details.append("Devices that consume counters need the gate DRAPartitionableDevices.")
        left, lines = self._ledger.counters_left(), []
        for device in self._dropped:
            lacks = [
                f"{format_quantity(due)} {each.name} of {each.counter_set} ({format_quantity(left[each])} left)"
                for each, due in device.counters.items()
                if due > left.get(each, due)
            ]
            lines += [f"{device.id.name} needs {listed(lacks, 2)}"] if lacks else []
        overdrawn = [f"{each.name} of {each.counter_set}" for each, amount in left.items() if amount < 0]
        lines += [f"{listed(overdrawn)} is overdrawn, so its pool lends no counters"] if overdrawn else []
        self.reason.details += capped(lines, 4)
        return self._share(
            "still available", "has its counters free", "have their counters free", "lacks free counters"
        )

    def _attribute(self) -> str:
        lacking = [
            each
            for each in self._option.constraints
            if not all(d.values(each.attribute) for d in self._dropped)
        ]
        known = {
            f"{read.domain}/{read.name}"
            for each in self._dropped
            for read in published(each)
            if read.section == "attributes"
        }
        remedies = []
        for constraint in lacking:
            field, bare = (
                "distinctAttribute" if constraint.distinct else "matchAttribute",
                constraint.attribute.rpartition("/")[2],
            )
            near = closest(bare, (each.rpartition("/")[2] for each in known))
            meant = min(
                (each for each in known - {constraint.attribute} if each.rpartition("/")[2] in (bare, near)),
                default=None,
            )
            if meant and not any(each.values(constraint.attribute) for each in self._wants.view.devices):
                self.reason.hints += did_you_mean(meant)
                path, what = ("constraints", constraint.position, field), f"change {field} to {meant} in"
                remedies.append(self._wants.edit(constraint.claim, path, meant, what, Cost.CORRECTION))
            what = f"drop {field} {constraint.attribute} from"
            remedies.append(self._wants.constraint_edit(constraint, None, what, Cost.CONCESSION))
        self._remedies.append(remedies.__iter__)
        what = f"{listed(dict.fromkeys(each.attribute for each in lacking))}, which a constraint compares"
        return self._share("still available", f"has {what}", f"have {what}", f"lacks {what}")


def rivals(wants: Wants, devices: list[Device]) -> list[Device]:
    """The devices that draw on a counter that one of these needs."""
    counters = {counter for device in devices for counter in device.counters}
    return [each for pool in wants.view.pools for each in pool.consumers if counters & each.counters.keys()]


def lower_count(wants: Wants, option: Option, most: int) -> Iterator[Remedy]:
    if option.count and 0 < most < option.count:
        yield from wants.request_edit(option, ("count",), most, f"lower count to {most}", Cost.CONCESSION)
