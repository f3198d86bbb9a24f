"""One moment of a cluster, indexed for tables and pictures."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from schedspec.kube import koordinator
from schedspec.kube.gates import Gates
from schedspec.kube.objects import Key, Object, dig, key_of, name_of
from schedspec.kube.pods import (
    Resources,
    claim_names,
    is_finished,
    is_placed,
    node_of,
    parse_resources,
    pod_requests,
)

if TYPE_CHECKING:
    from schedspec.explore.device_use import DeviceUse, PoolUse


class Load(NamedTuple):
    """A node's resources, in thousandths."""

    allocatable: Resources
    used: Counter[str]
    """What its pods request, inside reservations or not."""
    reserved: Counter[str]
    """What its reservations hold and no owner uses yet."""

    def free(self, resource: str) -> int:
        return self.allocatable.get(resource, 0) - self.used[resource] - self.reserved[resource]


class Survey:
    def __init__(self, objects: Iterable[Object], gates: Gates) -> None:
        self.gates = gates
        self.of: dict[str, list[Object]] = defaultdict(list)
        """The objects of each kind."""
        for obj in objects:
            self.of[obj["kind"]].append(obj)

    @cached_property
    def pools(self) -> list["PoolUse"]:
        from schedspec.allocator.inventory import Inventory
        from schedspec.explore.device_use import pool_uses

        slices, claims = self.of["ResourceSlice"], self.of["ResourceClaim"]
        return pool_uses(
            Inventory([*slices, *claims, *self.of["DeviceTaintRule"]], self.gates), slices, claims
        )

    @cached_property
    def devices(self) -> list["DeviceUse"]:
        from schedspec.explore.device_use import card_uses

        cards = card_uses(self.of["Device"], self.of["Pod"], self.of["Reservation"])
        return [*(device for pool in self.pools for device in pool.devices), *cards]

    @cached_property
    def loads(self) -> dict[str, Load]:
        loads = {
            name_of(node): Load(parse_resources(dig(node, "status", "allocatable")), Counter(), Counter())
            for node in self.of["Node"]
        }
        taken: dict[str, Counter[str]] = defaultdict(Counter)
        for pod in self.of["Pod"]:
            if (load := loads.get(node_of(pod) or "")) and not is_finished(pod):
                requests = pod_requests(pod["spec"])
                load.used.update(requests, pods=1000)
                if source := koordinator.reservation_of(pod):
                    taken[source.name].update(requests)
        for reservation in filter(koordinator.is_available, self.of["Reservation"]):
            if load := loads.get(koordinator.reserved_node(reservation) or ""):
                load.reserved.update(Counter(reservation_size(reservation)) - taken[name_of(reservation)])
        return loads

    @cached_property
    def _claims(self) -> dict[Key, Object]:
        return {key_of(each): each for each in (*self.of["ResourceClaim"], *self.of["ResourceClaimTemplate"])}

    def claims_of(self, pod: Object) -> dict[str, Object | None]:
        """By name; None for one that does not exist."""
        namespace = pod["metadata"].get("namespace")
        return {name: self._claims.get(Key("ResourceClaim", namespace, name)) for name in claim_names(pod)}

    def missing_templates(self, pod: Object) -> list[str]:
        namespace = pod["metadata"].get("namespace")
        wanted = (entry.get("resourceClaimTemplateName") for entry in pod["spec"].get("resourceClaims", ()))
        return [
            name
            for name in wanted
            if name and Key("ResourceClaimTemplate", namespace, name) not in self._claims
        ]

    def pending_pods(self) -> list[Object]:
        return [pod for pod in self.of["Pod"] if awaits_placement(pod)]


def awaits_placement(obj: Object) -> bool:
    if obj["kind"] not in ("Pod", "Reservation") or is_placed(obj):
        return False
    return not is_finished(obj) and "deletionTimestamp" not in obj["metadata"]


def reservation_size(reservation: Object) -> Resources:
    held = parse_resources(dig(reservation, "status", "allocatable"))
    return held or pod_requests(koordinator.template_spec(reservation))
