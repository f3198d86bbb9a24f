"""Kubernetes' own CEL types.

The checker knows them as opaque types. The engine has none, so at run time each value travels as bytes:
a marker, the type's name and a canonical text. Equal values are equal bytes, which makes `==`, `in` and
the set functions work unaided.
"""

import ipaddress
import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

from schedspec.errors import InputError
from schedspec.kube.quantity import parse_quantity

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Prefix = ipaddress.IPv4Interface | ipaddress.IPv6Interface

_MARKER = b"\xff"  # Never valid UTF-8, so string() refuses these values as it should.
_NUMBER = r"0|[1-9]\d*"
_LABEL = rf"(?:{_NUMBER}|\d*[A-Za-z-][\w-]*)"
_SEMVER = re.compile(
    rf"({_NUMBER})\.({_NUMBER})\.({_NUMBER})(?:-({_LABEL}(?:\.{_LABEL})*))?(?:\+[\w-]+(?:\.[\w-]+)*)?",
    re.ASCII,
)


class Semver(NamedTuple):
    """Tuple order is the order of precedence. Build metadata plays no part in it, and is dropped."""

    major: int
    minor: int
    patch: int
    released: bool
    labels: tuple[tuple[bool, int | str], ...]

    def __str__(self) -> str:
        labels = "" if self.released else "-" + ".".join(str(label) for _, label in self.labels)
        return f"{self.major}.{self.minor}.{self.patch}{labels}"


def read_semver(text: str, normalize: bool = False) -> Semver:
    """Normalizing forgives a leading v, leading zeros and a missing minor or patch number."""
    if normalize:
        parts = [re.sub(r"^0+(?=\d)", "", part) for part in text.removeprefix("v").split(".", 2)]
        text = ".".join([*parts, "0", "0"][:3])
    match = _SEMVER.fullmatch(text)
    if not match or "_" in text:
        raise ValueError(f"{text!r} is not a semantic version")
    labels = match[4].split(".") if match[4] else []
    ranked = tuple((False, int(label)) if label.isdigit() else (True, label) for label in labels)
    return Semver(int(match[1]), int(match[2]), int(match[3]), not labels, ranked)


def read_quantity(text: str) -> Fraction:
    try:
        if text == text.strip():
            return Fraction(parse_quantity(text))
    except InputError:
        pass
    raise ValueError(f"{text!r} is not a quantity")


def read_address(text: str) -> Address:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address) and (address.scope_id or address.ipv4_mapped):
        raise ValueError(f"IP address {text!r} may not have a zone or be IPv4-mapped")
    return address


def read_prefix(text: str) -> Prefix:
    address, _, length = text.partition("/")
    if not re.fullmatch(_NUMBER, length):
        raise ValueError(f"{text!r} is not a CIDR")
    return ipaddress.ip_interface(f"{read_address(address)}/{length}")


def read_url(text: str) -> SplitResult:
    """An absolute URL or an absolute path."""
    url = urlsplit(text)
    misspelt = re.search(r"[\x00-\x1f\x7f]|^ |%(?![0-9A-Fa-f]{2})", text) or " " in url.netloc
    if misspelt or not (url.scheme or text.startswith("/")):
        raise ValueError(f"{text!r} is not a URL")
    _ = url.port  # Raises for one that is not a number.
    return url


_READERS: dict[str, Callable[[str], Any]] = {
    "Quantity": Fraction,
    "Semver": read_semver,
    "IP": read_address,
    "CIDR": read_prefix,
    "URL": read_url,
    "Format": str,
}
OPAQUE_TYPES = tuple(_READERS)


def pack(type_name: str, value: object) -> bytes:
    text = value.geturl() if isinstance(value, SplitResult) else value
    return _MARKER + f"{type_name}:{text}".encode()


def type_of(value: object) -> str | None:
    """The name of a packed value's type; None for any other value."""
    if isinstance(value, bytes | bytearray) and value.startswith(_MARKER):
        return value[1:].partition(b":")[0].decode(errors="replace")
    return None


@lru_cache(maxsize=4096)
def unpack(packed: bytes) -> Any:
    type_name, _, text = packed[1:].decode().partition(":")
    return _READERS[type_name](text)
