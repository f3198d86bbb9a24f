"""The life of a real target: made or found, used by one run, and cleaned up after it."""

import secrets
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import msgspec

from schedspec.cluster.heartbeat import Heartbeat
from schedspec.cluster.leftovers import remove_run
from schedspec.errors import InputError, SchedspecError, TargetError
from schedspec.targets import kept
from schedspec.targets.existing import find_existing
from schedspec.targets.folder import Folder, kept_folder, remove
from schedspec.targets.kind import start_kind
from schedspec.targets.local import start_local
from schedspec.targets.real import RealTarget
from schedspec.targets.settings import TargetSettings
from schedspec.targets.signals import termination_as_interrupt
from schedspec.targets.site import Site


@contextmanager
def open_real(settings: TargetSettings, *, fresh: bool) -> Iterator[RealTarget]:
    with ExitStack() as stack:
        lasting = _lasting_site(settings, fresh=fresh)
        site = lasting or _start(stack.enter_context(kept_folder()), settings)
        target = RealTarget(site, "r" + secrets.token_hex(4))
        stack.enter_context(closing(target.cluster))
        if lasting:
            stack.enter_context(termination_as_interrupt())
            stack.callback(_clean_up, target)
        stack.enter_context(Heartbeat(target.cluster, target.run, for_nodes=site.target != "local"))
        yield target


@contextmanager
def attach_real(shared: Mapping[str, Any]) -> Iterator[RealTarget]:
    target = RealTarget(msgspec.convert(shared["site"], Site), shared["run"])
    with closing(target.cluster):
        yield target


def bring_up(settings: TargetSettings) -> Site:
    """Starts a cluster that outlives this process, unless one that will do is up already."""
    if settings.target not in kept.KEEPABLE:
        raise InputError(f"only {' and '.join(kept.KEEPABLE)} can be kept up, not {settings.target}")
    with kept.lock(settings.target):
        if found := kept.running(settings.target):
            if difference := found.difference(settings):
                raise InputError(
                    f"a {settings.target} cluster is up, but {difference}; run `schedspec down` first"
                )
            return found.site
        take_down(settings.target)
        with kept_folder() as folder:
            site = _start(folder, settings)
            kept.record(site, settings)
            folder.detach()
        return site


def take_down(target: str) -> bool:
    """Whether there was a cluster to take down."""
    if found := kept.recorded(target):
        remove(found.folder)
        kept.forget(target)
    return found is not None


def _start(folder: Folder, settings: TargetSettings) -> Site:
    return (start_local if settings.target == "local" else start_kind)(folder, settings)


def _lasting_site(settings: TargetSettings, *, fresh: bool) -> Site | None:
    """The cluster to use, if it is one that will still be there after the run."""
    if settings.target == "existing":
        return find_existing(settings)
    if fresh or not (found := kept.running(settings.target)):
        return None
    difference = found.difference(settings)
    verdict = f"is not used: {difference}" if difference else "is used"
    print(f"schedspec: the {settings.target} cluster of `schedspec up` {verdict}", file=sys.stderr)
    return None if difference else found.site


def _clean_up(target: RealTarget) -> None:
    if target.folder and not target.folder.is_kept():
        return
    try:
        remove_run(target.cluster, target.run, await_namespaces=target.folder is None)
    except SchedspecError as error:
        where = "" if target.folder else f" --context {target.site.context}"
        raise TargetError(
            f"the clean-up is not complete: {error}\nFinish it with `schedspec sweep{where}`."
        ) from None
