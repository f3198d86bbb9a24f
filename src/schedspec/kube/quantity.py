"""Kubernetes quantities, such as 500m and 16Gi, as exact numbers."""

import re
from fractions import Fraction
from functools import lru_cache

from schedspec.errors import InputError

Amount = int | Fraction
"""An int whenever it is whole, which keeps the usual arithmetic fast."""

_BINARY = {f"{letter}i": 1024**power for power, letter in enumerate("KMGTPE", 1)}
_EXPONENTS = {suffix: 3 * power for power, suffix in enumerate(("n", "u", "m", "", *"kMGTPE"), -3)}
_DECIMAL = {suffix: Fraction(10) ** exponent for suffix, exponent in _EXPONENTS.items()}
_QUANTITY = re.compile(
    r"([+-]?(?:\d{1,64}\.?\d{0,64}|\.\d{1,64}))(?:[eE]([+-]?\d{1,3})|([KMGTPE]i|[numkMGTPE]?))", re.ASCII
)
_NANO = 10**9


@lru_cache(maxsize=4096)
def _parse_nano(quantity: str | int | float) -> int:
    """The API server keeps nine decimal places, and rounds away from zero."""
    match = _QUANTITY.fullmatch(str(quantity).strip())
    if not match:
        raise InputError(f"{quantity!r} is not a quantity, such as 2, 500m or 16Gi")
    number, exponent, suffix = match.groups()
    whole, _, decimals = number.lstrip("+-").partition(".")
    digits = int(whole + decimals) * _BINARY.get(suffix, 1)
    power = 9 - len(decimals) + (int(exponent) if exponent else _EXPONENTS.get(suffix, 0))
    size: int = digits * 10**power if power >= 0 else -(-digits // 10**-power)
    return -size if number[0] == "-" else size


@lru_cache(maxsize=4096)
def parse_quantity(quantity: str | int | float) -> Amount:
    nano = _parse_nano(quantity)
    return Fraction(nano, _NANO) if nano % _NANO else nano // _NANO


def parse_milli(quantity: str | int | float) -> int:
    """Thousandths, rounded up: the unit in which schedspec adds up every node resource."""
    return -(-_parse_nano(quantity) // 10**6)


@lru_cache(maxsize=4096)
def format_quantity(amount: Amount) -> str:
    """The shortest exact spelling. Of two equally short ones, the one without a suffix."""
    spellings = [
        f"{amount // scale}{suffix}"
        for suffix, scale in {"": 1, **_BINARY, **_DECIMAL}.items()
        if amount % scale == 0
    ]
    return min(spellings, key=len)


def format_milli(thousandths: int) -> str:
    return format_quantity(Fraction(thousandths, 1000))
