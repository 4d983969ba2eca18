"""`tensorparity audit`."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from tensorparity.audit import summary
from tensorparity.audit.session import audit
from tensorparity.core.errors import InputError
from tensorparity.core.folders import require_room_in_cache, suite_root
from tensorparity.core.outputs import AUDIT_JSON, PAGE, claim_output, write_output
from tensorparity.core.text import printable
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
    parser.usage = "tensorparity audit [OPTIONS] (SCRIPT | -c CODE) [-- ARGS]"
    parser.add_argument("script", nargs="?", metavar="SCRIPT", help="an unchanged PyTorch script")
    parser.add_argument("-c", dest="code", metavar="CODE", help="audit this snippet")
    parser.add_argument("--targets", metavar="LIST", help="default: paddle-cpu,jittor-cpu")
    parser.add_argument("--max-calls", type=int, metavar="N", help="end the script after N calls")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a page")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write JSON")
    declare_engine_options(parser, "--python", "--known", "--call-timeout", "--worker-memory")
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options, here = parser.parse_args(arguments[:split]), Path.cwd()
    _check(options)
    targets = read_targets(options, here, default="paddle-cpu,jittor-cpu")
    catalogue = Catalogue(suite_root(), (), read_folders("--known", options.known, here))
    script = {name: getattr(options, name) for name in ("script", "code", "max_calls")}
    script["arguments"] = arguments[split + 1 :]
    document, interruption = audit(
        script, Engine(catalogue, read_oracle(options, here), Workers(read_limits(options))), targets
    )
    try:
        if options.json:
            write_output(options.json, f"{json.dumps(document, indent=1)}\n".encode())
        if options.html:
            page = template("audit.html").render(document=document, summary=summary)
            write_output(options.html, page.encode(errors="replace"))
    finally:  # the files and the text must not depend on each other's fate
        print(printable("\n".join(summary.as_text(document))))
    if interruption:
        raise interruption
    return summary.exit_status(document)


def _check(options: argparse.Namespace) -> None:
    if (options.script is None) == (options.code is None):
        raise InputError("give either a script or -c CODE; a script's own arguments go after --")
    if options.script is not None and not Path(options.script).is_file():
        raise InputError(f"{options.script} is not a file")
    if options.max_calls is not None and options.max_calls < 1:
        raise InputError("--max-calls must be 1 or more")
    for output, beginning in ((options.html, PAGE), (options.json, AUDIT_JSON)):
        if output:
            claim_output(output, beginning)
    require_room_in_cache()
