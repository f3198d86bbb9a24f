"""What existing allocations hold."""

from typing import TypeVar

from schedspec.allocator.devices import DeviceId, allocated_device
from schedspec.kube.objects import Object
from schedspec.kube.quantity import Amount, parse_quantity

CapacityId = tuple[DeviceId, str]
_Key = TypeVar("_Key")


class Usage:
    def __init__(self, shares_enabled: bool) -> None:
        self._shares_enabled = shares_enabled
        self.exclusive: dict[DeviceId, Amount] = {}
        """How many results hold each device whole: one, unless the cluster is broken."""
        self.shares: dict[DeviceId, Amount] = {}
        self.consumed: dict[CapacityId, Amount] = {}

    def holds(self, device: DeviceId) -> bool:
        return device in self.exclusive or device in self.shares

    def record(self, results: list[Object], sign: int) -> None:
        """Adds allocation results, or with a sign of -1 takes them away. Admin access holds nothing."""
        for result in results:
            if result.get("adminAccess"):
                continue
            device = allocated_device(result)
            if self._shares_enabled and result.get("shareID"):
                _add(self.shares, device, sign)
                for name, quantity in (result.get("consumedCapacity") or {}).items():
                    _add(self.consumed, (device, name), sign * parse_quantity(quantity))
            else:
                _add(self.exclusive, device, sign)


def _add(totals: dict[_Key, Amount], key: _Key, amount: Amount) -> None:
    if total := totals.pop(key, 0) + amount:
        totals[key] = total
