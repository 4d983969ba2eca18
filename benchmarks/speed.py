"""Measures the ratios of docs/benchmarks.md. Keep the machine quiet."""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from tensorparity.engine.targets import parse_target
from tensorparity.worker.process import Limits
from tensorparity.worker.protocol import Program
from tensorparity.worker.supervisor import Call, Worker

SAMPLE = ("--family=elementwise", "--family=special")
PLAIN_HYPOTHESIS = """
import time, numpy as np, torch
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays

torch.set_num_threads(1)
np.seterr(all="ignore")
count = 0

@settings(max_examples=2000, deadline=None, database=None, derandomize=True)
@given(arrays("float32", array_shapes()))
def exp_agrees(x):
    global count
    count += 1
    np.testing.assert_allclose(torch.exp(torch.from_numpy(x)).numpy(), np.exp(x), rtol=1e-5, atol=1e-37)

started = time.process_time()
exp_agrees()
print(count / (time.process_time() - started))
"""
MANY_CASES = """
import numpy as np
from tensorparity import unary

def shifted(shift):
    return lambda x: np.cos(x) + shift

for i in range(2, COUNT + 2):
    unary(f"torch.cos(x) + {i}", shifted(i), name=f"c{i}", api=f"torch.c{i}", dtypes=("float32",))
"""
KERNELS = """
def case(salt):
    x = torch.array(np.linspace(0.5, 2, 74, dtype="float32").reshape(2, 37))
    with torch.flag_scope(compile_options={salt: 1}):  # in each kernel's name, so Jittor has none cached
        results = [getattr(x, name)().numpy() for name in "exp log sqrt sin cos tanh erf abs".split()]
        results += [getattr(x, name)(1).numpy() for name in ("sum", "max", "prod", "mean")]
    return results
"""


@dataclass
class Run:
    printed: str
    seconds: float
    cpu_seconds: float
    tree_mb: float  # the peak of all its processes together, with a shared page counted once
    main_mb: float
    cpu_ms_by_role: Counter[str]  # as last sampled, so it lacks the end of each process

    def figure(self, noun: str) -> int:
        return int(re.findall(rf"(\d+) {noun}", self.printed)[-1])


def run(*arguments: str, **variables: str) -> Run:
    done = measure("run", "-q", *arguments, **variables)
    if " failed" in done.printed or "INCOMPLETE" in done.printed:
        sys.exit(done.printed)
    return done


def role(process: psutil.Process) -> str:
    command = " ".join(process.cmdline())
    if framework := re.search(r"adapters\.(\w+)\.driver", command):
        return f"{framework[1]} workers"
    return "pytest workers" if "sys.stdin.readline" in command else ""


def measure(*arguments: str, **variables: str) -> Run:
    """A command of ours, with the CPU time and the memory of every process under it."""
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w+") as log:
        command = [sys.executable, "-m", "tensorparity", *arguments]
        started, cpu = time.monotonic(), sum(os.times()[2:4])
        process = psutil.Popen(command, cwd=folder, env=os.environ | variables, stdout=log)
        tree = main = 0
        spent: dict[tuple[int, str], float] = {}
        while process.poll() is None:
            try:
                family = (process, *process.children(recursive=True))
                spent |= {(p.pid, role(p)): sum(p.cpu_times()[:2]) for p in family}
                sizes = [p.memory_full_info().pss for p in family]
                tree, main = max(tree, sum(sizes)), max(main, sizes[0])
            except psutil.Error:
                continue
            time.sleep(0.5)
        log.seek(0)
        if process.returncode > 1:
            sys.exit(log.read())
        seconds, cpu_seconds = time.monotonic() - started, sum(os.times()[2:4]) - cpu
        by_role: Counter[str] = Counter()
        for (_, name), used in spent.items():
            if name:
                by_role[name] += round(1000 * used)
        return Run(log.read(), seconds, cpu_seconds, tree / 2**20, main / 2**20, by_role)


def kernel() -> None:
    seconds, answers = {}, {}
    empty_store = tempfile.TemporaryDirectory()
    os.environ["TENSORPARITY_CACHE"] = empty_store.name
    for fast in "01":
        os.environ["TENSORPARITY_JITTOR_FAST"] = fast
        worker = Worker(parse_target("jittor-cpu", {}).launch(), Limits())
        process = psutil.Process(worker.ready().pid)
        before = sum(process.cpu_times()[:4])
        (seen,) = worker.run([Call(Program(KERNELS), {"salt": f"s{uuid.uuid4().hex[:8]}"})])
        seconds[fast] = (sum(process.cpu_times()[:4]) - before) / len(seen.leaves)
        answers[fast] = [leaf.array.tobytes() for leaf in seen.leaves.values()]
        worker.stop()
    del os.environ["TENSORPARITY_CACHE"], os.environ["TENSORPARITY_JITTOR_FAST"]
    same = "bit-identical" if answers["0"] == answers["1"] else "DIFFERENT"
    print(
        f"CPU s a kernel: stock {seconds['0']:.2f}, ours {seconds['1']:.2f}: "
        f"{seconds['0'] / seconds['1']:.1f}x, {same}"
    )


def parallel() -> None:
    """Cold means that no kernel is stored. Jittor's core is built, once, before either run."""
    cold = {}
    for workers in "12":
        with tempfile.TemporaryDirectory() as cache:
            cold[workers] = run(*SAMPLE, "-n", workers, TENSORPARITY_CACHE=cache)
            again = run(*SAMPLE, "-n", "21"[int(workers) - 1], TENSORPARITY_CACHE=cache)
        print(
            f"cold -n {workers}: {cold[workers].seconds:.0f} s, {cold[workers].figure('kernels')} kernels; "
            f"a second run at the other -n compiles {again.figure('kernels')}"
        )
    print(f"-n 2 is {cold['1'].seconds / cold['2'].seconds:.2f}x as fast")


def comparisons() -> None:
    plain = float(subprocess.check_output([sys.executable, "-c", PLAIN_HYPOTHESIS]))
    gate = run("-n", "2")
    if gate.figure("kernels"):  # that one was not warm
        gate = run("-n", "2")
    ours = gate.figure("comparisons") / gate.cpu_seconds
    print(
        f"warm gate: {gate.seconds:.0f} s, {gate.tree_mb:.0f} MB, {gate.figure('kernels')} kernels compiled"
    )
    print(f"comparisons a CPU second: plain Hypothesis {plain:.0f}, the gate {ours:.0f}: {ours / plain:.1f}x")
    print(f"{gate.cpu_seconds:.0f} CPU s for {gate.figure('comparisons')} comparisons:")
    for name, milliseconds in gate.cpu_ms_by_role.most_common():
        print(f"  {name}: {milliseconds / 1000:.0f}")
    print(f"  the rest: {gate.cpu_seconds - gate.cpu_ms_by_role.total() / 1000:.0f}")


def scale() -> None:
    runs = []
    for count in (300, 3000):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "many.py").write_text(MANY_CASES.replace("COUNT", str(count)))
            runs.append(run("--cases", folder, "--family=many", "--targets=torch-cpu"))
        print(
            f"{count} cases: {runs[-1].seconds:.0f} s; "
            f"pytest {runs[-1].main_mb:.0f} MB, all {runs[-1].tree_mb:.0f} MB"
        )
    print(f"time {runs[1].seconds / runs[0].seconds:.1f}x, memory {runs[1].tree_mb / runs[0].tree_mb:.2f}x")


def one_operation() -> None:
    print(f"-k softplus: {[run('-k', 'softplus') for _ in '12'][-1].seconds:.1f} s")


def main(arguments: Sequence[str]) -> None:
    measures = {f.__name__: f for f in (kernel, parallel, comparisons, scale, one_operation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=measures)
    for name in parser.parse_args(arguments).names:
        measures[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
