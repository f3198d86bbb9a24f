"""The part of the plugin that collects and executes: in the only process, or in each of xdist's workers."""

import random
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import msgspec
import pytest

from schedspec.conformance.profiles import profiles_named
from schedspec.conformance.pytest_plugin import compat
from schedspec.conformance.pytest_plugin.collection import FeatureFile, ScenarioItem
from schedspec.conformance.pytest_plugin.configuration import register_private_settings, settings_from
from schedspec.conformance.pytest_plugin.coordinator import PLAN_FILE, TARGET_FILE, TROUBLE, Coordinator, Plan
from schedspec.conformance.pytest_plugin.execution import ScenarioRunner
from schedspec.conformance.pytest_plugin.outcomes import restate
from schedspec.conformance.pytest_plugin.recording.live_allure import (
    describe_to_allure,
    public_allure_results,
    run_as_allure_step,
)
from schedspec.conformance.pytest_plugin.run_settings import USUAL_TOGETHER, RunSettings
from schedspec.conformance.pytest_plugin.stash_keys import LEFT_ALONE
from schedspec.conformance.pytest_plugin.together import (
    Together,
    fixtures_around,
    for_second_cluster,
    has_own_hooks,
    suits_threads,
    uses_xdist,
)
from schedspec.errors import InputError, SchedspecError, TargetError
from schedspec.gherkin.own_steps import import_steps
from schedspec.gherkin.running import Listener
from schedspec.gherkin.scenarios import Scenario
from schedspec.known_issues import possible_issues_of, read_known_issues
from schedspec.steps import Registry, bundled_registry
from schedspec.targets.interface import Target
from schedspec.targets.opening import attach_target, open_target
from schedspec.targets.options import declared_options
from schedspec.targets.sessions.session import Session
from schedspec.targets.sessions.threaded_session import ThreadedSession
from schedspec.targets.settings import TargetSettings

NAME = "schedspec-run"


class Run:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        compat.guard_terminal(config)
        self.settings = settings_from(config, RunSettings)
        self.threads = self.settings.threads or 1
        self.profiles = profiles_named(self.settings.profile)
        self.own_issues = read_known_issues(self.settings.known_issues)
        from_ini = config.inipath and self.settings.steps == tuple(config.getini("schedspec_steps"))
        self.own_steps = import_steps(
            self.settings.steps, config.rootpath if from_ini else config.invocation_params.dir
        )
        self.ids: dict[str, Scenario] = {}
        self._items: list[ScenarioItem] = []
        self._has_refused = False
        self._registries: dict[tuple[ModuleType, ...], Registry] = {}
        self._opened = ExitStack()
        self.coordinator: Coordinator | None = None
        """There is one, in the process that the user started."""
        if self.threads > 1 and uses_xdist(config):
            raise InputError("give either --together or -n, not both")
        target = settings_from(config, TargetSettings)
        self._may_overlap = suits_threads(config, target)
        register_private_settings(config, target, self.settings)
        if not hasattr(config, "workerinput"):
            typed = (each.name for each in declared_options(TargetSettings) if config.getoption(each.key))
            target.refuse_unused(typed)
            if target.target == "reference":
                self.threads = 1  # It never waits, so there is nothing to overlap.
            self.coordinator = Coordinator(config, target, self.settings, self.own_issues)
            config.pluginmanager.register(self.coordinator)

    @classmethod
    def of(cls, config: pytest.Config) -> Self:
        if not config.pluginmanager.has_plugin(NAME):
            config.pluginmanager.register(cls(config), NAME)
        run = config.pluginmanager.get_plugin(NAME)
        assert isinstance(run, cls)
        return run

    def collector(self, path: Path, parent: pytest.Collector) -> FeatureFile:
        return FeatureFile.from_parent(parent, path=path, run=self)

    def registry_with(self, conftests: tuple[ModuleType, ...]) -> Registry:
        if conftests not in self._registries:
            self._registries[conftests] = bundled_registry().extended([*self.own_steps, *conftests])
        return self._registries[conftests]

    def serve_workers(self, exchange: Path) -> None:
        assert self.coordinator
        self.coordinator.serve_workers(exchange)

    def execute(self, item: ScenarioItem, request: pytest.FixtureRequest) -> Exception | None:
        reporter = partial(self._reporter, item.scenario, request)
        if self._together and item in self._together:
            error = self._together.collect(item, reporter)
        else:
            error = self._runner.run(item.scenario, item.record, item.registry, item.path.parent, reporter)
        describe_to_allure(self.config, item.record)
        return error

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector) -> None:
        self._has_refused |= isinstance(node, FeatureFile)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self.profiles:
            wanted = {item: self._is_in_profiles(item) for item in items}
            self.config.hook.pytest_deselected(items=[item for item in items if not wanted[item]])
            items[:] = filter(wanted.__getitem__, items)
        self._may_overlap = (
            self._may_overlap and not has_own_hooks(self.config) and all(map(self._is_plain, items))
        )
        if self._may_overlap and self.settings.threads is None:
            self.threads = USUAL_TOGETHER
        if self.settings.shuffle:
            ours = [item for item in items if isinstance(item, ScenarioItem)]
            random.Random(self.settings.shuffle).shuffle(ours)
            items[:] = [ours.pop() if isinstance(item, ScenarioItem) else item for item in items]
        elif not self.coordinator or self.threads > 1:
            # Among the others, each exclusive scenario would leave all workers waiting for the slowest.
            items.sort(key=lambda item: isinstance(item, ScenarioItem) and item.scenario.exclusive)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._items = [item for item in session.items if isinstance(item, ScenarioItem)]
        surrounding = {name for item in self._items for name in fixtures_around(item)}
        if surrounding and self.threads > 1:
            names = ", ".join(sorted(surrounding))
            raise pytest.UsageError(
                f"fixtures cannot surround scenarios that run --together; use -n for: {names}"
            )
        records = {item.nodeid: item.record for item in self._items}
        needs = sorted({need for item in self._items for need in item.scenario.needs})
        plan = Plan(records, self._has_refused, len(self.config.stash.get(LEFT_ALONE, ())), needs)
        if self.coordinator:
            self.coordinator.plan = plan
        else:
            # Every worker collects the same, and the coordinator must not read half a file.
            draft = self._exchange / self._worker.workerinput["workerid"]
            draft.write_bytes(msgspec.json.encode(plan))
            draft.replace(self._exchange / PLAN_FILE)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if not isinstance(item, ScenarioItem):
            return (yield)
        with public_allure_results(self.config, lambda: item.record):
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, ScenarioItem):
            restate(report, call, item, self.settings)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        try:
            self._opened.close()
        except SchedspecError as error:
            if self.coordinator:
                self.coordinator.troubles.append(str(error))
            else:
                self._worker.workeroutput[TROUBLE] = str(error)

    @contextmanager
    def _reporter(self, scenario: Scenario, request: pytest.FixtureRequest) -> Iterator[Listener]:
        def listener(index: int, run_step: Callable[[], None]) -> None:
            __tracebackhide__ = True
            in_pytest_bdd(index, partial(run_as_allure_step, self.config, scenario.lines[index], run_step))

        with compat.pytest_bdd_listener(request, scenario) as in_pytest_bdd:
            yield listener

    @cached_property
    def _runner(self) -> ScenarioRunner:
        if self.coordinator:
            target = self.coordinator.target
        else:
            shared = msgspec.json.decode((self._exchange / TARGET_FILE).read_bytes())
            target = self._opened.enter_context(attach_target(shared))
        assert target
        return self._runner_on(target, self._opened)

    def _runner_on(self, target: Target, opened: ExitStack) -> ScenarioRunner:
        session = opened.enter_context(ThreadedSession(target) if self.threads > 1 else Session(target))
        return ScenarioRunner(target, session, possible_issues_of(target.capabilities, self.own_issues))

    @cached_property
    def _together(self) -> Together | None:
        if self.threads == 1:
            return None
        assert self.coordinator
        runner, settings = self._runner, self.coordinator.target_settings
        may_split = self._may_overlap and not self.settings.shuffle
        apart = for_second_cluster(self._items, settings, runner.target.capabilities) if may_split else []
        # The threads must end before either cluster does.
        second = self._opened.enter_context(ExitStack())
        together = self._opened.enter_context(
            closing(Together(runner, self._items, self.threads, set(apart)))
        )
        if apart:
            with suppress(TargetError):  # The first cluster then runs them too.
                target = second.enter_context(
                    open_target(settings, fresh=True, needs=self.coordinator.plan.needs)
                )
                together.add_cluster(self._runner_on(target, second))
        return together

    @property
    def _worker(self) -> Any:
        """The config, with what xdist adds to it in a worker."""
        return self.config

    @property
    def _exchange(self) -> Path:
        return Path(self._worker.workerinput["schedspec"])

    def _is_plain(self, item: pytest.Item) -> bool:
        """Whether none of the user's code runs in or around it. That code may not be safe on threads."""
        if not isinstance(item, ScenarioItem):
            return False
        has_own_step = any(
            not item.registry.resolve(line.step).definition.module.startswith("schedspec.")
            for line in item.scenario.lines
        )
        return not has_own_step and not fixtures_around(item)

    def _is_in_profiles(self, item: pytest.Item) -> bool:
        scenario_id = item.scenario.id if isinstance(item, ScenarioItem) else None
        return any(profile.feature_of(scenario_id) for profile in self.profiles.values())
