"""An audit from end to end: record, replay, and gather what its readers need."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tensorparity.audit import quotas, reaper
from tensorparity.audit.replayer import CallRecord, Replayer
from tensorparity.core import ending
from tensorparity.core.errors import InputError
from tensorparity.core.folders import cache_folder
from tensorparity.engine import descriptions
from tensorparity.engine.engine import Engine
from tensorparity.engine.targets import Target
from tensorparity.engine.workers import first_start_notice
from tensorparity.worker.supervisor import Unavailable

AUDIT_FORMAT = 1
_PROGRESS_SECONDS = 10


def audit(
    script: dict[str, Any], engine: Engine, targets: Sequence[Target]
) -> tuple[dict[str, Any], KeyboardInterrupt | None]:
    """The document that `--json` writes, and what cut the replay short, if anything did.

    `script` holds what `recording.script.serve` reads.
    """
    workers, oracle = engine.workers, engine.pytorch
    with tempfile.TemporaryDirectory(dir=cache_folder("scratch")) as name, contextlib.ExitStack() as stack:
        stack.callback(engine.close)
        try:
            workers.get(oracle)
        except Unavailable as error:
            raise InputError(f"audit needs PyTorch: {error}") from None
        recorded = _record(script, oracle.python, Path(name), stack)
        for notice in filter(None, map(first_start_notice, targets)):
            print(notice, file=sys.stderr)
        workers.prepare(targets)
        described = [descriptions.of_target(target, workers) for target in targets]
        replayer = Replayer(engine, targets)
        calls, interruption = _replay(replayer, recorded["sites"], Path(name))
    verdicts = [(t, call["targets"][t.name]) for call in calls for t in targets]
    mentioned = {name for _, verdict in verdicts for name in (*verdict["known"], *verdict["elsewhere"])}
    rewrites: dict[str, dict[str, str]] = {target.name: {} for target in targets}
    for target, verdict in verdicts:
        for api in verdict["rewrites"]:
            rewrites[target.name][api] = descriptions.of_rewrite(target.framework, api)["source"]
    document = {
        "format": AUDIT_FORMAT,
        "script": {"name": script["script"] or "-c", **{k: recorded[k] for k in ("ended", "error", "calls")}},
        "targets": {t["name"]: {"version": t["version"], "unavailable": t["unavailable"]} for t in described},
        "calls": calls,
        "known": {name: descriptions.of_known(engine.catalogue.known[name]) for name in sorted(mentioned)},
        "rewrites": rewrites,
    }
    return document, interruption


def _record(script: dict[str, Any], python: str, folder: Path, stack: contextlib.ExitStack) -> dict[str, Any]:
    package = importlib.util.find_spec("tensorparity")
    assert package is not None
    assert package.origin is not None
    settings = script | {
        "main": "tensorparity.audit.recording.script",
        "packages": {"tensorparity": package.origin},
        "folder": str(folder),
    }
    boot = Path(package.origin).parent / "worker" / "boot.py"
    process = subprocess.Popen([python, str(boot), json.dumps(settings)])
    stack.enter_context(reaper.watching(process.pid, str(folder)))
    try:
        process.wait()
    except ending.Ended:
        raise
    except KeyboardInterrupt:  # the script got it too, and saves what it has
        print("Interrupted: replaying what was recorded. Ctrl-C again ends the audit.", file=sys.stderr)
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            raise KeyboardInterrupt from None
    index = folder / quotas.INDEX_NAME
    died = f"its process ended with status {process.returncode}; its last calls may be missing"
    saved = json.loads(index.read_text(encoding="utf-8")) if index.exists() else {}
    return {"sites": [], "calls": 0, "ended": "failed", "error": died} | saved


def _replay(
    replayer: Replayer, sites: list[dict[str, Any]], folder: Path
) -> tuple[list[CallRecord], KeyboardInterrupt | None]:
    calls, said = [], time.monotonic()
    try:
        for number, site in enumerate(sites, 1):
            if time.monotonic() > said + _PROGRESS_SECONDS:
                ending.say(f"replaying {number} of {len(sites)}: {site['api']}")
                said = time.monotonic()
            calls.append(replayer.replay(site, folder))
    except KeyboardInterrupt as interruption:
        unchecked = {"examples": [], "unchecked": "the audit was ended before its turn"}
        return calls + [
            replayer.replay(site | unchecked, folder) for site in sites[len(calls) :]
        ], interruption
    return calls, None
