"""The named formats of Kubernetes' CEL format library."""

import base64
import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from schedspec.allocator.cel.values import read_url
from schedspec.kube.validation.values import LABEL_PATTERN, SUBDOMAIN_PATTERN, WORD_PATTERN

_DATE = r"\d{4}-\d\d-\d\d"


def parses(read: Callable[..., object]) -> Callable[..., bool]:
    """Turns a reader that raises ValueError into a test."""

    def test(*arguments: Any) -> bool:
        try:
            read(*arguments)
        except ValueError:
            return False
        return True

    return test


def _spelt(pattern: str, longest: int = 1024, read: Callable[[str], object] = str) -> Callable[[str], bool]:
    return lambda text: (
        len(text) <= longest and bool(re.fullmatch(pattern, text, re.ASCII)) and parses(read)(text)
    )


def _prefix_of(test: Callable[[str], bool]) -> Callable[[str], bool]:
    return lambda text: test(re.sub(r"(?<=.)-$", "a", text))


_NAMES = {
    "dns1123Label": _spelt(LABEL_PATTERN, 63),
    "dns1123Subdomain": _spelt(SUBDOMAIN_PATTERN, 253),
    "dns1035Label": _spelt(rf"(?=[a-z]){LABEL_PATTERN}", 63),
}
FORMATS: dict[str, Callable[[str], bool]] = {
    **_NAMES,
    **{f"{name}Prefix": _prefix_of(test) for name, test in _NAMES.items()},
    "qualifiedName": _spelt(rf"((?=[^/]{{1,253}}/){SUBDOMAIN_PATTERN}/)?{WORD_PATTERN}"),
    "labelValue": _spelt(f"({WORD_PATTERN})?"),
    "uri": parses(read_url),
    "uuid": _spelt(r"(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"),
    "byte": parses(lambda text: base64.b64decode(text, validate=True)),
    "date": _spelt(_DATE, read=date.fromisoformat),
    "datetime": _spelt(rf"{_DATE}T\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)", read=datetime.fromisoformat),
}
