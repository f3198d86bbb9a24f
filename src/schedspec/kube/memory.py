"""Building millions of plain objects quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 100_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """Objects form no cycles, and Python's cycle collector would walk them all again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_count()[0] > _MANY and not gc.get_freeze_count():
                # Files them as old without a walk, or the collector would make up for lost time at once.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
