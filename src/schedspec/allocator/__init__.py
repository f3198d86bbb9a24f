"""The DRA allocator and CEL: pure functions of their input.

The public names load on first use, so that the rules and CEL can be imported without the search.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from schedspec.allocator.api import allocate, allocate_on
    from schedspec.allocator.inventory import Inventory
    from schedspec.allocator.outcomes import Aborted, Allocated, NoFit, Outcome, Undecided

__all__ = ["Aborted", "Allocated", "Inventory", "NoFit", "Outcome", "Undecided", "allocate", "allocate_on"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(name)
    module = {"allocate": "api", "allocate_on": "api", "Inventory": "inventory"}.get(name, "outcomes")
    return getattr(import_module(f"{__name__}.{module}"), name)
