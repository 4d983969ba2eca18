"""`tensorparity audit`."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from tensorparity.audit import summary
from tensorparity.audit.session import audit
from tensorparity.errors import InputError, write_output
from tensorparity.folders import suite_root
from tensorparity.report.templating import template
from tensorparity.report.text import printable
from tensorparity.suite import settings
from tensorparity.suite.catalogue import Catalogue


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.usage = "tensorparity audit [OPTIONS] (SCRIPT | -c CODE) [-- ARGS]"
    parser.add_argument("script", nargs="?", metavar="SCRIPT", help="an unchanged PyTorch script")
    parser.add_argument("-c", dest="code", metavar="CODE", help="audit this snippet")
    parser.add_argument("--targets", metavar="LIST", help="default: paddle-cpu,jittor-cpu")
    parser.add_argument("--max-calls", type=int, metavar="N", help="end the script after N calls")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a page")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write JSON")
    settings.declare_options(
        parser.add_argument, ("--python", "--known", "--call-timeout", "--worker-memory")
    )
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options, here = parser.parse_args(arguments[:split]), Path.cwd()
    _check(options)
    targets = settings.read_targets(options, here, default="paddle-cpu,jittor-cpu")
    catalogue = Catalogue(suite_root(), (), settings.read_folders("--known", options.known, here))
    script = {name: getattr(options, name) for name in ("script", "code", "max_calls")}
    script["arguments"] = arguments[split + 1 :]
    document = audit(
        script, catalogue, settings.read_oracle(options, here), targets, settings.read_limits(options)
    )
    print(printable("\n".join(summary.as_text(document))))
    if options.json:
        write_output(options.json, json.dumps(document, indent=1) + "\n")
    if options.html:
        write_output(options.html, template("audit.html").render(document=document, summary=summary))
    return summary.exit_status(document)


def _check(options: argparse.Namespace) -> None:
    if (options.script is None) == (options.code is None):
        raise InputError("give either a script or -c CODE; a script's own arguments go after --")
    if options.script is not None and not Path(options.script).is_file():
        raise InputError(f"{options.script} is not a file")
    if options.max_calls is not None and options.max_calls < 1:
        raise InputError("--max-calls must be 1 or more")
    for output in filter(None, (options.html, options.json)):
        if output.is_dir() or (options.script and output.exists() and output.samefile(options.script)):
            raise InputError(f"cannot write {output}: it is a folder, or the script itself")
