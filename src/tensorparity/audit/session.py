"""An audit from end to end: record, replay, and gather what its readers need."""

from __future__ import annotations

import contextlib
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from tensorparity.audit import launching, mentions, verdicts, vetting
from tensorparity.audit.replayer import Replayer
from tensorparity.audit.verdicts import CallRecord
from tensorparity.core import ending
from tensorparity.core.errors import InputError
from tensorparity.core.folders import cache_folder
from tensorparity.engine import descriptions
from tensorparity.engine.engine import Engine
from tensorparity.engine.targets import Target, library_of
from tensorparity.engine.workers import first_start_notice
from tensorparity.worker.supervisor import RequestFailed, Unavailable

AUDIT_FORMAT = 1
_PROGRESS_SECONDS = 10


@contextlib.contextmanager
def recorded(script: dict[str, Any], python: str) -> Iterator[tuple[dict[str, Any], Path]]:
    """The recording, and the folder of its arrays. `script` holds `script` or `code`, and `arguments`."""
    with tempfile.TemporaryDirectory(dir=cache_folder("scratch")) as name, contextlib.ExitStack() as stack:
        yield launching.record(script, python, Path(name), stack), Path(name)


def require_pytorch(engine: Engine) -> None:
    try:
        engine.workers.get(engine.pytorch)
    except Unavailable as error:
        raise InputError(f"audit needs PyTorch: {error}") from None


def replayed(
    recording: dict[str, Any], folder: Traversable, engine: Engine, targets: Sequence[Target], vet: bool
) -> tuple[dict[str, Any], KeyboardInterrupt | None]:
    """The document that `--json` writes, and what cut the replay short, if anything did."""
    workers = engine.workers
    for notice in filter(None, map(first_start_notice, targets)):
        print(notice, file=sys.stderr)
    workers.prepare(targets)
    described = [descriptions.of_target(target, workers) for target in targets]
    allowed = frozenset(workers.get(engine.pytorch).ask(vetting.operations) if vet else ())
    calls, interruption = _replay(Replayer(engine, targets, allowed), recording["sites"], folder)
    lacking = {t.name: [] if interruption else _lacking(recording, calls, engine, t) for t in targets}
    pairs = [(t, call["targets"][t.name]) for call in calls for t in targets]
    mentioned = {name for _, verdict in pairs for name in (*verdict["known"], *verdict["elsewhere"])}
    rewrites: dict[str, dict[str, str]] = {target.name: {} for target in targets}
    for target, verdict in pairs:
        for api in verdict["rewrites"]:
            rewrites[target.name][api] = descriptions.of_rewrite(target.framework, api)["source"]
    document = {
        "format": AUDIT_FORMAT,
        "script": {key: recording[key] for key in ("name", "ended", "error", "calls", "missed", "packages")},
        "targets": {
            t["name"]: {
                "version": t["version"],
                "unavailable": t["unavailable"],
                "library": library_of(t["framework"]) or "",
                "lacks": lacking[t["name"]],
            }
            for t in described
        },
        "calls": calls,
        "known": {name: descriptions.of_known(engine.catalogue.known[name]) for name in sorted(mentioned)},
        "rewrites": rewrites,
    }
    return document, interruption


def _replay(
    replayer: Replayer, sites: list[dict[str, Any]], folder: Traversable
) -> tuple[list[CallRecord], KeyboardInterrupt | None]:
    calls, said = [], time.monotonic()
    try:
        for number, site in enumerate(sites, 1):
            if time.monotonic() > said + _PROGRESS_SECONDS:
                ending.say(f"replaying {number} of {len(sites)}: {site['api']!r:.80}")
                said = time.monotonic()
            calls.append(replayer.replay(site, folder))
    except KeyboardInterrupt as interruption:
        unchecked = {"examples": [], "stand_ins": [], "unchecked": "the audit was ended before its turn"}
        return calls + [
            replayer.replay(site | unchecked, folder) for site in sites[len(calls) :]
        ], interruption
    return calls, None


def _lacking(recording: dict[str, Any], calls: list[CallRecord], engine: Engine, target: Target) -> list[Any]:
    """Looks up in the library the calls that did not run on it. Gives the other names that it lacks."""
    library = library_of(target.framework)
    unknown = [call for call in calls if not call["targets"][target.name]["library"]]
    names = sorted({one["api"] for one in (*unknown, *recording["mentions"])})
    if not library or not names:
        return []
    try:
        real = set(engine.workers.get(engine.pytorch).ask(mentions.present, library="", apis=names))
        offered = set(engine.workers.get(target).ask(mentions.present, library=library, apis=names))
    except (Unavailable, RequestFailed):
        return []
    for call in unknown:
        if call["api"] in real:
            verdicts.add_library(
                call["targets"][target.name], "has_the_name" if call["api"] in offered else "lacks"
            )
    called = {call["api"] for call in calls}
    return [one for one in recording["mentions"] if one["api"] in real - offered - called]
