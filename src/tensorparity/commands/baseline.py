"""`tensorparity baseline`."""

from __future__ import annotations

import argparse
from pathlib import Path

from tensorparity.core.errors import InputError
from tensorparity.core.outputs import MATRIX, claim_output
from tensorparity.report import tables
from tensorparity.results.baseline import disagreements, require_baseline_quality
from tensorparity.results.merge import merge
from tensorparity.results.store import RESULTS_NAME, Results, write_records


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("results", type=Path, help="a report folder or a results file")
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if the two disagree")
    parser.add_argument("--baseline", type=Path, default=Path("reports/baseline"), metavar="DIR")
    options = parser.parse_args(arguments)
    run, folder = Results(options.results), options.baseline
    if options.check:
        if not run.complete:
            raise InputError(f"{run.path} is incomplete ({run.end['reason']}), so it proves nothing")
        lines = disagreements(run, Results(folder))
        print(*lines, f"{len(lines)} cells disagree with {folder}", sep="\n")
        return 1 if lines else 0
    require_baseline_quality(run)
    stored, matrix = folder / f"{RESULTS_NAME}.gz", folder / "matrix.csv"
    if stored.exists():
        Results(stored, check_items=False)  # refuses what is not a run of ours
    claim_output(matrix, MATRIX)
    write_records(stored, merge([run]))
    tables.write_csv(tables.matrix(run), matrix)
    print(f"Baseline: {folder}")
    return 0
