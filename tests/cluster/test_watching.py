import re
import time
from contextlib import closing

import pytest

from schedspec.cluster.client.node_guard import NodeGuardedCluster
from schedspec.cluster.polling import comes_true
from schedspec.errors import TargetError
from schedspec.kube import builders
from schedspec.kube.kinds import new_object
from schedspec.kube.objects import key_of, name_of
from tests.cluster.flaky_proxy import CUT, EXPIRE, LOSE_REQUEST, SILENCE, first


def changes_until(watch, last):
    seen, deadline = [], time.monotonic() + 20
    while last not in seen and time.monotonic() < deadline:
        seen += [(change.type, name_of(change.object)) for change in watch.poll(1)]
    return seen


def test_a_watch_shows_what_follows_in_its_namespace_and_with_its_labels(corner):
    cluster = corner.cluster
    cluster.create(corner.pod("earlier"))
    with closing(cluster.watch(["Pod", "DeviceClass"], corner.name, corner.labels)) as watch:
        cluster.delete(key_of(cluster.create(builders.device_class(f"{corner.name}-foreign"))))
        corner.create(builders.device_class(corner.name))
        assert changes_until(watch, ("ADDED", corner.name)) == [("ADDED", corner.name)]
        cluster.create(corner.pod("a"))
        assert changes_until(watch, ("ADDED", "a")) == [("ADDED", "a")]


@pytest.mark.parametrize("fault", [CUT, LOSE_REQUEST, SILENCE, 429, 503])
def test_a_broken_stream_resumes_with_nothing_lost_or_repeated(corner, proxy, fault):
    proxy.fault = first("watch=true", fault)
    with closing(proxy.cluster.watch(["ResourceClaim"], corner.name, {})) as watch:
        key = key_of(corner.create(builders.claim("a", [])))
        corner.cluster.patch(key, {"metadata": {"labels": {"a": "b"}}})
        corner.cluster.delete(key)
        assert changes_until(watch, ("DELETED", "a")) == [("ADDED", "a"), ("MODIFIED", "a"), ("DELETED", "a")]
    assert sum("watch=true" in request for request in proxy.requests) >= 2


def test_a_stream_that_the_server_ends_resumes_after_its_last_change(corner, proxy):
    with closing(proxy.cluster.watch(["Pod"], corner.name, {})) as watch:
        corner.cluster.create(corner.pod("a"))
        seen = changes_until(watch, ("ADDED", "a"))
        while sum("watch=true" in request for request in proxy.requests) < 2:
            seen += watch.poll(0.1)
        corner.cluster.create(corner.pod("b"))
        assert seen + changes_until(watch, ("ADDED", "b")) == [("ADDED", "a"), ("ADDED", "b")]


def test_a_quiet_watch_of_events_outlives_a_compaction(corner, proxy):
    def resumed_from(request):
        return int(re.search(r"resourceVersion=(\d+)", request)[1])

    def streams():
        return [request for request in proxy.requests if "watch=true" in request]

    with closing(proxy.cluster.watch(["Event"], corner.name, {})) as watch:
        compacted = int(corner.create(builders.claim("a", []))["metadata"]["resourceVersion"])
        assert comes_true(lambda: any(resumed_from(stream) >= compacted for stream in streams()), 20)
        proxy.fault = lambda request: (
            EXPIRE if "watch=true" in request and resumed_from(request) < compacted else None
        )
        involved = {"kind": "Pod", "namespace": corner.name, "name": "a"}
        corner.create(new_object("Event", "e", involvedObject=involved))
        assert changes_until(watch, ("ADDED", "e")) == [("ADDED", "e")]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (EXPIRE, "no longer has the changes"),
        (410, "made-up 410"),
        (403, "made-up 403"),
        (LOSE_REQUEST, "aborted"),
    ],
)
def test_a_gap_or_a_server_that_stays_away_ends_the_watch_for_good(corner, proxy, fault, words):
    proxy.fault = lambda request: fault if "watch=true" in request else None
    with closing(proxy.cluster.watch(["Pod"], corner.name, {})) as watch:
        with pytest.raises(TargetError, match=f"watch of Pod objects was lost.*{words}"):
            watch.poll(20)
        with pytest.raises(TargetError):
            watch.poll(0)


def test_a_synthetic_node_that_another_party_removes_is_reported_at_once(corner):
    guarded = NodeGuardedCluster(corner.cluster.connection)
    with closing(guarded.watch(["Node"], corner.name, corner.labels)) as watch:
        node = corner.own(builders.node(corner.name))
        guarded.delete(key_of(guarded.create(node)))
        guarded.create(node)
        assert ("DELETED", corner.name) in changes_until(watch, ("DELETED", corner.name))
        corner.cluster.delete(key_of(node))
        with pytest.raises(TargetError, match="cloud controller"):
            changes_until(watch, None)
