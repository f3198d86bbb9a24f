"""Which claims and pods hold a node's devices."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from schedspec.allocator.devices import Device, DeviceId, allocated_device
from schedspec.allocator.usage import allocation_results
from schedspec.explore.explain.case import Case, Remedy
from schedspec.explore.explain.evictions import Holder, evictions
from schedspec.explore.explain.explanation import Reason
from schedspec.explore.explain.wants import Wants
from schedspec.explore.explain.words import capped, listed
from schedspec.kube.objects import Key, Object, key_of
from schedspec.reference.dra.claims import has_finalizer, reservations_of

_NO_PREEMPTION = "It outranks a holder, but preemption does not free DRA devices."


def users_of(case: Case, claim: Object) -> list[Key]:
    """The pods that the claim is reserved for, as far as they are among the objects."""
    keys = (Key("Pod", claim["metadata"]["namespace"], each["name"]) for each in reservations_of(claim))
    return [key for key in keys if case.store.get(key)]


def holder_of(case: Case, claim: Object) -> Holder:
    users = users_of(case, claim)
    # Without the finalizer no controller clears an allocation.
    return tuple(users) if users and has_finalizer(claim) else (*users, key_of(claim))


class Holdings:
    """The claims that hold some of these devices, or a part of them."""

    def __init__(self, wants: Wants, devices: Iterable[Device]) -> None:
        self._case, self._node = wants.case, wants.node
        held = {device.id for device in devices if wants.inventory.usage.holds(device.id)}
        self._results: dict[Key, list[Object]] = defaultdict(list)
        for claim in self._claims(held) if held else ():
            for result in allocation_results(claim):
                if not result.get("adminAccess") and allocated_device(result) in held:
                    self._results[key_of(claim)].append(result)

    def describe(self, reason: Reason) -> None:
        case, pods, lines = self._case, self._case.engine.handle.cache.pods, []
        for key in sorted(self._results, key=lambda key: self._results[key][0]["device"]):
            claim = case.store.require(key)
            users, what = users_of(case, claim), listed(map(_share_text, self._results[key]))
            reason.holders += [
                name for each in users or [key] if (name := case.named(each)) not in reason.holders
            ]
            if users:
                verb = "holds" if len(users) == 1 else "hold"
                lines.append(f"{listed(map(case.named, users), 2)} {verb} {what}")
            else:
                lines.append(
                    f"{case.named(key)} holds {what}" + ", and no pod uses it" * (not reservations_of(claim))
                )
            if any(each in pods and pods[each].priority < case.pod.priority for each in users):
                reason.hints += [_NO_PREEMPTION] * (_NO_PREEMPTION not in reason.hints)
        reason.details += [line for line in capped(lines) if line not in reason.details]

    def evictions(self) -> Iterator[Remedy]:
        largest = sorted(self._results, key=lambda key: (-len(self._results[key]), key.name))
        claims = map(self._case.store.require, largest)
        return evictions(self._case, self._node, [holder_of(self._case, claim) for claim in claims])

    def _claims(self, held: set[DeviceId]) -> list[Object]:
        pools = {device.pool for device in held}
        return [
            claim
            for claim in self._case.store.all("ResourceClaim")
            if "allocation" in (status := claim.get("status") or {})
            and any(result["pool"] in pools for result in status["allocation"]["devices"].get("results", ()))
        ]


def _share_text(result: Object) -> str:
    parts = [f"{amount} {name}" for name, amount in (result.get("consumedCapacity") or {}).items()]
    return f"{' + '.join(parts)} of {result['device']}" if parts else str(result["device"])
