"""`--together`: scenarios run ahead on threads, and pytest collects each outcome in its usual order."""

from collections.abc import Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from queue import SimpleQueue

import pytest
from pytest_bdd import hooks as bdd_hooks

from schedspec.cluster.capabilities import Capabilities
from schedspec.conformance.pytest_plugin.collection import ScenarioItem
from schedspec.conformance.pytest_plugin.execution import Reporter, ScenarioRunner
from schedspec.conformance.reporting.records import Record
from schedspec.gherkin.running import no_listener
from schedspec.targets import persistent
from schedspec.targets.sessions.threaded_session import ThreadedSession
from schedspec.targets.settings import TargetSettings

# pytest has yet to decide whether these run at all.
_CONDITIONAL = ("skip", "skipif", "xfail")

_WORTH_A_CLUSTER = 20
"""So many exclusive scenarios take longer than a control plane needs to start."""

_BDD_HOOKS = [name for name in vars(bdd_hooks) if name.startswith("pytest_bdd_")]

_Ending = tuple[Record, Exception | None]


def uses_xdist(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput") or bool(config.getoption("numprocesses", None))


def fixtures_around(item: ScenarioItem) -> set[str]:
    return set(item.fixturenames) - {"request"}


def suits_threads(config: pytest.Config, target: TargetSettings) -> bool:
    """Whether `--together` can be the default: the cluster is the run's own, and nothing follows each step live."""
    is_followed = config.getoption("usepdb", False) or config.getoption("allure_report_dir", None)
    return target.target in ("local", "kind") and not (target.driver or uses_xdist(config) or is_followed)


def has_own_hooks(config: pytest.Config) -> bool:
    """Whether any plugin but pytest-bdd itself implements one of its hooks."""
    return any(
        not each.function.__module__.startswith("pytest_bdd.")
        for name in _BDD_HOOKS
        for each in getattr(config.hook, name).get_hookimpls()
    )


def for_second_cluster(
    items: Sequence[ScenarioItem], target: TargetSettings, capabilities: Capabilities
) -> list[ScenarioItem]:
    """The exclusive scenarios, if it pays to start a control plane for them, and the user cannot tell.

    They could where a cluster is kept up, or where a scheduler's configuration may name an extender.
    """
    is_configured = target.scheduler_config or target.koord_scheduler_config
    if target.target != "local" or is_configured or persistent.recorded(target.target):
        return []
    exclusive = [
        item for item in items if item.scenario.exclusive and not item.scenario.unsupported_on(capabilities)
    ]
    return exclusive if len(exclusive) >= _WORTH_A_CLUSTER else []


class Together:
    def __init__(
        self,
        runner: ScenarioRunner,
        items: Sequence[ScenarioItem],
        threads: int,
        apart: Collection[ScenarioItem],
    ) -> None:
        """Those `apart` run one to a cluster: on one that is added, or on the first once the others have begun."""
        self._runners = [runner]
        self._free: SimpleQueue[ScenarioRunner] = SimpleQueue()
        self._pool = ThreadPoolExecutor(threads, "schedspec-scenario")
        self._apart_pool = ThreadPoolExecutor(2, "schedspec-exclusive")
        self._futures: dict[ScenarioItem, Future[_Ending]] = {
            item: self._apart_pool.submit(self._run_apart, item)
            if item in apart
            else self._pool.submit(_run, runner, item)
            for item in items
            if not any(map(item.get_closest_marker, _CONDITIONAL))
        }
        self._pool.submit(self._free.put, runner)

    def add_cluster(self, runner: ScenarioRunner) -> None:
        self._runners.append(runner)
        self._free.put(runner)

    def __contains__(self, item: ScenarioItem) -> bool:
        return item in self._futures

    def collect(self, item: ScenarioItem, reporter: Reporter) -> Exception | None:
        """Waits for the item's record. Then it replays the outcome of each step to `reporter`."""
        item.record, error = self._futures.pop(item).result()
        failure = item.record.result.failure

        def replay(line: int) -> None:
            if error and failure and failure.step and failure.line == line:
                raise error

        if any(step.seconds is not None for step in item.record.steps):
            try:
                with reporter() as listener:
                    for index, line in enumerate(item.scenario.lines):
                        listener(index, partial(replay, line.number))
            except Exception as raised:
                if raised is not error:
                    raise
        return error

    def close(self) -> None:
        """What has not been collected is given up, and its sandboxes are torn down."""
        for runner in self._runners if self._futures else ():
            assert isinstance(runner.session, ThreadedSession)
            runner.session.interrupt()
        self._apart_pool.shutdown(wait=False, cancel_futures=True)
        self._pool.shutdown(cancel_futures=True)
        self._free.put(self._runners[0])  # Or a scenario could wait for it for ever.
        self._apart_pool.shutdown()

    def _run_apart(self, item: ScenarioItem) -> _Ending:
        runner = self._free.get()
        try:
            return _run(runner, item)
        finally:
            self._free.put(runner)


def _run(runner: ScenarioRunner, item: ScenarioItem) -> _Ending:
    record = item.blank_record()
    return record, runner.run(
        item.scenario, record, item.registry, item.path.parent, lambda: nullcontext(no_listener)
    )
