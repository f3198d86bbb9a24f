import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from schedspec.cluster.barrier.canary import Canary
from schedspec.cluster.polling import comes_true
from schedspec.errors import StepFailed, TargetError
from schedspec.steps import Context, bundled_registry
from schedspec.targets.sessions.threaded_session import ThreadedSession
from tests.steps.playing import play

DATABASE = """
Given a node "n" labelled "zone=a"
And pod "db" labelled "app=db" runs with nothing
"""
REFUSED = """
Given a node "n" with 1 cpu
When pod "p" asks for 2 cpu
Then pod "p" stays pending
"""
SHUNS_DATABASES = '''
Given a node "n" labelled "zone=a"
When pod "p" asks for nothing:
  """
  spec:
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}
  """
Then pod "p" is bound
'''


@pytest.fixture
def session(local_target):
    with ThreadedSession(local_target) as session:
        yield session


def test_pods_of_another_sandbox_in_the_namespace_are_no_neighbours(session):
    with session.sandbox() as theirs, session.sandbox() as ours:
        assert ours.naming.namespace == theirs.naming.namespace
        for sandbox, text in ((theirs, DATABASE), (ours, SHUNS_DATABASES)):
            play(Context(sandbox, session.target, Path(), bundled_registry()), text)
        anti_affinity = ours.get("Pod", "p")["spec"]["affinity"]["podAntiAffinity"]
        assert [term["labelSelector"] for (term,) in anti_affinity.values()] == [
            {"matchLabels": {"app": "db"}}
        ]


def test_a_lost_watch_reaches_every_sandbox_and_the_next_gets_a_new_one(session):
    with session.sandbox() as first, session.sandbox() as second:
        # The canary then has a node, which must go without the watch.
        play(Context(first, session.target, Path(), bundled_registry()), REFUSED)
        session._broadcaster.workspace._watch.fail("the watch was cut")
        for sandbox in (first, second):
            with pytest.raises(TargetError, match="was cut"):
                sandbox.until(lambda: False)
    with session.sandbox() as later:
        play(Context(later, session.target, Path(), bundled_registry()), DATABASE)
        assert later.naming.namespace != first.naming.namespace


def ask_during_a_round(session, monkeypatch, failure):
    """Two ask while a first round is under way. `failure` is raised by any round that has a Device in it."""
    rounds, begun = [], threading.Event()
    with session.sandbox() as sandbox, ThreadPoolExecutor(3) as pool:
        _, barrier = session.place()

        def run(_canary, _scheduler, kinds, _rules):
            rounds.append(kinds)
            begun.set()
            assert len(rounds) > 1 or comes_true(lambda: len(barrier._waiting) == 2, 20)
            if failure and "Device" in kinds:
                raise failure

        monkeypatch.setattr(Canary, "run", run)
        first = pool.submit(barrier.sync, sandbox.scheduler, {"Pod"})
        begun.wait()
        later = [pool.submit(barrier.sync, sandbox.scheduler, {kind}) for kind in ("Node", "Device")]
        return rounds, [type(each.exception()) if each.exception() else None for each in (first, *later)]


def test_a_round_serves_those_who_asked_before_it_and_nobody_who_asked_during_it(session, monkeypatch):
    assert ask_during_a_round(session, monkeypatch, None) == ([{"Pod"}, {"Node", "Device"}], [None] * 3)


def test_a_change_that_the_scheduler_ignores_fails_only_the_sandbox_that_made_it(session, monkeypatch):
    _, errors = ask_during_a_round(session, monkeypatch, StepFailed("acts on Devices", "it did not"))
    assert errors == [None, None, StepFailed]


def test_silence_is_waited_out_once_for_all(session, monkeypatch):
    rounds, errors = ask_during_a_round(session, monkeypatch, TargetError("no answer"))
    assert (len(rounds), errors) == (2, [None, TargetError, TargetError])
