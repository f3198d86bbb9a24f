"""The functions that Kubernetes adds to CEL, each under its signature.

`T.name(...)` is a method of T, and `A` stands for any one type. A function that returns an optional gives
None for no value. An exception becomes a CEL error, which `||` and `&&` can absorb.
"""

import ipaddress
import operator
from collections.abc import Callable, Sequence
from datetime import timedelta
from fractions import Fraction
from functools import lru_cache, partial
from itertools import islice, pairwise
from typing import Any
from urllib.parse import parse_qs, quote

from schedspec.allocator.cel.formats import FORMATS, parses
from schedspec.allocator.cel.values import (
    Address,
    Prefix,
    read_address,
    read_prefix,
    read_quantity,
    read_semver,
    read_url,
    type_of,
)

Functions = dict[str, Callable[..., Any]]

_LINK_LOCAL_MULTICAST = ipaddress.ip_network("224.0.0.0/24")


@lru_cache(maxsize=256)
def compile_regex(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error:
        raise ValueError(f"{pattern!r} is not a regular expression") from None


def _find_all(text: str, pattern: str, limit: int = -1) -> list[str]:
    # Go leaves out an empty match that touches the match before it.
    spans = pairwise([(-1, -1), *(match.span() for match in compile_regex(pattern).finditer(text))])
    found = (text[start:end] for (_, before), (start, end) in spans if end > before)
    return list(islice(found, limit if limit >= 0 else None))


def _is_integer(quantity: Fraction) -> bool:
    return quantity.denominator == 1 and -(2**63) <= quantity < 2**63


def _as_integer(quantity: Fraction) -> int:
    if not _is_integer(quantity):
        raise ValueError("cannot convert value to integer")
    return int(quantity)


def _compare(left: Any, right: Any) -> int:
    return int(left > right) - int(left < right)


def same_value(left: object, right: object) -> bool:
    """CEL's equality, in which true is not 1."""
    return left == right and isinstance(left, bool) == isinstance(right, bool)


def _positions(items: Sequence[object], wanted: object) -> list[int]:
    return [index for index, item in enumerate(items) if same_value(item, wanted)] or [-1]


def _includes(attribute: object, wanted: object) -> bool:
    return _positions(attribute if isinstance(attribute, list) else [attribute], wanted) != [-1]


def _within(text: str, offset: int) -> int:
    if not 0 <= offset <= len(text):
        raise ValueError(f"index out of range: {offset}")
    return offset


def _comparable(items: list[Any]) -> list[Any]:
    if any(map(type_of, items)):
        raise ValueError("no such overload")
    return items


def _is_link_local_multicast(address: Address) -> bool:
    if address.version == 4:
        return address in _LINK_LOCAL_MULTICAST
    return address.is_multicast and address.packed[1] & 0x0F == 2


def _is_global_unicast(address: Address) -> bool:
    special = address.is_unspecified or address.is_loopback or address.is_multicast or address.is_link_local
    return not special and str(address) != "255.255.255.255"


def _contains(outer: Prefix, inner: Prefix) -> bool:
    return inner.ip in outer.network and inner.network.prefixlen >= outer.network.prefixlen


def _host_name(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


_ORDERED: Functions = {
    f"{kind}.{name}({kind}) {result}": function
    for kind in ("Quantity", "Semver")
    for name, result, function in (
        ("isLessThan", "bool", operator.lt),
        ("isGreaterThan", "bool", operator.gt),
        ("compareTo", "int", _compare),
    )
}
_QUANTITIES: Functions = {
    "quantity(string) Quantity": read_quantity,
    "isQuantity(string) bool": parses(read_quantity),
    "sign(Quantity) int": lambda quantity: _compare(quantity, 0),
    "Quantity.isInteger() bool": _is_integer,
    "Quantity.asInteger() int": _as_integer,
    "Quantity.asApproximateFloat() double": float,
    "Quantity.add(Quantity) Quantity": operator.add,
    "Quantity.add(int) Quantity": operator.add,
    "Quantity.sub(Quantity) Quantity": operator.sub,
    "Quantity.sub(int) Quantity": operator.sub,
}
_VERSIONS: Functions = {
    "semver(string) Semver": read_semver,
    "semver(string,bool) Semver": read_semver,
    "isSemver(string) bool": parses(read_semver),
    "isSemver(string,bool) bool": parses(read_semver),
    **{f"Semver.{part}() int": operator.attrgetter(part) for part in ("major", "minor", "patch")},
}
_TEXT: Functions = {
    "string.find(string) string": lambda text, pattern: "".join(_find_all(text, pattern, 1)),
    "string.findAll(string) list<string>": _find_all,
    "string.findAll(string,int) list<string>": _find_all,
    # These share their names with list functions, and the engine allows a name only one owner.
    "string.indexOf(string) int": str.find,
    "string.indexOf(string,int) int": lambda text, part, start: text.find(part, _within(text, start)),
    "string.lastIndexOf(string) int": str.rfind,
    "string.lastIndexOf(string,int) int": lambda text, part, start: text.rfind(
        part, 0, _within(text, start) + len(part)
    ),
}
_LISTS: Functions = {
    "list<A>.indexOf(A) int": lambda items, wanted: _positions(items, wanted)[0],
    "list<A>.lastIndexOf(A) int": lambda items, wanted: _positions(items, wanted)[-1],
    "dyn.includes(dyn) bool": _includes,
    "list<int>.sum() int": sum,
    "list<uint>.sum() uint": sum,
    "list<double>.sum() double": partial(sum, start=0.0),
    "list<duration>.sum() duration": partial(sum, start=timedelta()),
    **{
        f"list<{kind}>.{name}": function
        for kind in ("int", "uint", "double", "bool", "string", "bytes", "duration", "timestamp")
        for name, function in {
            "isSorted() bool": lambda items: _comparable(items) == sorted(items),
            f"min() {kind}": lambda items: min(_comparable(items)),
            f"max() {kind}": lambda items: max(_comparable(items)),
        }.items()
    },
}
_ADDRESSES: Functions = {
    "ip(string) IP": read_address,
    "isIP(string) bool": parses(read_address),
    "ip.isCanonical(string) bool": lambda text: str(read_address(text)) == text,
    "string(IP) string": str,
    "IP.family() int": operator.attrgetter("version"),
    "IP.isUnspecified() bool": operator.attrgetter("is_unspecified"),
    "IP.isLoopback() bool": operator.attrgetter("is_loopback"),
    "IP.isLinkLocalUnicast() bool": operator.attrgetter("is_link_local"),
    "IP.isLinkLocalMulticast() bool": _is_link_local_multicast,
    "IP.isGlobalUnicast() bool": _is_global_unicast,
    "cidr(string) CIDR": read_prefix,
    "isCIDR(string) bool": parses(read_prefix),
    "string(CIDR) string": str,
    "CIDR.ip() IP": operator.attrgetter("ip"),
    "CIDR.masked() CIDR": operator.attrgetter("network"),
    "CIDR.prefixLength() int": operator.attrgetter("network.prefixlen"),
    "CIDR.containsIP(IP) bool": lambda prefix, address: address in prefix.network,
    "CIDR.containsIP(string) bool": lambda prefix, text: read_address(text) in prefix.network,
    "CIDR.containsCIDR(CIDR) bool": _contains,
    "CIDR.containsCIDR(string) bool": lambda prefix, text: _contains(prefix, read_prefix(text)),
}
_URLS: Functions = {
    "url(string) URL": read_url,
    "isURL(string) bool": parses(read_url),
    "URL.getScheme() string": operator.attrgetter("scheme"),
    "URL.getHost() string": lambda url: url.netloc.rpartition("@")[2],
    "URL.getHostname() string": lambda url: _host_name(url.netloc.rpartition("@")[2]),
    "URL.getPort() string": lambda url: "" if url.port is None else str(url.port),
    "URL.getEscapedPath() string": lambda url: quote(url.path, safe="/%$&+,:;=@"),
    "URL.getQuery() map<string,list<string>>": lambda url: parse_qs(url.query, keep_blank_values=True),
}
_FORMATS: Functions = {
    **{f"format.{name}() Format": partial(str, name) for name in FORMATS},
    "format.named(string) optional<Format>": lambda name: name if name in FORMATS else None,
    "Format.validate(string) optional<list<string>>": lambda name, text: (
        None if FORMATS[name](text) else [f"does not have the format {name}"]
    ),
}

FUNCTIONS = {**_ORDERED, **_QUANTITIES, **_VERSIONS, **_TEXT, **_LISTS, **_ADDRESSES, **_URLS, **_FORMATS}
