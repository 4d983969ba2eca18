"""`tensorparity draft`."""

from __future__ import annotations

import argparse
from pathlib import Path

from tensorparity.core.errors import InputError, unknown
from tensorparity.report.drafts import draft_known_file
from tensorparity.results.store import Results


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("results", type=Path, help="a report folder or a results file")
    parser.add_argument("--target", help="needed if several targets have new findings")
    options = parser.parse_args(arguments)
    results = Results(options.results)
    if options.target and options.target not in results.targets:
        raise InputError(unknown("target", options.target, results.targets))
    cells = (cell for item in results.items() for cell in item["cells"])
    new = sorted({cell["target"] for cell in cells if any(not f["known"] for f in cell["findings"])})
    chosen = [name for name in new if options.target in (None, name)]
    if not chosen:
        raise InputError(f"{results.path} has no new finding to draft an entry for")
    if len(chosen) > 1:
        raise InputError(f"a file is for one framework: choose --target from {', '.join(chosen)}")
    print(draft_known_file(results, chosen[0]), end="")
    return 0
