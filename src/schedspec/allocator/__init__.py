"""The DRA allocator and CEL: pure functions of their input.

from schedspec.allocator import allocate

outcome = allocate([claim], [device_class, *slices], node="worker")
"""

from schedspec.allocator.api import allocate, allocate_on
from schedspec.allocator.inventory import Inventory
from schedspec.allocator.outcomes import Aborted, Allocated, NoFit, Outcome, Undecided

__all__ = ["Aborted", "Allocated", "Inventory", "NoFit", "Outcome", "Undecided", "allocate", "allocate_on"]
