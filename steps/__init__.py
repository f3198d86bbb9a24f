"""Step libraries, and what is needed to write another."""

from .context import Context
from .registry import Definition, Registry, Step, Table, bundled_registry, given, then, when

__all__ = ["Context", "Definition", "Registry", "Step", "Table", "bundled_registry", "given", "then", "when"]
