"""Dynamic resource allocation: the scheduler's plugin, and the controllers that work beside it."""

from schedspec.reference.dra.claim_controller import ClaimController
from schedspec.reference.dra.eviction import TaintEviction
from schedspec.reference.dra.hints import QueueingHints
from schedspec.reference.dra.plugin import DynamicResources
from schedspec.reference.dra.tracker import DeviceTracker
from schedspec.reference.dra.users import ClaimUsers
from schedspec.reference.handle import Extension, Handle


def build(handle: Handle) -> Extension:
    tracker, users = DeviceTracker(handle), ClaimUsers()
    observers = [tracker, users, QueueingHints(handle, users), ClaimController(handle, users)]
    if tracker.inventory.features.taints:
        observers.append(TaintEviction(handle, tracker.inventory))
    return Extension([DynamicResources(handle, tracker, users)], observers)
