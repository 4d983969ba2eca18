"""Installed beside another project, we are invisible to its pytest. Its plug-ins do not stop our suite."""

import subprocess
import sys

import pytest
from support import ROOT, environment, tensorparity, write

from tensorparity.results.store import Results
from tensorparity.suite.settings import OPTIONS

PROFILING = """
    def pytest_addoption(parser):
        parser.addoption("--profile", action="store_true")

    def pytest_configure(config):
        assert config.getvalue("profile") is False
"""


def run_pytest(*arguments, cwd, **variables):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment(**variables), capture_output=True, text=True)


def test_a_project_may_have_every_option_and_file_name_of_ours(tmp_path):
    declared = "".join(f"    parser.addoption({name!r})\n" for name in OPTIONS)
    write(tmp_path / "conftest.py", f"def pytest_addoption(parser):\n{declared}")
    write(tmp_path / "cases" / "data.py", "raise SystemExit('this is no case of theirs')")
    test = "def test_it(request):\n    assert request.config.getoption('profile') == 'own'\n"
    for folder in ("tests", "conformance"):
        write(tmp_path / folder / "test_operations.py", test)
        assert "1 passed" in run_pytest(folder, "--profile", "own", cwd=tmp_path).stdout
    assert not (tmp_path / "reports").exists()


def test_its_help_and_markers_hold_nothing_of_ours(tmp_path):
    assert "--targets" not in run_pytest("--help", cwd=tmp_path).stdout
    assert "catalogue" not in run_pytest("--markers", cwd=tmp_path).stdout
    assert "--targets" in run_pytest("conformance", "--help", cwd=ROOT).stdout


@pytest.mark.parametrize("workers", ["0", "2"])
def test_our_options_win_in_our_suite_wherever_they_stand(tmp_path, workers):
    write(tmp_path / "profiling.py", PROFILING)
    options = ("--targets", "torch-cpu", "--profile", "deep", "-k", "[neg-int64]", "-n", workers)
    variables = dict(PYTHONPATH=tmp_path, PYTEST_PLUGINS="profiling")
    done = run_pytest(*options, "conformance", f"--report-dir={tmp_path / 'out'}", cwd=ROOT, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    assert Results(tmp_path / "out").run["profile"] == "deep"


def test_the_command_runs_beside_such_a_plug_in(tmp_path):
    write(tmp_path / "profiling.py", PROFILING)
    options = ("-p", "profiling", "--targets=torch-cpu", "--profile=quick", "-k", "[neg-float32]")
    done = tensorparity("run", *options, cwd=tmp_path, PYTHONPATH=tmp_path)
    assert done.returncode == 0, done.stdout
