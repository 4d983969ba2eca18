"""The `tensorparity` command. Each subcommand lives in `commands/`, and is imported only when it is used."""

from __future__ import annotations

import argparse
import importlib
import io
import sys
import traceback
from collections.abc import Sequence
from importlib import metadata

from tensorparity.core import ending
from tensorparity.core.errors import InputError, unknown
from tensorparity.core.text import printable

COMMANDS = {
    "run": "run the conformance suite; takes pytest's options too",
    "doctor": "list each target, its version and what it lacks",
    "explain": "print what is known of one API, from the shipped baseline",
    "audit": "record a PyTorch script's calls, and replay them on the other frameworks",
    "exec": "run an unchanged PyTorch script on Paddle or Jittor",
    "check-port": "compare a ported model with its original, layer by layer",
    "convert-weights": "convert a PyTorch checkpoint for a native port",
    "report": "rebuild the site from stored results",
    "diff": "show what changed between two runs",
    "merge": "join shards, or runs of different targets, into one report",
    "draft": "print a known-difference entry for each new finding",
    "baseline": "store a complete gate run as the baseline, or check a run against it",
}


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with ending.signals_unwind():
            try:
                return _run(list(sys.argv[1:] if arguments is None else arguments))
            finally:
                _flush()
    except (InputError, OSError, KeyboardInterrupt) as error:
        line, status = ending.describe(error)
    except Exception:
        line, status = f"this is a fault of tensorparity's own:\n{traceback.format_exc()}", ending.OUR_FAULT
    ending.say(printable(line))
    return status


def _run(arguments: list[str]) -> int:
    name, *rest = arguments or ["--help"]
    if name in ("-h", "--help"):
        listing = "".join(f"\n  {command:<17}{purpose}" for command, purpose in COMMANDS.items())
        print(f"usage: tensorparity COMMAND [--help] ...\n{listing}")
        return 0
    if name == "--version":
        print(metadata.version("tensorparity"))
        return 0
    if name not in COMMANDS:
        raise InputError(unknown("command", name, COMMANDS))
    command = importlib.import_module(f"tensorparity.commands.{name.replace('-', '_')}")
    parser = _Parser(f"tensorparity {name}", description=COMMANDS[name], allow_abbrev=False)
    status: int = command.main(parser, rest)
    return status


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        ending.discard(sys.stdout)
        raise


class _Parser(argparse.ArgumentParser):
    def parse_args(self, args: Sequence[str] | None = None, namespace: None = None) -> argparse.Namespace:  # type: ignore[override]
        options, left_over = self.parse_known_args(args)
        for word in left_over:
            raise InputError(unknown("option", word.partition("=")[0], self._option_string_actions))
        return options
