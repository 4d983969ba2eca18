"""`tensorparity report`."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from tensorparity.core.text import printable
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
    runs = [Results(path) for path in options.results]
    records = merge(runs)
    # A site may be built beside the results that it shows.
    own = (options.output / RESULTS_NAME).resolve()
    spared = [RESULTS_NAME] if [run.path.resolve() for run in runs] == [own] else []
    publishing.claim(options.output, spared)
    with tempfile.TemporaryDirectory() as folder:
        write_records(Path(folder, RESULTS_NAME), records)
        results = publishing.publish(Path(folder, RESULTS_NAME), options.output, spared)
    print(printable("\n".join(terminal.summary(results))))
    if not results.complete:
        print(printable(f"INCOMPLETE: {results.end['reason']}"))
    print(f"Report: {options.output / 'index.html'}")
    return results
