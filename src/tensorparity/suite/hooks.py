"""The pytest hooks of a conformance run. The plug-in registers them only when the suite is being run."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any

import pytest

from tensorparity.case.model import Case
from tensorparity.suite.catalogue import Catalogue
from tensorparity.suite.harness import Harness
from tensorparity.suite.recorder import Recorder, to_message
from tensorparity.suite.settings import Settings
from tensorparity.suite.workers import first_start_notice

_MESSAGE = pytest.StashKey[str]()
_ITEM_ID = "::test_case["


def _group(case: Case) -> str:
    return "round_trip" if case.guest else case.kind


class Running:
    """In every process that collects or runs items."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.catalogue = Catalogue(root, settings.case_folders, settings.known_folders)
        self.items = self.catalogue.items(settings)
        self.harness = Harness(self.catalogue, settings)

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if marker := metafunc.definition.get_closest_marker("catalogue"):
            items = [item for item in self.items if _group(item[0]) in marker.args]
            metafunc.parametrize(
                ("case", "dtype"), items, ids=[f"{case.id}-{dtype}" for case, dtype in items]
            )

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """A group with no case in this shard is not a skipped test."""
        items[:] = [item for item in items if f"{_ITEM_ID}NOTSET" not in item.nodeid]

    @pytest.fixture
    def parity(self, request: pytest.FixtureRequest) -> Callable[[Case, str], None]:
        def check(case: Case, dtype: str) -> None:
            checked = self.harness.check(case, dtype)
            request.node.stash[_MESSAGE] = to_message(checked)
            if checked.failure:
                pytest.fail(checked.failure, pytrace=False)
            if checked.skipped:
                pytest.skip(checked.skipped)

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

    def pytest_unconfigure(self) -> None:
        self.harness.close()


class Recording:
    """In the one process that writes files."""

    def __init__(self, config: pytest.Config, settings: Settings, selection: str) -> None:
        self.config, self.settings = config, settings
        self.recorder = Recorder(settings, selection)
        self.lines: list[str] = []
        self.problems: list[str] = []

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["tensorparity_seed"] = self.settings.seed

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self) -> None:
        if terminal := self.config.pluginmanager.get_plugin("terminalreporter"):
            for notice in filter(None, map(first_start_notice, self.settings.targets)):
                terminal.write_line(notice, yellow=True)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.pytest_xdist_node_collection_finished([item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self.recorder.expected_items = sum(_ITEM_ID in name for name in ids)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if message := vars(report).pop("tensorparity", None):  # pytest keeps every report until the end
            self.recorder.take(message)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        self.lines, self.problems = self.recorder.finish(exitstatus == pytest.ExitCode.INTERRUPTED)
        if self.problems and exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_unconfigure(self) -> None:
        """After pytest's own last line, so that a long list of failures cannot push it out of sight."""
        if terminal := self.config.pluginmanager.get_plugin("terminalreporter"):
            for problem in self.problems:
                terminal.write_line(f"FAILED: {problem}", red=True, bold=True)
            for line in self.lines:
                terminal.write_line(line)
