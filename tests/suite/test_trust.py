"""The gate sees planted bugs, and sees none where there are none."""

import dataclasses
import subprocess
import sys

from support import ROOT, environment, settings

from tensorparity.suite.harness import Harness


def test_the_quick_planted_bugs_are_all_caught():
    command = [sys.executable, ROOT / "benchmarks" / "planted_bugs.py", "--quick", "--no-control"]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("caught  ") >= 10


def test_pytorch_agrees_with_a_second_pytorch(catalogue):
    chosen = settings("--targets=torch-cpu", "--family=reductions", "--family=convolution")
    twin = dataclasses.replace(chosen.targets[0], name="twin")
    harness = Harness(catalogue, dataclasses.replace(chosen, targets=(*chosen.targets, twin)))
    try:
        checks = [harness.check(case, dtype) for case, dtype in chosen.items(catalogue) if dtype == "float32"]
    finally:
        harness.close()
    pairs = [pair for checked in checks for pair in checked.item["pairs"]]
    assert not any(checked.failure for checked in checks)
    assert sum(agree for *_, agree, _ in pairs) == sum(both for *_, both in pairs) > 1000
