"""List, then watch: one raw stream for each kind, resumed from its last revision."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
import urllib3

from schedspec.cluster.client.connection import Connection
from schedspec.cluster.client.queued_watch import QueuedWatch
from schedspec.cluster.client.retrying import Interrupted
from schedspec.errors import TargetError
from schedspec.kube.objects import Change, Object


class Source(NamedTuple):
    kind: str
    path: str
    selector: str | None
    namespace: str | None


class _Checkpoint(NamedTuple):
    """The server's revision at a moment since which a watch has been quiet."""

    revision: int
    taken: float


def received(obj: Object) -> Object:
    """A fresh object, less the bookkeeping that no scheduler reads."""
    obj["metadata"].pop("managedFields", None)
    return obj


class ApiServerWatch(QueuedWatch):
    """`source_of` gives the source of a kind in a namespace, or None if the kind is not served."""

    def __init__(self, connection: Connection, source_of: Callable[[str, str], Source | None]) -> None:
        super().__init__()
        self._connection, self._source_of = connection, source_of
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._streams: dict[Source, urllib3.BaseHTTPResponse] = {}
        self._revisions: dict[Source, int] = {}
        self._followed: set[Source] = set()

    def follow(self, kind: str, namespace: str) -> None:
        if not (source := self._source_of(kind, namespace)) or source in self._followed:
            return
        with self._lock:
            if source not in self._followed:
                self._revisions[source] = self._current_revision(source)
                self._followed.add(source)
                threading.Thread(
                    target=self._follow, args=(source,), name="schedspec-watch", daemon=True
                ).start()

    def unfollow(self, namespace: str) -> None:
        with self._lock:
            ended = [source for source in self._followed if source.namespace == namespace]
            self._followed.difference_update(ended)
        self._shut_down(ended)

    def close(self) -> None:
        super().close()
        self._closed.set()
        self._shut_down(list(self._streams))

    def _shut_down(self, sources: Sequence[Source]) -> None:
        for source in sources:
            with suppress(KeyError, OSError, RuntimeError, ValueError):
                self._streams.pop(source).shutdown()

    def _is_wanted(self, source: Source) -> bool:
        return source in self._followed and not self._closed.is_set()

    def _current_revision(self, source: Source) -> int:
        page = self._connection.json("GET", source.path, labelSelector=source.selector, limit=1)
        return int(page["metadata"]["resourceVersion"])

    def _follow(self, source: Source) -> None:
        try:
            failing_since = checkpoint = None
            while self._is_wanted(source):
                position, began = self._revisions[source], time.monotonic()
                try:
                    self._read_stream(source)
                    is_quiet = self._revisions[source] == position and self._is_wanted(source)
                    checkpoint = self._advance(source, checkpoint) if is_quiet else None
                    failing_since = None
                except Interrupted as error:
                    checkpoint = None
                    if failing_since is None or self._revisions[source] > position:
                        failing_since = time.monotonic()
                    elif time.monotonic() - failing_since > self._connection.patience:
                        raise
                    self._closed.wait(error.retry_after)
                self._closed.wait(began + 0.1 - time.monotonic())
        except Exception as error:  # Whatever ends this thread must reach the caller of poll.
            if source in self._followed:
                self.fail(f"the watch of {source.kind} objects was lost: {error}")
                self.close()

    def _advance(self, source: Source, checkpoint: _Checkpoint | None) -> _Checkpoint:
        """Events get no bookmarks, so a quiet watch would keep its revision until etcd has compacted it.

        It moves to a checkpoint once the server has had ample time to send whatever came before that.
        """
        if checkpoint:
            if time.monotonic() - checkpoint.taken < self._connection.patience:
                return checkpoint
            self._revisions[source] = checkpoint.revision
        return _Checkpoint(self._current_revision(source), time.monotonic())

    def _read_stream(self, source: Source) -> None:
        # The server ends each stream soon, which tells one that has died in silence from a quiet one.
        lifetime = max(1, int(self._connection.patience / 3))
        with self._connection.stream(
            source.path,
            silence=lifetime + 3,
            watch="true",
            allowWatchBookmarks="true",
            timeoutSeconds=lifetime,
            labelSelector=source.selector,
            resourceVersion=self._revisions[source],
        ) as response:
            self._streams[source] = response
            if self._is_wanted(source):
                for line in _lines(response):
                    self._take(source, msgspec.json.decode(line))

    def _take(self, source: Source, event: Object) -> None:
        obj = event["object"]
        if event["type"] == "ERROR":
            if obj.get("code") == 410:
                raise TargetError(f"the server no longer has the changes that were missed ({obj['message']})")
            raise Interrupted(obj.get("message", "the server ended the watch"))
        self._revisions[source] = max(self._revisions[source], int(obj["metadata"]["resourceVersion"]))
        if event["type"] != "BOOKMARK":
            self.put(Change(event["type"], received(obj)))


def _lines(response: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
    """Whole lines only: an event that was cut short is sent again when the watch resumes."""
    rest = b""
    while chunk := response.read1(1 << 20):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from filter(None, lines)
