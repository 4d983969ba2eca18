"""`tensorparity audit`."""

from __future__ import annotations

import argparse
import contextlib
import json
import shlex
from pathlib import Path
from typing import Any

from tensorparity.audit import archive, session, summary, terminal
from tensorparity.core.errors import InputError
from tensorparity.core.folders import require_room_in_cache, suite_root
from tensorparity.core.outputs import AUDIT_JSON, PAGE, claim_output, write_output
from tensorparity.core.text import counted, printable
from tensorparity.engine.catalogue import Catalogue
from tensorparity.engine.engine import Engine
from tensorparity.engine.options import (
    declare_engine_options,
    read_folders,
    read_limits,
    read_oracle,
    read_targets,
)
from tensorparity.engine.workers import Workers
from tensorparity.report.templating import template


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.usage = "tensorparity audit [OPTIONS] (SCRIPT | -c CODE | --replay FILE) [-- ARGS]"
    parser.add_argument("script", nargs="?", metavar="SCRIPT", help="an unchanged PyTorch script")
    parser.add_argument("-c", dest="code", metavar="CODE", help="audit this snippet")
    parser.add_argument("--targets", metavar="LIST", help="default: paddle-cpu,jittor-cpu")
    parser.add_argument("--max-calls", type=int, metavar="N", help="end the script after N calls")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a page")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write JSON")
    parser.add_argument("--verbose", action="store_true", help="print all, in place of a screen")
    parser.add_argument(
        "--allow-unchecked", action="store_true", help="exit 0 though some work was not checked"
    )
    parser.add_argument(
        "--record", type=Path, metavar="FILE", help="save the calls, to replay them elsewhere"
    )
    parser.add_argument("--replay", type=Path, metavar="FILE", help="audit the calls that --record saved")
    declare_engine_options(parser, "--python", "--known", "--call-timeout", "--worker-memory")
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options, here = parser.parse_args(arguments[:split]), Path.cwd()
    script = {name: getattr(options, name) for name in ("script", "code", "max_calls")}
    script["arguments"] = arguments[split + 1 :]
    _check(options, script)
    pytorch = read_oracle(options, here)
    if options.record and not (options.targets or options.html or options.json):
        with session.recorded(script, pytorch.python) as (recording, folder):
            archive.write(options.record, recording, folder)
        return _say_what_was_recorded(recording, options.record)
    targets = read_targets(options, here, default="paddle-cpu,jittor-cpu")
    catalogue = Catalogue(suite_root(), (), read_folders("--known", options.known, here))
    with contextlib.closing(Engine(catalogue, pytorch, Workers(read_limits(options)))) as engine:
        session.require_pytorch(engine)
        source = (
            archive.opened(options.replay) if options.replay else session.recorded(script, pytorch.python)
        )
        with source as (calls, arrays):
            if options.record and isinstance(arrays, Path):
                archive.write(options.record, calls, arrays)
            document, interruption = session.replayed(
                calls, arrays, engine, targets, vet=bool(options.replay)
            )
    _report(document, options)
    if interruption:
        raise interruption
    return summary.exit_status(document, options.allow_unchecked)


def _report(document: dict[str, Any], options: argparse.Namespace) -> None:
    try:
        if options.json:
            write_output(options.json, f"{json.dumps(document, indent=1)}\n".encode())
        if options.html:
            page = template("audit.html").render(document=document, summary=summary)
            write_output(options.html, page.encode(errors="replace"))
    finally:  # the files and the text must not depend on each other's fate
        print(printable("\n".join((terminal.whole if options.verbose else terminal.brief)(document))))


def _say_what_was_recorded(recording: dict[str, Any], file: Path) -> int:
    calls = counted(recording["calls"], "call")
    lines = [f"Recorded {calls} in {file}, with samples of your data and weights. Nothing is checked yet."]
    lines += [f"NOT RECORDED: {what}" for what in recording["missed"]]
    lines += [f"The script failed: {line}" for line in recording["error"].splitlines()[-1:]]
    print(printable("\n".join([*lines, f"Next: tensorparity audit --replay {shlex.quote(str(file))}"])))
    return 2 if recording["ended"] == "failed" or not recording["calls"] else 0


def _check(options: argparse.Namespace, script: dict[str, Any]) -> None:
    if sum(one is not None for one in (options.script, options.code, options.replay)) != 1:
        raise InputError(
            "give either a script or -c CODE, or --replay FILE; a script's own arguments go after --"
        )
    if options.replay and (options.record or options.max_calls or script["arguments"]):
        raise InputError("--replay runs no script, so it takes no --record, --max-calls or arguments")
    for file in filter(None, (options.script, options.replay)):
        if not Path(file).is_file():
            raise InputError(f"{file} is not a file")
    if options.max_calls is not None and options.max_calls < 1:
        raise InputError("--max-calls must be 1 or more")
    outputs = (options.html, PAGE), (options.json, AUDIT_JSON), (options.record, archive.BEGINNING)
    for output, beginning in outputs:
        if output:
            claim_output(output, beginning)
    require_room_in_cache()
