"""python benchmarks/library steps|calls|long|large [paddle|jittor] [NAME...]

Each measurement runs in a process of its own, on one thread, under `tensorparity exec`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path


def measured(framework, script, *arguments):
    command = ["-m", "tensorparity", "exec", "--on", framework, Path(__file__).with_name(script), "--"]
    variables = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    variables["log_silent"] = "1"
    run = [sys.executable, *command, framework, *arguments]
    with subprocess.Popen(run, env=os.environ | variables, stdout=subprocess.PIPE, text=True) as process:
        yield from (json.loads(line) for line in process.stdout if line.startswith("{"))
    if process.returncode:
        sys.exit(f"{script} ended with {process.returncode} on {framework}")


def steps(framework, names):
    for model in names or ("resnet18", "gpt2_block"):
        (own,), (ours,) = (measured(framework, "steps.py", model, side) for side in ("native", "library"))
        figures = (f"{own[k]:.3g} and {ours[k]:.3g} {k} ({ours[k] / own[k]:.2f})" for k in ("s", "MB"))
        print(f"{framework} {model}, native and library:", ", ".join(figures), flush=True)


def rows(script):
    def show(framework, names):
        for row in measured(framework, script, *names):
            cells = (
                f"{key} {value:.3g}" if isinstance(value, float) else value for key, value in row.items()
            )
            print(framework, *cells, sep=" | ", flush=True)

    return show


name, *rest = sys.argv[1:]
chosen = [word for word in rest if word in ("paddle", "jittor")]
for framework in chosen or ("paddle", "jittor"):
    (steps if name == "steps" else rows(f"{name}.py"))(framework, [w for w in rest if w not in chosen])
