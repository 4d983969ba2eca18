"""`tensorparity diff`."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tensorparity.core.outputs import PAGE, claim_output, write_output
from tensorparity.core.text import fenced, printable
from tensorparity.report.templating import template
from tensorparity.results.diff import Diff, compare_runs
from tensorparity.results.record import Cell
from tensorparity.results.store import Results

_SUMMARY_LINES = 300  # a job summary may hold 1 MiB


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("old", type=Path, help="a report folder or a results file")
    parser.add_argument("new", type=Path, nargs="?", help="the same, of the later run")
    parser.add_argument(
        "--targets", metavar="OLD,NEW", help="compare one target with another, in one run or two"
    )
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write it as a page")
    parser.add_argument("--markdown", action="store_true", help="print a short form, for a job summary")
    options = parser.parse_args(arguments)
    pair = (options.targets or "").replace(",", " ").split()
    if len(pair) != 2 and (options.targets is not None or options.new is None):
        parser.error("give two runs, or two targets as in --targets paddle-cpu@old,paddle-cpu")
    diff = compare_runs(Results(options.old), Results(options.new or options.old), pair)
    if options.html:
        claim_output(options.html, PAGE)
        write_output(options.html, template("diff.html").render(diff=diff).encode(errors="replace"))
    lines = [printable(line) for line in (*diff.warnings, *diff.versions, *_changes(diff))]
    if options.markdown:
        cut = [f"... and {len(lines) - _SUMMARY_LINES} more lines"] * (len(lines) > _SUMMARY_LINES)
        print("## What changed", diff.totals, fenced("\n".join(lines[:_SUMMARY_LINES] + cut)), sep="\n\n")
    else:
        print(*lines, "", diff.totals, sep="\n")
    return 1 if diff.changes["broke"] else 0


def _changes(diff: Diff) -> Iterator[str]:
    for kind, changes in diff.changes.items():
        dtypes, details = defaultdict(list), {}
        for change in changes:
            key = change.target, change.case, f"{_outcome(change.before)} -> {_outcome(change.after)}"
            dtypes[key].append(change.dtype)
            details[key] = change.detail
        if changes:
            yield from ("", f"{kind.upper()} ({len(changes)})")
        for key in sorted(dtypes):
            yield f"  {key[0]} {key[1]} [{' '.join(dtypes[key])}]: {key[2]}; {details[key][:160]}".rstrip(
                "; "
            )


def _outcome(cell: Cell) -> str:
    return cell["as_written"] + (f" ({cell['rewritten']} rewritten)" if cell["rewritten"] else "")
