"""The life of a real target: made or found, used by one run, and cleaned up after it."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import msgspec

from schedspec.targets.folder import kept_folder
from schedspec.targets.local import start_local
from schedspec.targets.real import RealTarget
from schedspec.targets.settings import TargetSettings
from schedspec.targets.site import Site


@contextmanager
def open_real(settings: TargetSettings, *, fresh: bool) -> Iterator[RealTarget]:
    with kept_folder() as folder:
        target = RealTarget(start_local(folder, settings), "r" + secrets.token_hex(3))
        with closing(target.cluster):
            yield target


@contextmanager
def attach_real(shared: Mapping[str, Any]) -> Iterator[RealTarget]:
    target = RealTarget(msgspec.convert(shared["site"], Site), shared["run"])
    with closing(target.cluster):
        yield target
