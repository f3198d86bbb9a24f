"""What can be wrong with a field. The first words of each message are the API server's."""

import json
from collections.abc import Iterable
from typing import Any, Self

Step = str | int

_TYPE_NAMES = {
    str: "string",
    bool: "bool",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}


class Problem(Exception):
    def __init__(self, message: str, *path: Step, status: int = 422) -> None:
        super().__init__(message)
        self.message, self.path, self.status = message, path, status

    def under(self, *path: Step) -> Self:
        self.path = (*path, *self.path)
        return self


class UnknownField(Problem):
    """Its message is a hint, or empty."""


def _quoted(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 300 else f"{text[:300]}..."


def wrong_type(value: Any, wanted: type) -> Problem:
    found = _TYPE_NAMES.get(type(value), type(value).__name__)
    hint = "; put the value in quotes" if wanted is str and isinstance(value, int | float) else ""
    if wanted is int and isinstance(value, str) and value.isdigit():
        hint = "; take the quotes away"
    return Problem(f"cannot unmarshal {found} into a field of type {_TYPE_NAMES[wanted]}{hint}", status=400)


def required(*path: Step, why: str = "") -> Problem:
    return Problem(f"Required value: {why}" if why else "Required value", *path)


def invalid(value: Any, why: str, *path: Step) -> Problem:
    return Problem(f"Invalid value: {_quoted(value)}: {why}", *path)


def forbidden(why: str, *path: Step) -> Problem:
    return Problem(f"Forbidden: {why}", *path)


def duplicate(value: Any, *path: Step) -> Problem:
    return Problem(f"Duplicate value: {_quoted(value)}", *path)


def unsupported(value: Any, choices: Iterable[str], *path: Step) -> Problem:
    listed = ", ".join(map(_quoted, choices))
    return Problem(f"Unsupported value: {_quoted(value)}: supported values: {listed}", *path)


def too_many(count: int, most: int, *path: Step) -> Problem:
    return Problem(f"Too many: {count}: must have at most {most} items", *path)


def too_long(most: int, *path: Step) -> Problem:
    return Problem(f"Too long: may not be more than {most} bytes", *path)
