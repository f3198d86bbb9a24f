"""The pytest plugin. Every project that has schedspec installed loads it, so it imports next to nothing
and does nothing until it meets a feature file of ours."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from schedspec.conformance.pytest_plugin.folders import is_in_features_folder
from schedspec.conformance.pytest_plugin.folders import (
    pytest_make_collect_report as pytest_make_collect_report,
)
from schedspec.conformance.pytest_plugin.run_settings import RunSettings
from schedspec.conformance.pytest_plugin.stash_keys import EXCHANGE, LEFT_ALONE
from schedspec.errors import InputError
from schedspec.targets.options import declared_options
from schedspec.targets.settings import TargetSettings

if TYPE_CHECKING:
    from schedspec.conformance.pytest_plugin.run import Run

OUR_TAG = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*(?:@[^\s@]+[ \t]*)*@schedspec(?![^\s@])")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("schedspec", "Kubernetes scheduling scenarios")
    for option in (*declared_options(TargetSettings), *declared_options(RunSettings)):
        flag = f"--schedspec-{option.flag}"
        if option.is_switch:
            group.addoption(flag, help=option.help, action="store_true")
            parser.addini(option.key, option.help, "bool")
        elif option.repeats:
            group.addoption(flag, help=option.help, metavar=option.metavar, action="append")
            parser.addini(option.key, option.help, "args")
        else:
            group.addoption(flag, help=option.help, metavar=option.metavar)
            parser.addini(option.key, option.help)
    parser.addini("schedspec_features", "Folders in which every feature file is schedspec's.", "paths")


def pytest_sessionstart(session: pytest.Session) -> None:
    if session.config.option.schedspec_report or session.config.option.schedspec_profile:
        run_of(session.config)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() != ".feature":
        return None
    config = parent.config
    if not (
        parent.session.isinitpath(file_path)
        or is_in_features_folder(file_path, config)
        or OUR_TAG.search(file_path.read_bytes())
    ):
        # To reach a file that the user has named, pytest looks at its neighbours too.
        if any(map(parent.session.isinitpath, file_path.parents)):
            config.stash.setdefault(LEFT_ALONE, set()).add(file_path)
        return None
    if hasattr(config, "workerinput"):
        Path(config.workerinput["schedspec"], "found").touch()
    return run_of(config, parent.CollectError).collector(file_path, parent)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Only xdist's workers collect. They write what they found to a private folder."""
    config = node.config
    if EXCHANGE not in config.stash:
        folder = config.stash[EXCHANGE] = Path(tempfile.mkdtemp(prefix="schedspec-"))
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    node.workerinput["schedspec"] = str(config.stash[EXCHANGE])


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_node_collection_finished(node: Any) -> None:
    folder = node.config.stash[EXCHANGE]
    if any(folder.iterdir()):
        run_of(node.config).serve_workers(folder)


def run_of(config: pytest.Config, refusal: type[Exception] = pytest.UsageError) -> "Run":
    """`refusal` is the error with which the calling hook can report a bad setting."""
    from schedspec.conformance.pytest_plugin.run import Run

    try:
        return Run.of(config)
    except (InputError, OSError) as error:
        raise refusal(str(error)) from None
