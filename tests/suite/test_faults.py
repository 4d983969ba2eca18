"""Trouble with a worker or the machine is never blamed on a framework, and costs no finished result."""

import fcntl
import os
import signal
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from support import COMMAND, environment, has_ended, rows, tensorparity, until, write

from tensorparity.core.folders import cache_folder
from tensorparity.core.values import Tensor
from tensorparity.engine.targets import parse_target
from tensorparity.results.store import Results
from tensorparity.worker.process import Launch, Limits
from tensorparity.worker.protocol import Program
from tensorparity.worker.supervisor import Call, Worker

ONE = {"x": Tensor(np.ones(3, "float32"), "float32")}
FINE = Call(Program("def case(x):\n    return x + 1\n"), ONE)
WAITING_CASES = """
    import numpy as np
    from tensorparity import scenario

    @scenario("torch.zeros", lambda: np.zeros(1))
    def mine_first(torch):
        return torch.zeros(1)

    @scenario("torch.zeros", lambda: np.zeros(1))
    def mine_waits(torch):
        import os, time

        if flag := os.environ.get("WAIT_AT"):
            open(flag, "w").close()
            time.sleep(300)
        return torch.zeros(1)
"""
RUN = ("run", "-q", "--cases", "cases", "--family", "waiting", "--targets", "torch-cpu")


def call(*lines):
    return Call(Program("import os, time\ndef case(x):\n" + "".join(f"    {line}\n" for line in lines)), ONE)


@pytest.fixture
def start():
    workers = []

    def start(target="torch-cpu", **limits):
        workers.append(Worker(parse_target(target, {}).launch(), Limits(**limits)))
        return workers[-1]

    yield start
    for worker in workers:
        worker.stop()


def test_a_worker_killed_once_in_mid_call_gives_the_answer_after_all(start, tmp_path):
    flag = str(tmp_path / "killed")
    dies_once = call(
        f"if not os.path.exists({flag!r}):", f"    os.mkdir({flag!r}); os.kill(os.getpid(), 9)", "return x"
    )
    assert [seen.status for seen in start().run([FINE, dies_once, FINE])] == ["returned"] * 3
    assert os.path.exists(flag)


def test_a_worker_that_is_always_killed_is_a_fault_and_no_crash(start):
    first, killed = start().run([FINE, call("os.kill(os.getpid(), 9)")])
    assert (first.status, killed.status) == ("returned", "fault")


def test_a_hang_is_a_timeout_and_the_worker_comes_back(start):
    worker = start(call_seconds=1.0)
    assert worker.run([call("time.sleep(300)")])[0].status == "timeout"
    assert worker.run([FINE])[0].status == "returned"


def test_jittor_goes_on_after_a_crash_with_nothing_left_of_it_and_still_times_out(start):
    worker = start("jittor-cpu", call_seconds=2.0)
    crashes = call("torch.mark = 1", "os.kill(os.getpid(), 8)")
    seen = worker.run([crashes, call("return hasattr(torch, 'mark')"), crashes, FINE])
    assert [one.message for one in seen] == ["SIGFPE", "", "SIGFPE", ""]
    assert not seen[1].leaves[""].array
    assert worker.run([call("os._exit(7)")])[0].message == "exit status 7"
    assert worker.run([call("while True: pass")])[0].status == "timeout"


@pytest.mark.parametrize("target", ["paddle-cpu", "torch-cpu"])
def test_a_renewed_worker_keeps_nothing_of_earlier_calls(start, target):
    worker, marked = start(target), call("return hasattr(torch, 'mark')")
    assert worker.run([call("torch.mark = 1", "return x"), marked])[1].leaves[""].array
    worker.renew()
    assert not worker.run([marked])[0].leaves[""].array


def test_a_flood_of_output_changes_nothing(start):
    worker = start()
    (seen,) = worker.run([call("for _ in range(5000): os.write(1, b'x' * 10000)", "return x")])
    assert seen.status == "returned"
    assert len(worker.ready().log) < 10**6


def test_eating_memory_is_a_fault(start):
    (seen,) = start(memory_bytes=600 * 2**20).run([call("held = np.ones(10**8)", "time.sleep(300)")])
    assert seen.status == "fault"
    assert "memory limit" in seen.message


def test_a_cuda_error_that_shows_while_an_input_is_built_costs_one_restart(start):
    spoils = call(
        "def make(*_): raise RuntimeError('CUDA error: an illegal memory access was encountered')",
        "own.make = make",
        "return x",
    )
    assert [seen.status for seen in start().run([spoils, FINE, call("return x")])] == ["returned"] * 3


def test_a_driver_whose_import_starts_python_anew_keeps_its_channel(tmp_path, monkeypatch):
    write(tmp_path / "restarts" / "__init__.py", "")
    source = """
        import os, sys

        if "AGAIN" not in os.environ:
            os.execve(sys.executable, sys.orig_argv, os.environ | {"AGAIN": "1"})
        from tensorparity.adapters.torch.driver import *
    """
    write(tmp_path / "restarts" / "driver.py", source)
    monkeypatch.syspath_prepend(tmp_path)
    name = "restarts.driver"
    worker = Worker(Launch(sys.executable, "cpu", name, name, (name,), {}), Limits())
    try:
        assert worker.run([FINE])[0].status == "returned"
    finally:
        worker.stop()


def test_waiting_for_another_workers_compiler_is_no_timeout(start, tmp_path):
    worker, path = start(call_seconds=0.5), str(tmp_path / "lock")
    worker.ready()
    waits = call("import fcntl", f"fcntl.flock(open({path!r}), fcntl.LOCK_EX)", "return x")
    with ThreadPoolExecutor() as pool:
        with open(path, "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            first, answer = worker.ready().pid, pool.submit(worker.run, [waits])
            time.sleep(2)
        assert answer.result()[0].status == "returned"
    assert worker.ready().pid == first


@pytest.mark.parametrize(("compiler", "status"), [("nvcc", "raises"), ("g++", "fault")])
def test_status_2_is_an_error_in_the_source_only_from_nvcc(start, tmp_path, compiler, status):
    program = write(tmp_path / compiler, "#!/bin/sh\necho '1 error detected in the compilation'\nexit 2\n")
    program.chmod(0o755)
    kernel = new_kernel()[0].program.source.splitlines()[-1].strip()
    (seen,) = start("jittor-cpu").run([call(f"torch.flags.python_path = '\"{program}\"'", kernel)])
    assert seen.status == status


def new_kernel():
    """A Jittor call whose kernel no store holds, and the word that marks it."""
    word = f"v{uuid.uuid4().hex}"
    source = f'const char* volatile word = "{word}"; for (int i = 0; i < 3; i++) @out(i) = 7;'
    return call(f"return torch.code(x.shape, x.dtype, [x], cpu_src={source!r})"), word


def test_a_worker_killed_in_mid_compile_gives_the_answer_after_all(start):
    worker = start("jittor-cpu")
    process = psutil.Process(worker.ready().pid)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(worker.run, [new_kernel()[0]])
        until(lambda: process.children())
        process.kill()
        assert answer.result()[0].leaves[""].array.tolist() == [7, 7, 7]


def test_a_damaged_kernel_is_built_again_and_a_whole_one_is_not(start):
    store = cache_folder("jittor")
    (kernel, word), first = new_kernel(), start("jittor-cpu")
    first.ready()
    before = set(store.glob("*/*/*.so"))
    first.run([kernel])
    second = start("jittor-cpu")
    second.run([kernel])
    assert (first.kernels_compiled > 0, second.kernels_compiled) == (True, 0)
    (file,) = [path for path in set(store.glob("*/*/*.so")) - before if word.encode() in path.read_bytes()]
    first.stop()
    second.stop()
    file.write_bytes(file.read_bytes()[:1000])
    third = start("jittor-cpu")
    assert third.run([kernel])[0].leaves[""].array.tolist() == [7, 7, 7]
    assert third.kernels_compiled == 1


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "cases" / "waiting.py", WAITING_CASES)
    return tmp_path


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_ended_run_keeps_its_results_and_the_last_report_and_leaves_no_process(folder, ending):
    report = folder / "reports" / "latest"
    assert tensorparity(*RUN, cwd=folder).returncode == 0
    complete = (report / "results.jsonl").read_bytes()
    variables = environment(WAIT_AT=folder / "waiting")
    with subprocess.Popen(
        [*COMMAND, *RUN],
        cwd=folder,
        env=variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as run:
        until((folder / "waiting").exists)
        descendants = psutil.Process(run.pid).children(recursive=True)
        assert descendants
        run.send_signal(ending)
        assert run.stderr.read() == (b"tensorparity: ended by SIGTERM\n" if ending == signal.SIGTERM else b"")
    assert run.returncode == {signal.SIGINT: 2, signal.SIGTERM: 143, signal.SIGKILL: -9}[ending]
    until(lambda: all(map(has_ended, descendants)))
    if ending != signal.SIGKILL:
        partial, kept = Results(report), report / "previous" / "results.jsonl"
        assert "This run is incomplete" in (report / "index.html").read_text()
    else:
        partial, kept = Results(next(report.glob("unfinished-*.jsonl"))), report / "results.jsonl"
    assert kept.read_bytes() == complete
    assert not partial.complete
    assert [item["case"] for item in partial.items()] == ["mine_first"]


def test_two_runs_at_once_both_leave_a_whole_report(folder):
    runs = [
        subprocess.Popen([*COMMAND, *RUN], cwd=folder, env=environment(), stdout=subprocess.DEVNULL)
        for _ in "12"
    ]
    assert [run.wait() for run in runs] == [0, 0]
    for report in (folder / "reports" / "latest", folder / "reports" / "latest" / "previous"):
        assert Results(report).complete
        assert len(rows(report / "matrix.csv")) == 2
