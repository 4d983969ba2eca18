"""Scores the library on PyTorch's own samples of its operators, read from the installed PyTorch."""

import argparse
import collections
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent

parser = argparse.ArgumentParser("python benchmarks/opinfo", description=__doc__)
parser.add_argument("framework", choices=["paddle", "jittor"])
parser.add_argument("names", nargs="*", help="only these operators")
parser.add_argument("--samples", type=int, default=6, help="of each operator")
parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
parser.add_argument("--dtype", default="float32")
parser.add_argument("--edges", action="store_true", help="also empty, rank-0 and non-finite input")
options = parser.parse_args()

outcomes, shown = collections.Counter(), set()
with tempfile.TemporaryDirectory() as folder:
    calls, settings = Path(folder, "calls"), os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, HERE / "record.py", calls, json.dumps(vars(options))], check=True)
    replay = ["-m", "tensorparity", "exec", "--on", options.framework, HERE / "replay.py", "--", calls]
    with subprocess.Popen([sys.executable, *replay], env=settings, stdout=subprocess.PIPE, text=True) as run:
        for name, outcome, detail in (json.loads(line) for line in run.stdout if line.startswith('["')):
            outcomes[outcome] += 1
            if outcome != "right" and (name, outcome) not in shown:
                shown.add((name, outcome))
                print(outcome, name, detail, sep=" | ", flush=True)
total = outcomes.total()
print(f"{options.framework}, seed {options.seed}: {total} calls")
for outcome, count in outcomes.most_common():
    print(f"  {outcome}: {count} ({count / total:.1%})")
sys.exit(run.returncode)
