"""API timestamps and Go durations, as seconds."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from schedspec.errors import InputError

_UNIT_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_PART = rf"(\d+(?:\.\d*)?|\.\d+)({'|'.join(_UNIT_SECONDS)})"


@lru_cache(maxsize=1024)
def parse_time(timestamp: str) -> float:
    try:
        moment = datetime.fromisoformat(timestamp)
    except ValueError:
        raise InputError(f"{timestamp!r} is not a time, such as 2026-01-31T12:00:00Z") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


@lru_cache(maxsize=1024)
def format_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_duration(duration: str) -> float:
    if not re.fullmatch(f"0|(?:{_PART})+", duration):
        raise InputError(f"{duration!r} is not a duration, such as 30s or 1h30m")
    return sum(float(number) * _UNIT_SECONDS[unit] for number, unit in re.findall(_PART, duration))
