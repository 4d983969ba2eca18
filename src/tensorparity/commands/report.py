"""`tensorparity report`."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from tensorparity.report import publishing, terminal
from tensorparity.results.merge import merge
from tensorparity.results.store import RESULTS_NAME, Results, write_records


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    rebuild(parser, arguments)
    return 0


def rebuild(parser: argparse.ArgumentParser, arguments: list[str]) -> Results:
    parser.add_argument("results", nargs="+", type=Path, help="report folders or results files")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="where the site goes")
    options = parser.parse_args(arguments)
    records = merge([Results(path) for path in options.results])
    publishing.claim(options.output)
    with tempfile.TemporaryDirectory() as folder:
        write_records(Path(folder, RESULTS_NAME), records)
        results = publishing.publish(Path(folder, RESULTS_NAME), options.output)
    print(*terminal.summary(results), sep="\n")
    if not results.complete:
        print(f"INCOMPLETE: {results.end['reason']}")
    print(f"Report: {options.output / 'index.html'}")
    return results
