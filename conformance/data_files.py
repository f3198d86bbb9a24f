"""Reads the YAML files that hold known issues and profiles."""

import re
from pathlib import Path
from typing import TypeVar

import msgspec
import yaml

from schedspec.errors import InputError

T = TypeVar("T")


def read_data(path: Path, shape: type[T]) -> T:
    try:
        loader = yaml.CSafeLoader(path.read_bytes())
        root = loader.get_single_node()
        return msgspec.convert(root and yaml.constructor.SafeConstructor().construct_document(root), shape)
    except OSError as error:
        raise InputError(error.strerror or str(error), str(path)) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(f"this is not YAML: {error.problem}", str(path), line) from None
    except yaml.YAMLError:
        raise InputError("this is not text in UTF-8", str(path)) from None
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        raise InputError(cause, str(path), _line_of(root, place) if root else None) from None


def _line_of(node: yaml.Node, place: str) -> int:
    """`place` is msgspec's, such as `[2].fails[0]`."""
    for index, key in re.findall(r"\[(\d+)\]|\.(\w+)", place):
        children = [node.value[int(index)]] if index else [child for k, child in node.value if k.value == key]
        node = children[0] if children else node
    return int(node.start_mark.line) + 1
