"""Device selectors, in Kubernetes' CEL environment. The engine is loaded on first use."""

from functools import lru_cache
from typing import TYPE_CHECKING

from schedspec.errors import InputError
from schedspec.kube.gates import Gates, default_gates

if TYPE_CHECKING:
    from schedspec.allocator.cel.selector import Selector

MAX_EXPRESSION_BYTES = 10 * 1024


@lru_cache(maxsize=1 << 15)
def compile_selector(expression: str) -> "Selector":
    """Raises InputError for what no API server would compile, whatever its gates."""
    if len(expression.encode(errors="replace")) > MAX_EXPRESSION_BYTES:
        raise InputError(f"Too long: may not be more than {MAX_EXPRESSION_BYTES} bytes")
    from schedspec.allocator.cel.selector import Selector

    return Selector(expression)


def check_expression(expression: str, gates: Gates | None = None) -> None:
    """Raises InputError for what the API server would not accept in a new object."""
    for gate, usage in compile_selector(expression).gated.items():
        if not {**default_gates(), **(gates or {})}[gate]:
            raise InputError(f"compilation failed: {usage} needs the {gate} feature gate")
