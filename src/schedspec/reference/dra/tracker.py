"""The scheduler's view of devices: what is published, what is allocated, and what is on its way to being so."""

from collections.abc import Iterable

from schedspec.allocator.inventory import Inventory
from schedspec.allocator.pools import PoolId
from schedspec.allocator.usage import allocation_results
from schedspec.kube.objects import Key, Object, key_of
from schedspec.reference.dra.extended import classes_by_resource
from schedspec.reference.framework import Observer
from schedspec.reference.handle import Handle


class DeviceTracker(Observer):
    watches = ("DeviceClass", "ResourceSlice", "DeviceTaintRule", "ResourceClaim")

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self.inventory = Inventory(gates=handle.gates)
        self.in_flight: set[Key] = set()
        """The claims that hold devices since Reserve, and have not been written yet."""
        self._resource_classes: dict[str, str] | None = None

    @property
    def resource_classes(self) -> dict[str, str]:
        """The name of the class that answers to each extended resource."""
        if self._resource_classes is None:
            enabled = self._handle.gates["DRAExtendedResource"]
            self._resource_classes = classes_by_resource(self.inventory.classes.values() if enabled else ())
        return self._resource_classes

    def observe(self, old: Object | None, new: Object | None) -> None:
        obj = new or old
        assert obj
        if obj["kind"] == "ResourceClaim":
            results = allocation_results(new) if new else []
            if results or (old and allocation_results(old) and key_of(obj) not in self.in_flight):
                self._hold(key_of(obj), results)
            return
        if new:
            self.inventory.put(new)
        else:
            self.inventory.remove(obj)
        self._resource_classes = None
        self._handle.cache.touch_all()

    def take_off(self, claim: Key, allocation: Object) -> None:
        self.in_flight.add(claim)
        self._hold(claim, allocation["devices"].get("results", []))

    def land(self, claim: Key) -> None:
        """From now on the claim holds what the store says that it does."""
        self.in_flight.remove(claim)
        self._hold(claim, allocation_results(self._handle.store.get(claim) or {}))

    def _hold(self, claim: Key, results: list[Object]) -> None:
        before = self.inventory.hold(claim, results)
        if before != results:
            self._touch({(result["driver"], result["pool"]) for result in (*before, *results)})

    def _touch(self, pools: Iterable[PoolId]) -> None:
        # Through shared counters, one device can affect every node that its pool reaches.
        for pool in pools:
            for resource_slice in self.inventory.slices_of(pool):
                if resource_slice.node_name:
                    self._handle.cache.touch(resource_slice.node_name)
                    continue
                for name in {device.placement.get("nodeName") for device in resource_slice.devices}:
                    if not name:
                        self._handle.cache.touch_all()
                        return
                    self._handle.cache.touch(name)
