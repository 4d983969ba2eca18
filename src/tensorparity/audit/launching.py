"""Runs the user's script as Python would, and gathers what its processes have recorded."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import psutil

from tensorparity.audit import quotas, reaper
from tensorparity.audit.mentions import mentions
from tensorparity.audit.recording.origins import SNIPPET, is_users_own, package_of
from tensorparity.core import ending

_STARTUP = Path(__file__).with_name("startup")
_PROGRESS_SECONDS = 30
_SECONDS_TO_STOP = 2


def record(script: dict[str, Any], python: str, folder: Path, stack: contextlib.ExitStack) -> dict[str, Any]:
    """A recording, whose arrays are in `folder`. docs/formats.md lists its keys."""
    settings = {"folder": str(folder), "max_calls": script["max_calls"], "audit": os.getpid()}
    paths = os.pathsep.join(filter(None, [str(_STARTUP), os.environ.get("PYTHONPATH")]))
    variables = os.environ | {"PYTHONPATH": paths, quotas.SETTINGS_VARIABLE: json.dumps(settings)}
    program = ["--", script["script"]] if script["script"] else ["-c", script["code"]]
    process = subprocess.Popen([python, *program, *script["arguments"]], env=variables)
    stack.enter_context(reaper.watching(process.pid, str(folder)))
    ended = _wait(process, folder)
    error = _text(folder / "error").rstrip() or f"its process ended with status {process.returncode}"
    recording = _gathered(folder, process.pid, is_whole=ended == "finished")
    files = {*recording.pop("files"), *(s["file"] for s in recording["sites"] if is_users_own(s["file"]))}
    sources = {file: Path(file).read_bytes() for file in sorted(files) if os.path.isfile(file)}
    sources |= {} if script["script"] else {SNIPPET: script["code"].encode(errors="replace")}
    return recording | {
        "name": script["script"] or "-c",
        "ended": ended,
        "error": error if ended == "failed" else "",
        "mentions": mentions(sources),
    }


def _wait(process: subprocess.Popen[bytes], folder: Path) -> str:
    started = said = time.monotonic()
    try:
        while not (folder / quotas.STOP_NAME).exists() and not _has_ended(process, 0.2):
            if time.monotonic() > said + _PROGRESS_SECONDS:
                said = time.monotonic()
                ending.say(f"recording for {said - started:.0f} s; Ctrl-C replays what there is")
    except ending.Ended:
        raise
    except KeyboardInterrupt:  # the script got it too, and saves what it has
        print("Interrupted: replaying what was recorded. Ctrl-C again ends the audit.", file=sys.stderr)
        if not _has_ended(process, 10):
            raise KeyboardInterrupt from None
        return "interrupted"
    if not (folder / quotas.STOP_NAME).exists():
        return "failed" if process.returncode else "finished"
    if not _has_ended(process, _SECONDS_TO_STOP):
        reaper.end_with_descendants(psutil.Process(process.pid))
    return "stopped"


def _has_ended(process: subprocess.Popen[bytes], within: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(within)
    return process.returncode is not None


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace") if file.exists() else ""


def read_process(folder: Path) -> dict[str, Any]:
    """What one process has stored. Its last line may have been cut by its death."""
    saved = json.loads(_text(folder / quotas.INDEX_NAME) or '{"sites": []}')
    later = [json.loads(line) for line in _text(folder / quotas.JOURNAL_NAME).split("\n")[:-1]]
    sites = {(s["api"], s["file"], s["line"], s["scope"]): s for s in (*saved["sites"], *later)}
    return {**saved, "sites": list(sites.values())}


def _gathered(folder: Path, first: int, is_whole: bool) -> dict[str, Any]:
    sites: dict[tuple[str, str, int], dict[str, Any]] = {}
    missed, files, built_on_pytorch = _text(folder / "missed").splitlines(), set(), set()
    folders = [one for one in folder.iterdir() if one.is_dir()]
    for own in sorted(folders, key=lambda one: (int(one.name) != first, int(one.name))):
        stored = read_process(own)
        files.update(stored.get("files", ()))
        built_on_pytorch.update(stored.get("packages", ()))
        if is_whole and not stored.get("has_ended") and _is_running(int(own.name)):
            missed.append(f"process {own.name} was still running when the script ended")
        for site in stored["sites"]:
            examples = [one for one in site["examples"] if not one.get("unread")]
            site["examples"] = [one | {"arrays": f"{own.name}/{one['arrays']}"} for one in examples]
            _merge(sites.setdefault((site["api"], site["file"], site["line"]), site), site)
    return {
        "sites": list(sites.values()),
        "calls": sum(site["count"] for site in sites.values()),
        "missed": list(dict.fromkeys(missed)),
        "files": files,
        "packages": sorted({package_of(file) for _, file, _ in sites} - {"", "torch"} | built_on_pytorch),
    }


def _is_running(pid: int) -> bool:
    with contextlib.suppress(psutil.Error):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def _merge(site: dict[str, Any], other: dict[str, Any]) -> None:
    """Processes that run the same line give examples of the same kinds."""
    if other is not site:
        kinds = {example.get("kind") for example in site["examples"]}
        site["examples"] += [example for example in other["examples"] if example.get("kind") not in kinds]
        site["count"] += other["count"]
        site |= {key: site[key] or other[key] for key in ("unchecked", "note", "stand_ins")}
