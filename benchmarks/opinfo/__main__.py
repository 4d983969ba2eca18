"""Scores the library and the entries on PyTorch's own samples, read from the installed PyTorch."""

import argparse
import collections
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from as_written import audited

from tensorparity.core.folders import suite_root
from tensorparity.engine.catalogue import Catalogue

HERE = Path(__file__).parent

parser = argparse.ArgumentParser("python benchmarks/opinfo", description=__doc__)
parser.add_argument("framework", choices=["paddle", "jittor"])
parser.add_argument("names", nargs="*", help="only these operators")
parser.add_argument("--samples", type=int, default=6, help="of each operator")
parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
parser.add_argument("--dtype", default="float32")
parser.add_argument("--edges", action="store_true", help="also empty, rank-0 and non-finite input")
parser.add_argument("--library-only", action="store_true", help="leave out the calls as written")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as folder:
    calls, settings = Path(folder, "samples"), os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, HERE / "record.py", calls, json.dumps(vars(options))], check=True)
    replay = ["-m", "tensorparity", "exec", "--on", options.framework, HERE / "replay.py", "--", calls]
    run = subprocess.run(
        [sys.executable, *replay], env=settings, stdout=subprocess.PIPE, text=True, check=True
    )
    ends = [json.loads(line) for line in run.stdout.splitlines() if line.startswith('["')]
    natives = [] if options.library_only else audited([name for name, *_ in ends], calls, options.framework)

catalogued = {case.api for case in Catalogue(suite_root()).cases.values()}
counts, examples = collections.Counter(), collections.defaultdict(list)
for (name, outcome, detail), native in zip(ends, natives or [None] * len(ends), strict=True):
    is_catalogued = f"torch.{name}" in catalogued
    counts.update([outcome, *["catalogued"] * is_catalogued])
    counts["catalogued and right"] += is_catalogued and outcome == "right"
    if outcome != "right" and (is_catalogued or outcome != "refused by name"):
        examples[outcome, name].append(detail)
    as_written = native["as_written"] if native else "not_run"
    counts.update([as_written] * (as_written in ("same", "differs")))
    if as_written == "same" and outcome != "right":
        counts["broken"] += 1
        examples["right only as written", name].append(detail)
    if as_written == "differs":
        unexplained = [f"{seen['call']}: {seen['detail']}" for seen in native["seen"] if not seen["known"]]
        counts["explained"] += not unexplained
        examples["unexplained", name] += unexplained[:1]

for key, details in sorted(examples.items()):
    if details:
        print(*key, len(details), details[0], sep=" | ")


def show(label, key, total):
    print(f"  {label}: {counts[key]} of {total} ({counts[key] / max(total, 1):.1%})")


print(f"{options.framework}, seed {options.seed}")
for outcome in "right", "refused by name", "WRONG", "raises", "crashes":
    show(f"through the library, {outcome}", outcome, len(ends))
show("through the library, right in a catalogued API", "catalogued and right", counts["catalogued"])
if natives:
    show("right as written", "same", len(ends))
    show("right as written, and not through the library", "broken", counts["same"])
    show("silently different as written, and wholly explained", "explained", counts["differs"])
