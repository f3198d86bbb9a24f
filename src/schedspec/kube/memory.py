"""Building millions of plain objects quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 100_000
_unwalked: list[int] = []
"""How many objects each pause has filed as old, since the last full collection here."""


@contextmanager
def collector_paused() -> Iterator[None]:
    """Objects form no cycles, and Python's cycle collector would walk them all again and again."""
    was_enabled = gc.isenabled()
    # A model that has been dropped is a cycle, and the collector does not know how much it has been spared.
    if was_enabled and sum(_unwalked) > 4 * max(_unwalked, default=0):
        gc.collect()
        _unwalked.clear()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if (made := gc.get_count()[0]) > _MANY and not gc.get_freeze_count():
                # Files them as old without a walk, or the collector would make up for lost time at once.
                gc.freeze()
                gc.unfreeze()
                _unwalked.append(made)
            gc.enable()
