"""The pytest plug-in. It loads into every pytest run, and does nothing unless that runs the suite."""

from __future__ import annotations

import argparse
import contextlib
import itertools
import os
from collections import Counter
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import pytest

from tensorparity.core.errors import InputError, unknown
from tensorparity.core.folders import suite_root
from tensorparity.core.heap import loading_for_good
from tensorparity.engine.options import read_targets
from tensorparity.suite.settings import INSTALLED_SUITE, OPTIONS, prefixed, read_settings

_ROOT = pytest.StashKey[Path]()
_SUITE_MARK = b"@pytest.mark.catalogue("


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, Any, Any]:
    if INSTALLED_SUITE in args:
        args[:] = [str(suite_root() / "conformance"), *(word for word in args if word != INSTALLED_SUITE)]
        root: Path | None = suite_root()
    else:
        root = _suite_root(early_config, _test_paths(early_config, args))
    outcome = yield
    if root is not None:
        early_config.stash[_ROOT] = root
        _declare_options(parser, args)
    return outcome


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    if _ROOT not in config.stash or "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ:
        return None
    from tensorparity.suite.parallelism import affordable_workers

    try:
        return affordable_workers(read_targets(_own_options(config), config.invocation_params.dir))
    except InputError as error:
        raise pytest.UsageError(error) from None


def pytest_configure(config: pytest.Config) -> None:
    if _ROOT not in config.stash or config.option.help:
        return
    config.addinivalue_line("markers", "catalogue(group): run once for each case and dtype of that group")
    worker_input = getattr(config, "workerinput", None)
    try:
        seed = worker_input and worker_input.get("tensorparity_seed")
        with loading_for_good():
            from tensorparity.engine.workers import Workers

            settings = read_settings(_own_options(config), config.invocation_params.dir, seed)
            workers = Workers(settings.limits)
            config.add_cleanup(workers.stop)
            if not config.option.collectonly and config.getoption("dist", "no") == "no":
                workers.prepare([*settings.targets, settings.oracle])  # they start while the catalogue loads
            from tensorparity.suite.hooks import Reporting, Running
            from tensorparity.suite.resuming import earlier_run

            selection = _selection(config, settings.families)
            earlier = earlier_run(settings, selection) if settings.resume and worker_input is None else None
            done = earlier.passed if earlier else (worker_input or {}).get("tensorparity_done", ())
            config.pluginmanager.register(Running(config.stash[_ROOT], settings, workers, done))
        if worker_input is None and not config.option.collectonly:
            config.pluginmanager.register(Reporting(config, settings, selection, earlier))
    except InputError as error:
        raise pytest.UsageError(error) from None


def _declare_options(parser: pytest.Parser, args: list[str]) -> None:
    """In a run of the suite an option is ours, even where another plug-in has one of that name."""
    taken = {name for action in parser.optparser._actions for name in action.option_strings}
    for name, details in OPTIONS.items():
        spellings = [*([] if name in taken else [name]), prefixed(name)]
        parser.getgroup("tensorparity").addoption(*spellings, dest=_destination(name), **details)
    args[:] = map(prefixed, args)
    # pytest's own message for a mistyped option suggests nothing.
    for word in parser.parse_known_and_unknown_args(args)[1]:
        if word.startswith("--"):
            raise pytest.UsageError(unknown("option", word.partition("=")[0], {*taken, *OPTIONS}))


def _destination(option: str) -> str:
    return prefixed(option)[2:].replace("-", "_")


def _own_options(config: pytest.Config) -> argparse.Namespace:
    own = {name[2:].replace("-", "_"): config.getoption(_destination(name)) for name in OPTIONS}
    return argparse.Namespace(strict=config.getoption("strict", False), keyword=config.option.keyword, **own)


def _test_paths(config: pytest.Config, args: list[str]) -> list[str]:
    """pytest does not know our options yet, and has taken their values for paths."""
    values = [value for option, value in itertools.pairwise(args) if "metavar" in OPTIONS.get(option, {})]
    paths = Counter(config.known_args_namespace.file_or_dir) - Counter(values)
    defaults = config.getini("testpaths") if config.invocation_params.dir == config.rootpath else []
    return list(paths or defaults or ["."])


def _suite_root(config: pytest.Config, arguments: list[str]) -> Path | None:
    """The folder with `conformance/` and `cases/`, if the arguments reach into that suite."""
    for argument in arguments:
        path = (config.invocation_params.dir / argument.partition("::")[0]).resolve()
        for suite in (path / "conformance", path, path.parent):
            with contextlib.suppress(OSError):
                if (suite.parent / "cases").is_dir() and _SUITE_MARK in (
                    suite / "test_operations.py"
                ).read_bytes():
                    return suite.parent
    return None


def _selection(config: pytest.Config, families: Sequence[str]) -> str:
    files = [Path(argument).name for argument in config.args if ".py" in Path(argument).name]
    return " ".join(filter(None, [config.option.keyword, config.option.markexpr, *families, *files]))
