"""The rows of every table: for DataFrames, and for the command line, which cannot wait for pandas."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from schedspec.allocator.requests import claim_requests, named_options
from schedspec.allocator.usage import allocation_results
from schedspec.explore.device_use import cards_of, taint_text
from schedspec.explore.survey import Survey, reservation_size
from schedspec.kube import koordinator
from schedspec.kube.manifests.gaps import some_of
from schedspec.kube.objects import Object, condition_of, dig, name_of
from schedspec.kube.pods import is_finished, node_of, parse_resources, pod_requests, rejection_of
from schedspec.kube.quantity import Amount, format_milli, format_quantity

_GIB = 2**30 * 1000


class NodeRow(NamedTuple):
    name: str
    status: str
    pods: int
    cpu: float
    cpu_reserved: float
    cpu_free: float
    memory_gi: float
    memory_free_gi: float
    devices: int
    devices_free: int
    taints: str


class PoolRow(NamedTuple):
    driver: str
    pool: str
    nodes: str
    generation: int
    slices: str
    devices: int
    free: int
    problem: str


class ClaimRow(NamedTuple):
    namespace: str
    name: str
    state: str
    asks: str
    devices: str
    pool: str
    pods: str


class ReservationRow(NamedTuple):
    name: str
    phase: str
    node: str
    holds: str
    used: str
    owners: str
    once: bool
    policy: str
    reason: str


class PodRow(NamedTuple):
    namespace: str
    name: str
    state: str
    node: str
    requests: str
    devices: str
    reservation: str
    priority: int
    reason: str


def amounts_text(resources: Mapping[str, int]) -> str:
    return " ".join(f"{name.rpartition('/')[2]}={format_milli(each)}" for name, each in resources.items())


def node_rows(survey: Survey) -> Iterator[NodeRow]:
    devices = Counter(device.node for device in survey.devices)
    free = Counter(device.node for device in survey.devices if device.state == "free")
    for node in survey.of["Node"]:
        name = name_of(node)
        load, ready = survey.loads[name], dig(condition_of(node, "Ready"), "status") in (None, "True")
        yield NodeRow(
            name,
            "Cordoned" if dig(node, "spec", "unschedulable") else "Ready" if ready else "NotReady",
            load.used["pods"] // 1000,
            load.allocatable.get("cpu", 0) / 1000,
            load.reserved["cpu"] / 1000,
            load.free("cpu") / 1000,
            round(load.allocatable.get("memory", 0) / _GIB, 2),
            round(load.free("memory") / _GIB, 2),
            devices[name],
            free[name],
            ", ".join(map(taint_text, dig(node, "spec", "taints") or ())),
        )


def pool_rows(survey: Survey) -> Iterator[PoolRow]:
    for slices, problem, devices in survey.pools:
        first = slices[0]
        yield PoolRow(
            *first.pool,
            some_of(sorted({device.node for device in devices})),
            first.generation,
            f"{len(slices)}/{first.spec['pool']['resourceSliceCount']}",
            len(devices),
            sum(device.state == "free" for device in devices),
            problem,
        )


def claim_rows(survey: Survey) -> Iterator[ClaimRow]:
    for claim in survey.of["ResourceClaim"]:
        results, users = allocation_results(claim), dig(claim, "status", "reservedFor") or ()
        yield ClaimRow(
            claim["metadata"]["namespace"],
            name_of(claim),
            "in use" if users else "allocated" if dig(claim, "status", "allocation") else "pending",
            ", ".join(map(_request_text, claim_requests(claim))),
            _devices_text(results),
            ", ".join(dict.fromkeys(result["pool"] for result in results)),
            ", ".join(user["name"] for user in users),
        )


def _request_text(request: Object) -> str:
    options = [option for _, option in named_options(request)]
    counts = ("all" if each.get("allocationMode") == "All" else each.get("count", 1) for each in options)
    return " or ".join(
        f"{count} {each['deviceClassName']}" for count, each in zip(counts, options, strict=True)
    )


def _devices_text(results: Iterable[Object]) -> str:
    def text(result: Object) -> str:
        share = amounts_text(parse_resources(result.get("consumedCapacity")))
        return f"{result['device']} ({share})" if share else str(result["device"])

    return ", ".join(map(text, results))


def reservation_rows(survey: Survey) -> Iterator[ReservationRow]:
    for each in survey.of["Reservation"]:
        yield ReservationRow(
            name_of(each),
            koordinator.phase_of(each),
            koordinator.reserved_node(each) or "",
            amounts_text(reservation_size(each)),
            amounts_text(parse_resources(dig(each, "status", "allocated"))),
            ", ".join(koordinator.owner_names(each)),
            koordinator.is_allocate_once(each),
            koordinator.policy_of(each),
            rejection_of(each) or "",
        )


def pod_rows(survey: Survey) -> Iterator[PodRow]:
    for pod in survey.of["Pod"]:
        node, source = node_of(pod), koordinator.reservation_of(pod)
        state, reason = pod_state(survey, pod)
        results = [
            each for claim in survey.claims_of(pod).values() if claim for each in allocation_results(claim)
        ]
        cards = [_card_text(kind, share.minor, share.resources) for kind, share in cards_of(pod) if node]
        yield PodRow(
            pod["metadata"]["namespace"],
            name_of(pod),
            state,
            node or "",
            amounts_text(pod_requests(pod["spec"])),
            ", ".join(filter(None, [_devices_text(results), *cards])),
            source.name if source and node else "",
            pod["spec"].get("priority", 0),
            reason,
        )


def _card_text(kind: str, minor: int, resources: Mapping[str, Amount]) -> str:
    percent = resources.get(koordinator.GPU_MEMORY_RATIO, 100)
    return f"{kind}-{minor}" + ("" if percent == 100 else f" ({format_quantity(percent)}%)")


def pod_state(survey: Survey, pod: Object) -> tuple[str, str]:
    """One word, and for a pod that has no node the reason, as far as the objects themselves show it."""
    if is_finished(pod):
        return pod["status"]["phase"], ""
    if "deletionTimestamp" in pod["metadata"]:
        return "Terminating", ""
    if node_of(pod):
        return "Bound", ""
    if gates := pod["spec"].get("schedulingGates"):
        return "Gated", f"scheduling gates: {', '.join(gate['name'] for gate in gates)}"
    claims = survey.claims_of(pod)
    if missing := [name for name, claim in claims.items() if claim is None]:
        return "Pending", f"there is no ResourceClaim {some_of(missing)}"
    if conditions := awaited_conditions(pod, filter(None, claims.values())):
        return "Waiting", f"binding conditions: {', '.join(conditions)}"
    if (rejection := rejection_of(pod)) is not None:
        return "Pending", rejection
    if missing := survey.missing_templates(pod):
        return "Pending", f"there is no ResourceClaimTemplate {some_of(missing)}"
    return "Pending", f"no verdict from {pod['spec'].get('schedulerName', 'the scheduler')}"


def awaited_conditions(pod: Object, claims: Iterable[Object]) -> list[str]:
    """The binding conditions of the devices that are allocated and reserved for the pod."""
    uid = pod["metadata"].get("uid")
    own = (c for c in claims if any(user["uid"] == uid for user in dig(c, "status", "reservedFor") or ()))
    results = (result for claim in own for result in allocation_results(claim))
    return list(dict.fromkeys(name for result in results for name in result.get("bindingConditions", ())))


def summary(survey: Survey) -> dict[str, str]:
    """How many rows each table has, and how many of them deserve a look."""

    def counted(total: Sequence[object], some: int, word: str) -> str:
        return f"{len(total):,} ({some:,} {word})" if total else "0"

    claims, reservations = survey.of["ResourceClaim"], survey.of["Reservation"]
    return {
        "nodes": f"{len(survey.of['Node']):,}",
        "devices": counted(survey.devices, sum(each.state == "free" for each in survey.devices), "free"),
        "claims": counted(
            claims, sum(bool(dig(each, "status", "allocation")) for each in claims), "allocated"
        ),
        "reservations": counted(reservations, sum(map(koordinator.is_available, reservations)), "available"),
        "pods": counted(survey.of["Pod"], len(survey.pending_pods()), "pending"),
    }
