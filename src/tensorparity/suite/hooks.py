"""The pytest hooks of a conformance run. The plug-in registers them only when the suite is being run."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Generator, Iterable, Sequence
from pathlib import Path
from typing import Any, cast

import pytest

from tensorparity.case.model import Case
from tensorparity.core import ending
from tensorparity.core.errors import InputError
from tensorparity.core.folders import require_room_in_cache
from tensorparity.core.text import printable
from tensorparity.engine.catalogue import Catalogue
from tensorparity.engine.workers import Workers, first_start_notice
from tensorparity.suite.guarded_output import GuardedOutput
from tensorparity.suite.harness import Harness, item_keyword
from tensorparity.suite.journal import Journal, to_message
from tensorparity.suite.resuming import EarlierRun
from tensorparity.suite.settings import Settings

_MESSAGE = pytest.StashKey[str]()
_ITEM_ID = "::test_case["


def _group(case: Case) -> str:
    return "round_trip" if case.guest else case.kind


class Running:
    """In every process that collects or runs items."""

    def __init__(
        self, root: Path, settings: Settings, workers: Workers, done: Iterable[Sequence[str]]
    ) -> None:
        self.catalogue = Catalogue(root, settings.case_folders, settings.known_folders)
        kept = set(map(tuple, done))
        self.items = [(c, dtype) for c, dtype in settings.items(self.catalogue) if (c.id, dtype) not in kept]
        self.harness = Harness(self.catalogue, settings, workers)

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if marker := metafunc.definition.get_closest_marker("catalogue"):
            items = [item for item in self.items if _group(item[0]) in marker.args]
            metafunc.parametrize(
                ("case", "dtype"), items, ids=[f"{case.id}-{dtype}" for case, dtype in items]
            )

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        # A group with no case in this shard is not a skipped test.
        items[:] = [item for item in items if f"{_ITEM_ID}NOTSET" not in item.nodeid]
        for item in items:  # pytest escapes what is not ASCII in an id, and -k would not find it
            if _ITEM_ID in item.nodeid and isinstance(item, pytest.Function):
                case, dtype = (item.callspec.params[name] for name in ("case", "dtype"))
                item.extra_keyword_matches.add(item_keyword(cast(Case, case), str(dtype)))

    @pytest.fixture
    def parity(self, request: pytest.FixtureRequest) -> Callable[[Case, str], None]:
        def check(case: Case, dtype: str) -> None:
            checked = self.harness.check(case, dtype)
            request.node.stash[_MESSAGE] = to_message(checked)
            if checked.failure:
                pytest.fail(printable(checked.failure), pytrace=False)
            if checked.skipped:
                pytest.skip(printable(checked.skipped))

        return check

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        if _MESSAGE in item.stash:
            report.tensorparity = item.stash[
                _MESSAGE
            ]  # xdist carries a report's attributes to the controller
            del item.stash[_MESSAGE]
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self.harness.close()


class Reporting:
    """In the one process that writes files."""

    def __init__(
        self, config: pytest.Config, settings: Settings, selection: str, earlier: EarlierRun | None
    ) -> None:
        self.config, self.settings = config, settings
        self.done = sorted(earlier.passed) if earlier else []
        require_room_in_cache()
        self.journal = Journal(settings, selection, earlier)
        self.lines: list[str] = []
        self.problems: list[str] = []
        self.trouble: tuple[str, int] | None = None  # of the machine: one line, and the exit status
        exit_stack = contextlib.ExitStack()
        exit_stack.enter_context(ending.signals_unwind())
        config.add_cleanup(exit_stack.close)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["tensorparity_seed"] = self.settings.seed
        node.workerinput["tensorparity_done"] = self.done

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self) -> Generator[None, Any, Any]:
        terminal = self.config.pluginmanager.get_plugin("terminalreporter")
        if terminal:
            terminal._tw._file = GuardedOutput(terminal._tw._file, self._note_trouble)
        outcome = yield
        for target in self.settings.targets:
            lacking = target.lacks()
            notice = f"{target.name} will not run: {lacking}" if lacking else first_start_notice(target)
            if terminal and notice:
                terminal.write_line(printable(notice), yellow=True)
        return outcome

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.pytest_xdist_node_collection_finished([item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self.journal.expected_items = sum(_ITEM_ID in name for name in ids)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if message := vars(report).pop("tensorparity", None):  # pytest keeps every report until the end
            try:
                if self.journal.take(message)["errors"]:
                    require_room_in_cache()
            except (OSError, InputError) as error:
                self._note_trouble(error)
            if self.trouble:
                pytest.exit("the run cannot go on", pytest.ExitCode.INTERRUPTED)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if isinstance(excinfo.value, ending.Ended):
            self._note_trouble(excinfo.value)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        try:
            self.lines, self.problems = self.journal.finish(exitstatus == pytest.ExitCode.INTERRUPTED)
        except (OSError, InputError, KeyboardInterrupt) as error:
            self._note_trouble(error)
            line, status = self.trouble or ("", 0)
            self.trouble = f"{line}; the finished results are in {self.journal.path}", status
        if self.done and exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = exitstatus = pytest.ExitCode.OK
        if self.trouble:
            session.exitstatus = self.trouble[1]
        elif self.problems and exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_unconfigure(self) -> None:
        """After pytest's own last line, so that a long list of failures cannot push it out of sight."""
        if terminal := self.config.pluginmanager.get_plugin("terminalreporter"):
            for problem in self.problems:
                terminal.write_line(printable(f"FAILED: {problem}"), red=True, bold=True)
            for line in self.lines:
                terminal.write_line(printable(line))
            terminal.flush()
        if self.trouble:
            ending.say(printable(self.trouble[0]))

    def _note_trouble(self, error: OSError | InputError | KeyboardInterrupt) -> None:
        self.trouble = self.trouble or ending.describe(error)
