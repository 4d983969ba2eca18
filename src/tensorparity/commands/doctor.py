"""`tensorparity doctor`."""

from __future__ import annotations

import argparse
from pathlib import Path

from tensorparity.engine import descriptions
from tensorparity.engine.options import declare_engine_options, read_targets
from tensorparity.engine.targets import frameworks
from tensorparity.engine.workers import Workers, first_start_notice
from tensorparity.worker.process import Limits


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Fails if no target can run, or if one that was asked for by name cannot."""
    declare_engine_options(parser, "--targets", "--python")
    options = parser.parse_args(arguments)
    every = ",".join(f"{name}-{kind}" for kind in ("cpu", "cuda") for name in frameworks())
    targets = read_targets(options, Path.cwd(), default=every)
    width = max(len(target.name) for target in targets)
    ready = []
    for target in targets:
        if notice := first_start_notice(target):
            print(notice, flush=True)
        workers = Workers(Limits())
        try:
            record = descriptions.of_target(target, workers)
        finally:
            workers.stop()
        facts = ", ".join(f"{name} {value}" for name, value in record["facts"].items())
        drift = "" if record["pinned"] else f" (known differences are for {target.adapter.pinned})"
        state = (
            f"cannot run: {record['unavailable']}"
            if record["unavailable"]
            else f"{record['version']}{drift}: {facts}"
        )
        print(f"{target.name:<{width}}  {state}", flush=True)
        ready.append(not record["unavailable"])
    return 0 if (all if options.targets else any)(ready) else 1
