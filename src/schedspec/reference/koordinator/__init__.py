"""Koordinator's Reservation and DeviceShare plugins, and its Reservation controller."""

from schedspec.reference.handle import Extension, Handle
from schedspec.reference.koordinator.annotating import DefaultPreBind
from schedspec.reference.koordinator.controller import ReservationController
from schedspec.reference.koordinator.device_plugin import DeviceShare
from schedspec.reference.koordinator.holdings import Holdings
from schedspec.reference.koordinator.inventory import Inventory
from schedspec.reference.koordinator.reservation_plugin import ReservationPlugin
from schedspec.reference.koordinator.reserve_pod_plugin import ReservePodPlugin
from schedspec.reference.koordinator.unmodelled import Unmodelled


def build(handle: Handle) -> Extension:
    holdings, inventory = Holdings(handle), Inventory(handle)
    plugins = [
        ReservePodPlugin(handle, holdings),
        ReservationPlugin(handle, holdings, inventory),
        DeviceShare(handle, holdings, inventory),
        DefaultPreBind(handle),
        Unmodelled(handle),
    ]
    return Extension(plugins, [holdings, inventory, ReservationController(handle, holdings)])
