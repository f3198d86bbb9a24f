"""The DeviceShare plugin: shares of GPUs, RDMA devices and FPGAs."""

from collections.abc import Hashable

import msgspec

from schedspec.kube.koordinator import DEVICE_ALLOCATED
from schedspec.kube.objects import Object
from schedspec.reference.plugins.koordinator.default_pre_bind import assume, forget
from schedspec.reference.plugins.koordinator.device_share.allocation import allocate
from schedspec.reference.plugins.koordinator.device_share.cards import ANY_ZONE, DeviceScoring, Offer
from schedspec.reference.plugins.koordinator.device_share.inventory import DEVICE_SHARE, Inventory
from schedspec.reference.plugins.koordinator.device_share.requests import DeviceDemand, device_demand
from schedspec.reference.plugins.koordinator.node_numa_resource.topology import NODE_NUMA_RESOURCE
from schedspec.reference.plugins.koordinator.reservation.choice import Access, reservation_filters
from schedspec.reference.plugins.koordinator.topology_manager import (
    Hints,
    Zones,
    chosen_zones,
    hint_providers,
    preferring_fewest,
    zone_sets,
)
from schedspec.reference.registry import register_plugin
from schedspec.reference.scheduler.framework import (
    CycleState,
    FilterPlugin,
    NormalizePlugin,
    PluginArgs,
    PreFilterPlugin,
    ReservePlugin,
)
from schedspec.reference.scheduler.handle import Handle
from schedspec.reference.scheduler.infos import NodeInfo, PodInfo, fingerprint
from schedspec.reference.scheduler.status import SKIP, Status

_BEST_GPUS_SCORE = 500
"""For the zones of the GPUs that the pod would get with no NUMA policy. It outweighs cpu and memory."""
_UNSCORED = DeviceScoring(resources=())


class DeviceShareArgs(PluginArgs, frozen=True):
    scoring_strategy: DeviceScoring = DeviceScoring()
    ignores_zones: bool = msgspec.field(default=False, name="disableDeviceNUMATopologyAlignment")
    # These concern NPUs, for which the answer is unknown.
    gpu_shared_resource_templates_config: Object | None = None


class DeviceAttempt:
    """One pod's demand, as the Reservation and NodeNUMAResource plugins also ask about it."""

    def __init__(self, demand: DeviceDemand, inventory: Inventory, scoring: DeviceScoring) -> None:
        self.demand, self._inventory, self._scoring = demand, inventory, scoring
        self.offers: dict[str, Offer] = {}
        """By node, as Filter last left it."""

    def fit_in_reservation(self, access: Access) -> Status | int:
        assert access.through
        if not (self._inventory.of(access.through) and self._inventory.knows(access.node.name)):
            return 0
        offer = self._inventory.offer(access, self._scoring)
        return self._refusal(offer) or offer.score(self.demand.requests)

    def hints(self, access: Access) -> Hints | Status:
        if not self._inventory.knows(access.node.name):
            return {}
        offer = self._inventory.offer(access, _UNSCORED)
        every = tuple(sorted({card.path[0] for card in offer.cards if card.path} - {ANY_ZONE}))
        if not every:
            return {}
        results = {zones: allocate(self.demand, offer.within(zones)) for zones in zone_sets(every)}
        if isinstance(best := results[every], Status):
            return best
        scores = {
            zones: _BEST_GPUS_SCORE * (shares.minors() == best.minors())
            for zones, shares in results.items()
            if not isinstance(shares, Status)
        }
        return {request.type: preferring_fewest(scores) for request in self.demand.requests}

    def refusal(self, access: Access, zones: Zones | None) -> Status | None:
        if not self._inventory.knows(access.node.name):
            return None
        return self._refusal(self._inventory.offer(access, self._scoring).within(zones))

    def _refusal(self, offer: Offer) -> Status | None:
        shares = allocate(self.demand, offer)
        return shares if isinstance(shares, Status) else None


@register_plugin
class DeviceShare(PreFilterPlugin, FilterPlugin, NormalizePlugin, ReservePlugin):
    name = DEVICE_SHARE
    args_type = DeviceShareArgs
    gives_hints = True
    reads_notes_of = (NODE_NUMA_RESOURCE,)
    stands_alone = True

    def __init__(self, handle: Handle, args: DeviceShareArgs) -> None:
        self._handle, self._args, self.inventory = handle, args, handle.shared(Inventory)

    def pre_filter(self, state: CycleState, pod: PodInfo) -> Status | None:
        demand = device_demand(pod)
        if demand is None or isinstance(demand, Status):
            return demand or SKIP
        attempt = state[self.name] = DeviceAttempt(demand, self.inventory, self._args.scoring_strategy)
        reservation_filters(state).append(attempt.fit_in_reservation)
        if not self._args.ignores_zones:
            hint_providers(state).append(attempt)
        return None

    def sign(self, state: CycleState, pod: PodInfo) -> Hashable:
        return fingerprint(state[self.name].demand)

    def filter(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> Status | None:
        """A node with no Device passes, and its pods get no annotation."""
        if not self.inventory.knows(node.name):
            return None
        attempt: DeviceAttempt = state[self.name]
        zones = None if self._args.ignores_zones else chosen_zones(state).get(node.name)
        offer = attempt.offers[node.name] = self.offer(state, node).within(zones)
        shares = allocate(attempt.demand, offer)
        return shares if isinstance(shares, Status) else None

    def score(self, state: CycleState, pod: PodInfo, node: NodeInfo) -> int:
        attempt: DeviceAttempt = state[self.name]
        offer = attempt.offers.get(node.name)
        return offer.score(attempt.demand.requests) if offer else 0

    def reserve(self, state: CycleState, pod: PodInfo, node_name: str) -> Status | None:
        attempt: DeviceAttempt | None = state.get(self.name)
        if attempt and (offer := attempt.offers.get(node_name)):
            shares = allocate(attempt.demand, offer)
            assert not isinstance(shares, Status), "Filter has just passed this node"
            assume(self._handle, state, pod, DEVICE_ALLOCATED, shares.to_json())
        return None

    def unreserve(self, state: CycleState, pod: PodInfo, node_name: str) -> None:
        """As upstream, a written annotation stays. It counts for nothing while the pod is unbound."""
        forget(self._handle, state, pod)

    def offer(self, state: CycleState, node: NodeInfo) -> Offer:
        """In all of the node's zones."""
        return self.inventory.offer(self.inventory.access(state, node), self._args.scoring_strategy)
