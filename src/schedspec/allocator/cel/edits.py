"""Edits a checked tree until the stock engine evaluates it as Kubernetes does."""

from typing import Any

from schedspec.allocator.cel.environments import EQUALS, MAP_INSERT, read_signature, runtime_name
from schedspec.allocator.cel.library import FUNCTIONS
from schedspec.allocator.cel.messages import Node
from schedspec.allocator.cel.tree import Tree


def runnable(tree: Tree) -> bytes:
    for kind, node, _ in tree.nodes:
        replacement = _edit_select(tree, node) if kind == "select" else None
        if kind == "call":
            replacement = _edit_call(tree, node)
        if replacement is not None:
            replacement.id = node.id
            node.CopyFrom(replacement)
    # The runner resolves names by itself, and what the checker noted no longer fits.
    del tree.envelope.tree.references[:]
    del tree.envelope.tree.types[:]
    serialized: bytes = tree.envelope.SerializeToString()
    return serialized


def _edit_select(tree: Tree, node: Any) -> Any:
    select = node.select
    if not tree.is_domain_map(select.operand):
        return None
    if select.test_only:
        return Node(constant={"truth": True})
    return _domain(select.operand, Node(constant={"text": select.field}))


def _edit_call(tree: Tree, node: Any) -> Any:
    function, arguments = node.call.function, node.call.arguments
    if function in ("_[_]", "_[?_]", "_?._") and tree.is_domain_map(arguments[0]):
        domain = _domain(*arguments)
        return domain if function == "_[_]" else _call("optional.of", domain)
    if function == "_==_" and tree.is_like(arguments[0], "dyn(0)"):
        # A version attribute compared with a plain value is an error, not false.
        is_plain = tree.is_like(arguments[1], "''", "0", "0.0", "true")
        return _call(EQUALS, Node(list={"elements": arguments})) if is_plain else None
    if function == "cel.@mapInsert":
        return _call(MAP_INSERT, Node(list={"elements": arguments}))
    overloads = tree.overloads.get(node.id)
    if overloads and all(overload in FUNCTIONS for overload in overloads):
        node.call.function = runtime_name(overloads[0])
        if read_signature(overloads[0]).result.startswith("optional"):
            return _call("_[?_]", node, Node(constant={"number": 0}))
    return None


def _domain(domains: Any, name: Any) -> Any:
    """Every domain exists: one that the device does not use is empty."""
    return _call("orValue", Node(map={}), target=_call("_[?_]", domains, name))


def _call(function: str, *arguments: Any, target: Any = None) -> Any:
    return Node(call={"function": function, "arguments": arguments, "target": target})
