"""Obstacles in a claim or a pool as a whole: a missing class, a selector that fails, an allocation elsewhere."""

from collections.abc import Iterator, Sequence

from schedspec.allocator.pools import Pool
from schedspec.allocator.requests import Request, claim_requests, named_options
from schedspec.allocator.usage import allocation_results
from schedspec.explore.explain.case import Case, Cost, Finding, Remedy
from schedspec.explore.explain.changes import setting
from schedspec.explore.explain.clauses import brief
from schedspec.explore.explain.evictions import evictions
from schedspec.explore.explain.explanation import Reason
from schedspec.explore.explain.holders import holder_of, users_of
from schedspec.explore.explain.selectors import Selection
from schedspec.explore.explain.wants import Wants, option_place
from schedspec.explore.explain.words import closest, did_you_mean, listed, requirement_text
from schedspec.kube.objects import dig, key_of, name_of
from schedspec.kube.selectors import selects_node
from schedspec.reference.dra.claims import PLUGIN_NAME, allocation_of
from schedspec.reference.dra.conditions import readiness
from schedspec.reference.infos import NodeInfo
from schedspec.reference.status import Status

_RETRIED = "The scheduler will free the claim and allocate it afresh, since no other pod uses it."


def refused(case: Case, status: Status, node: NodeInfo) -> Finding:
    """What PreFilter had against the claims."""
    wants = Wants(case, node)
    classes = wants.inventory.classes
    for index, claim in enumerate(wants.claims):
        for name, option in (each for request in claim_requests(claim) for each in named_options(request)):
            if (wanted := option["deviceClassName"]) in classes:
                continue
            who = f'request "{name}" of claim "{wants.claim_name(index)}"'
            meant = closest(wanted, classes)
            reason = Reason(
                code="class-missing",
                summary=f'{who} names the DeviceClass "{wanted}", which does not exist',
                details=[
                    f"There is {listed(sorted(classes), 8) or 'no DeviceClass at all. Is the driver installed?'}"
                ],
                hints=did_you_mean(meant),
            )
            path, what = (*option_place(claim, name), "deviceClassName"), f'use the class "{meant}" in'
            return Finding(
                reason, ([wants.edit(index, path, meant, what, Cost.CORRECTION)] if meant else []).copy
            )
    return Finding(Reason(code="claim-refused", summary=status.message))


def failing(case: Case, status: Status, nodes: Sequence[NodeInfo]) -> Finding:
    """An error, which ends the attempt whatever other nodes would say."""
    node, everywhere = nodes[0], "An error on any one node that the scheduler examines stops the pod on all."
    reason = Reason(code="claim-error", summary=status.message, node=node.name, node_count=len(nodes))
    wants = Wants(case, node)
    for option in (
        (option for request in wants.requests for option in request) if "CEL" in status.message else ()
    ):
        of_class = status.message.startswith("class")
        devices = [
            device
            for device in wants.view.devices
            if of_class or all(device.verdict(each) is True for each in option.class_selectors)
        ]
        selection = Selection(wants, option, dict.fromkeys(devices, 1), of_class=of_class)
        culprit = next((each for each in selection.culprits if each.error), None)
        if culprit:
            owner = f'class "{name_of(option.device_class)}"' if of_class else wants.named(option)
            reason.code, reason.hints = "selector-error", selection.hints()
            reason.summary = (
                f"the selector `{brief(culprit.clause)}` of {owner} fails with an error: {culprit.error}"
            )
            reason.details = selection.details() + [everywhere] * (len(case.nodes) > len(nodes))
            return Finding(reason, selection.remedies, (1000,))
    if "timed out" in status.message:
        reason.code, reason.summary = (
            "undecided",
            "the model gave up searching for an allocation; one may exist",
        )
    constraints = dict.fromkeys(c for request in wants.requests for each in request for c in each.constraints)
    remedies = list(map(wants.constraint_dropping, constraints)) if "constraint" in status.message else []
    if remedies:
        reason.details.append(
            "With allocationMode All, a broken constraint is an error, not a node that does not fit."
        )
    return Finding(reason, remedies.copy, (1000,))


def allocated_elsewhere(case: Case, nodes: Sequence[NodeInfo]) -> Iterator[Finding]:
    attempt, node = case.attempt[PLUGIN_NAME], nodes[0]
    for claim in attempt.allocated:
        selector = dig(allocation_of(claim), "nodeSelector")
        others = [key for key in users_of(case, claim) if key != case.key]
        if claim in attempt.broken:
            code, summary = "binding-failed", readiness(claim, case.cluster.now()).message
        elif not selects_node(selector, node.node):
            term = selector["nodeSelectorTerms"][0]
            where = listed(
                map(requirement_text, (*term.get("matchFields", ()), *term.get("matchExpressions", ())))
            )
            where = (
                f'node "{where.partition("=")[2]}"'
                if where.startswith("metadata.name=")
                else f"nodes with {where}"
            )
            devices = listed(result["device"] for result in allocation_results(claim))
            code = "allocated-elsewhere"
            summary = f"{case.named(key_of(claim))} is already allocated {devices}, for {where} only"
        else:
            continue
        holders = list(map(case.named, others))
        details = [f"It stays there as long as it is used by {listed(holders)}." if others else _RETRIED]
        reason = Reason(
            code=code,
            summary=summary,
            node=node.name,
            node_count=len(nodes),
            details=details,
            holders=holders,
        )
        clearing = [setting(claim, ("status",), {})]
        waiting = Remedy(f"wait for the scheduler to free {case.named(key_of(claim))}", clearing, 0)
        holder = holder_of(case, claim)
        yield Finding(reason, (lambda: evictions(case, node, [holder])) if others else [waiting].copy)  # noqa: B023
        return


def wanted_pool(wants: Wants, short: Sequence[Request]) -> Pool | None:
    """An unusable pool that has devices for a request that falls short, or that keeps All from being known."""
    asks_for_all = any(option.count is None for request in wants.requests for option in request)
    for pool in (pool for pool in wants.view.pools if pool.problem):
        devices = [device for each in wants.inventory.slices_of(pool.id) for device in each.devices]
        tests = ((*option.class_selectors, *option.selectors) for request in short for option in request)
        if asks_for_all or any(
            all(d.verdict(each) is True for each in test) for test in tests for d in devices
        ):
            return pool
    return None


def unusable(wants: Wants, pool: Pool) -> Finding:
    published = list(wants.inventory.slices_of(pool.id))
    generation = max(each.generation for each in published)
    newest = [each for each in published if each.generation == generation]
    is_for_all = any(option.count is None for request in wants.requests for option in request)
    effect = (
        "so no request for all devices can be served" if is_for_all else "so none of its devices is offered"
    )
    if pool.invalid:
        return Finding(
            Reason(code="pool-invalid", summary=f"pool {pool} is invalid ({pool.invalid}), {effect}")
        )
    expected = newest[0].spec["pool"]["resourceSliceCount"]
    reason = Reason(
        code="pool-incomplete",
        summary=f"pool {pool} is incomplete, {effect}",
        details=[
            f"Generation {generation} says resourceSliceCount {expected}, and has {len(newest)}:"
            f" {listed(each.name for each in newest)}."
        ],
        hints=["This passes once the driver has published the whole pool. If it lasts, look at the driver."],
    )
    slices = filter(None, (wants.case.get("ResourceSlice", each.name) for each in newest))
    changes = [setting(each, ("spec", "pool", "resourceSliceCount"), len(newest)) for each in slices]
    summary = f"have the driver publish pool {pool} with resourceSliceCount {len(newest)}"
    return Finding(reason, [Remedy(summary, changes, Cost.CLUSTER)].copy)
