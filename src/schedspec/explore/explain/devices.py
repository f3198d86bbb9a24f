"""Obstacles in a pod's claims, and each request's funnel."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from schedspec.allocator import outcomes
from schedspec.allocator.devices import Device
from schedspec.allocator.funnels import funnels
from schedspec.allocator.outcomes import Stage
from schedspec.allocator.requests import Option
from schedspec.explore.explain import claims
from schedspec.explore.explain.alike import alike, is_local
from schedspec.explore.explain.case import Case, Finding, Remedy
from schedspec.explore.explain.conflicts import conflict
from schedspec.explore.explain.explanation import Funnel, FunnelStage, Reason
from schedspec.explore.explain.holders import Holdings
from schedspec.explore.explain.shortfalls import STAGES, Shortfall, entering
from schedspec.explore.explain.wants import Wants
from schedspec.reference.dra.claims import PLUGIN_NAME
from schedspec.reference.infos import NodeInfo
from schedspec.reference.status import Code, Status

_NOT_AVAILABLE = "resourceclaim not available on the node"


class Kind:
    """Nodes that are alike, examined through the first."""

    def __init__(self, case: Case, nodes: list[NodeInfo]) -> None:
        self.nodes, self.wants = nodes, Wants(case, nodes[0])
        self.funnels = funnels(self.wants.inventory, self.wants.claims, nodes[0].node)

    @cached_property
    def free(self) -> int:
        return sum(not self.wants.inventory.usage.holds(device.id) for device in self.wants.view.devices)

    def options(self) -> Iterator[tuple[Option, outcomes.Funnel]]:
        for pair in zip(self.wants.requests, self.funnels, strict=True):
            yield from zip(*pair, strict=True)

    def weigh(self, ids: Sequence[object], weights: dict[Device, int]) -> None:
        """A device that many nodes can reach counts once."""
        among = set(ids)
        for device in self.wants.view.devices:
            if device.id in among:
                weights[device] = len(self.nodes) if is_local(device) else 1


class _Short(NamedTuple):
    kind: Kind
    request: int

    @property
    def funnels(self) -> list[outcomes.Funnel]:
        return self.kind.funnels[self.request]

    def closeness(self) -> tuple[int, ...]:
        others = sum(all(each.short_at for each in request) for request in self.kind.funnels)
        missing = min(
            each.needed - len(each.survivors[each.short_at or Stage.CLASS]) for each in self.funnels
        )
        return others, missing, -self.kind.free


def unallocatable(case: Case, status: Status, nodes: Sequence[NodeInfo]) -> Iterator[Finding]:
    if case.attempt.refusal:
        yield claims.refused(case, status, nodes[0])
    elif status.message == _NOT_AVAILABLE:
        yield from claims.allocated_elsewhere(case, nodes)
    elif status.code is Code.ERROR or case.attempt[PLUGIN_NAME].generated:
        yield claims.failing(case, status, nodes)
    else:
        yield from _short_of_devices(case, nodes)


def _short_of_devices(case: Case, nodes: Sequence[NodeInfo]) -> Iterator[Finding]:
    short: dict[Hashable, list[_Short]] = defaultdict(list)
    together, unusable = [], []
    for kind in (Kind(case, group) for group in alike(case, nodes)):
        lacking = [
            index for index, request in enumerate(kind.funnels) if all(each.short_at for each in request)
        ]
        if pool := claims.wanted_pool(kind.wants, [kind.wants.requests[index] for index in lacking]):
            unusable.append((kind, pool))
            continue
        together += [] if lacking else [kind]
        for index in lacking:
            stages = (
                (
                    each.claim,
                    each.request,
                    each.short_at,
                    bool(each.published),
                    bool(each.survivors[Stage.CLASS]),
                )
                for each in kind.funnels[index]
            )
            short[tuple(stages)].append(_Short(kind, index))
    for group in short.values():
        yield _shortfall(group)
    if together:
        nearest = max(together, key=lambda kind: kind.free)
        yield _placed(conflict(nearest.wants, nearest.funnels), nearest, together, len(STAGES))
    if unusable:
        kind, pool = unusable[0]
        yield _placed(
            claims.unusable(kind.wants, pool),
            kind,
            [kind for kind, _ in unusable],
            STAGES.index(Stage.IN_USE),
        )


def _shortfall(group: list[_Short]) -> Finding:
    nearest = min(group, key=_Short.closeness)
    wants, shortfalls = nearest.kind.wants, []
    request = wants.requests[nearest.request]
    stages = [funnel.short_at or Stage.CLASS for funnel in nearest.funnels]
    for index, (option, stage) in enumerate(zip(request, stages, strict=True)):
        examined: dict[Device, int] = {}
        for member in group:
            member.kind.weigh(entering(member.funnels[index], stage), examined)
        shortfalls.append(Shortfall(wants, option, nearest.funnels[index], examined))
    reason = shortfalls[0].reason
    if "/" in request[0].name:
        parts = {
            option.name.partition("/")[2]: each.reason
            for option, each in zip(request, shortfalls, strict=True)
        }
        summaries = "; ".join(f'"{name}" {part.summary}' for name, part in parts.items())
        reason = Reason(code="no-alternative", summary=f"has no alternative that fits: {summaries}")
        reason.details = list(dict.fromkeys(line for part in parts.values() for line in part.details))
        reason.hints = [line for part in parts.values() for line in part.hints]
    reason.summary = f"{wants.named(request[0], whole=True)} {reason.summary}"
    reason.hints = list(dict.fromkeys(reason.hints))
    late = [each for each, stage in zip(nearest.funnels, stages, strict=True) if stage not in STAGES[:2]]
    holdings = (
        Holdings(wants, (each for funnel in late for each in funnel.survivors[Stage.SELECTORS]))
        if late
        else None
    )
    if holdings:
        holdings.describe(reason)

    def remedies() -> Iterator[Remedy]:
        yield from holdings.evictions([nearest.request]) if holdings else ()
        yield from (remedy for shortfall in shortfalls for remedy in shortfall.remedies)

    has_class = any(each.survivors[Stage.CLASS] for each in nearest.funnels)
    progress = max(map(STAGES.index, stages)) if has_class else -1
    return _placed(Finding(reason, remedies), nearest.kind, [member.kind for member in group], progress)


def _placed(finding: Finding, nearest: Kind, kinds: list[Kind], progress: int) -> Finding:
    finding.reason.node, finding.reason.node_count = (
        nearest.nodes[0].name,
        sum(len(kind.nodes) for kind in kinds),
    )
    finding.progress = (progress,)
    return finding


def request_funnels(case: Case, nodes: Sequence[NodeInfo]) -> list[Funnel]:
    """Over these nodes. After the selectors, only the stages that drop a device are listed."""
    left: dict[tuple[str, str, int | None], dict[str, dict[Device, int]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    enough: Counter[Hashable] = Counter()
    for kind in (Kind(case, group) for group in alike(case, nodes)):
        for option, funnel in kind.options():
            key = kind.wants.claim_name(option.claim), kind.wants.request_name(option), option.count
            for stage, ids in (("published", funnel.published), *funnel.survivors.items()):
                kind.weigh(ids, left[key][str(stage)])
                enough[key, str(stage)] += len(kind.nodes) * (len(ids) >= funnel.needed)
    found = []
    for key, by_stage in left.items():
        stages: list[FunnelStage] = []
        for stage, weights in by_stage.items():
            devices = sum(weights.values())
            if (
                stage in ("published", Stage.CLASS, Stage.SELECTORS, Stage.IN_USE)
                or devices < stages[-1].devices
            ):
                stages.append(FunnelStage(stage, devices, enough[key, stage]))
        found.append(Funnel(*key, stages))
    return found
