"""A full disk, a read-only home, a closed pipe or a kill: one line, no status 1, and nothing lost."""

import json
import os
import resource
import signal
import subprocess

import psutil
import pytest
from support import COMMAND, environment, has_ended, tensorparity, until, write

from tensorparity.results.store import Results

RUN = ("run", "--targets=torch-cpu", "--family=comparison", "--profile=quick")
AUDIT = ("audit", "--targets=paddle-cpu", "--json=out.json")
SCRIPT = """
    import os, subprocess, sys, time, torch

    torch.ones(2) + 1
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"], start_new_session=True)
    open("started", "w").close()
    time.sleep(300)
"""


def run(arguments, cwd, stdout=subprocess.DEVNULL, limit=None, **variables):
    """The status, and the lines of stderr. `limit` on a file's size stands for a full disk."""
    done = subprocess.run(
        [*COMMAND, *arguments],
        cwd=cwd,
        env=environment(**variables),
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=limit and (lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))),
    )
    return done.returncode, done.stderr.strip().splitlines()


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


CLOSED = (141, ["tensorparity: the reader of the output has closed it"])


@pytest.mark.parametrize("arguments", [("explain", "max"), ("--help",), ("doctor", "--targets=torch-cpu")])
def test_output_that_cannot_be_written(tmp_path, closed_pipe, arguments):
    assert run(arguments, tmp_path, closed_pipe) == CLOSED
    with open("/dev/full", "w") as full:
        assert run(arguments, tmp_path, full) == (2, ["tensorparity: cannot write: No space left on device"])


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_run_whose_reader_has_gone_saves_what_finished(tmp_path, closed_pipe, workers):
    assert run((*RUN, "-n", workers), tmp_path, closed_pipe) == CLOSED
    results = Results(tmp_path / "reports" / "latest")
    assert not results.complete
    assert list(results.items())


def test_an_audit_whose_reader_has_gone_still_writes_its_file_and_may_write_it_again(tmp_path, closed_pipe):
    for _ in range(2):
        assert run((*AUDIT, "-c", "import torch; torch.ones(2)"), tmp_path, closed_pipe) == CLOSED
        assert json.loads((tmp_path / "out.json").read_text())["script"]["calls"] == 1


def test_an_ascii_terminal(tmp_path):
    assert run(("explain", "max"), tmp_path, LC_ALL="C", PYTHONCOERCECLOCALE=0, PYTHONUTF8=0) == (0, [])


@pytest.mark.parametrize("arguments", [RUN, ("doctor", "--targets=torch-cpu"), (*AUDIT, "-c", "pass")])
def test_a_home_that_cannot_be_written(tmp_path, arguments):
    variables = dict(HOME="/proc", XDG_CACHE_HOME="", TENSORPARITY_CACHE="")  # not even root can write there
    status, (line,) = run(arguments, tmp_path, **variables)
    assert status in (2, 4)
    assert "cannot write to /proc/.cache/tensorparity" in line
    assert "set TENSORPARITY_CACHE" in line


def test_a_full_cache_is_refused_before_any_work(tmp_path):
    status, (line,) = run(RUN, tmp_path, limit=1000)
    assert status == 4
    assert "File too large" in line


def test_a_disk_that_fills_in_mid_run_keeps_what_finished_and_the_last_report(tmp_path):
    assert tensorparity(*RUN, "-k", "[eq-float32]", cwd=tmp_path).returncode == 0
    report = tmp_path / "reports" / "latest"
    before = (report / "results.jsonl").read_bytes()
    fills = """
        import resource

        def pytest_runtest_logfinish():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    """
    write(tmp_path / "fills.py", fills)
    status, (line,) = run((*RUN, "-p", "fills"), tmp_path, PYTHONPATH=tmp_path)
    (journal,) = report.glob("unfinished-*.jsonl")
    assert status == 2
    assert line.endswith(f"File too large; the finished results are in {journal}")
    assert len(list(Results(journal).items())) == 1
    assert (report / "results.jsonl").read_bytes() == before


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_an_ended_audit_leaves_no_script_and_no_recording(tmp_path, ending):
    write(tmp_path / "script.py", SCRIPT)
    variables = environment(TENSORPARITY_CACHE=tmp_path / "cache")
    with subprocess.Popen(
        [*COMMAND, *AUDIT, "script.py"], cwd=tmp_path, env=variables, stderr=subprocess.PIPE
    ) as audit:
        until((tmp_path / "started").exists)
        until(lambda: list((tmp_path / "cache" / "scratch").glob("*/*")))
        descendants = psutil.Process(audit.pid).children(recursive=True)
        audit.send_signal(ending)
        assert audit.stderr.read() == (
            b"tensorparity: ended by SIGTERM\n" if ending == signal.SIGTERM else b""
        )
    assert audit.returncode == (143 if ending == signal.SIGTERM else -9)
    until(lambda: all(map(has_ended, descendants)))
    assert not list((tmp_path / "cache" / "scratch").iterdir())


def test_an_audit_ended_in_mid_replay_keeps_what_it_has_judged(tmp_path):
    slow = """
        import os, time
        from tensorparity.audit.replayer import Replayer

        replay = Replayer._replay_example

        def until_ended(self, api, *rest):
            if api == "torch.zeros":
                os.kill(os.getpid(), 15)
                time.sleep(300)
            return replay(self, api, *rest)

        Replayer._replay_example = until_ended
        import tensorparity.__main__
    """
    code = "import torch; torch.ones(2); torch.zeros(2)"
    command = [COMMAND[0], write(tmp_path / "slow.py", slow), *AUDIT, "-c", code]
    assert subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True).returncode == 143
    calls = json.loads((tmp_path / "out.json").read_text())["calls"]
    assert [call["targets"]["paddle-cpu"]["as_written"] for call in calls] == ["same", "not_run"]
