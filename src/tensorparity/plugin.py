"""The pytest plug-in. It loads into every pytest run, so it imports little until it sees the suite."""

from __future__ import annotations

import argparse
import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from tensorparity.errors import InputError, unknown
from tensorparity.folders import suite_root
from tensorparity.suite.settings import INSTALLED_SUITE, OPTIONS, declare_options, read_settings, read_targets


def pytest_addoption(parser: pytest.Parser) -> None:
    declare_options(parser.getgroup("tensorparity").addoption)
    parser.addoption(INSTALLED_SUITE, action="store_true", help=argparse.SUPPRESS)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, Any, Any]:
    """pytest's own message for a mistyped option suggests nothing."""
    if INSTALLED_SUITE in args:
        args.insert(0, str(suite_root() / "conformance"))
    outcome = yield
    if INSTALLED_SUITE in args or _suite_root(early_config, early_config.known_args_namespace.file_or_dir):
        for word in parser.parse_known_and_unknown_args(args)[1]:
            if word.startswith("--"):
                valid = [name for action in parser.optparser._actions for name in action.option_strings]
                raise pytest.UsageError(unknown("option", word.partition("=")[0], {*valid, *OPTIONS}))
    return outcome


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    if not _suite_root(config, config.args) or "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ:
        return None
    from tensorparity.suite.parallelism import affordable_workers

    try:
        return affordable_workers(read_targets(config.option, config.invocation_params.dir))
    except InputError as error:
        raise pytest.UsageError(error) from None


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "catalogue(group): run once for each case and dtype of that group")
    root = _suite_root(config, config.args)
    if root is None or config.option.help:
        return
    from tensorparity.suite.hooks import Recording, Running

    worker_input = getattr(config, "workerinput", None)
    try:
        seed = worker_input and worker_input.get("tensorparity_seed")
        settings = read_settings(config.option, config.invocation_params.dir, seed)
        config.pluginmanager.register(Running(root, settings))
        if worker_input is None and not config.option.collectonly:
            config.pluginmanager.register(Recording(config, settings, _selection(config)))
    except InputError as error:
        raise pytest.UsageError(error) from None


def _suite_root(config: pytest.Config, arguments: list[str]) -> Path | None:
    """The folder with `conformance/` and `cases/`, if the arguments reach into that suite."""
    for argument in arguments:
        path = (config.invocation_params.dir / argument.partition("::")[0]).resolve()
        for suite in (path / "conformance", path, path.parent):
            if os.path.isfile(suite / "test_operations.py") and os.path.isdir(suite.parent / "cases"):
                return suite.parent
    return None


def _selection(config: pytest.Config) -> str:
    files = [Path(argument).name for argument in config.args if ".py" in Path(argument).name]
    return " ".join(
        filter(None, [config.option.keyword, config.option.markexpr, *config.option.family, *files])
    )
