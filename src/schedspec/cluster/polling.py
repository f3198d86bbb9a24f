"""Waiting for what no watch reports, such as a port that opens."""

from collections.abc import Callable

import tenacity


def comes_true(probe: Callable[[], object], timeout: float, interval: float = 0.03) -> bool:
    """The first pauses are short, and they grow to `interval`."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_not_result(bool),
        stop=tenacity.stop_after_delay(timeout),
        wait=tenacity.wait_exponential(0.005, max=interval),
        retry_error_callback=lambda _: False,
    )
    return bool(retrying(probe))
