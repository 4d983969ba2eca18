"""The matrix and the findings, as pandas tables and as CSV."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from tensorparity.core.outputs import write_output
from tensorparity.report.file_names import repro_path
from tensorparity.results.record import CaseRecord, Cell, ItemRecord
from tensorparity.results.store import Results

KEY = ["api", "case", "target", "dtype"]
MATRIX_COLUMNS = [*KEY, "as_written", "rewritten", "examples"]
FINDING_COLUMNS = [*KEY, "aspect", "inputs", "as_written", "rewritten", "known", "repro"]


def cells(results: Results) -> Iterator[tuple[CaseRecord, ItemRecord, Cell]]:
    for item in results.items():
        for cell in item["cells"]:
            yield results.cases[item["case"]], item, cell


def matrix(results: Results) -> pd.DataFrame:
    rows = [
        (*_key(case, item, cell), cell["as_written"], cell["rewritten"], cell["examples"])
        for case, item, cell in cells(results)
    ]
    return pd.DataFrame(rows, columns=MATRIX_COLUMNS).sort_values(KEY, ignore_index=True)


def findings(results: Results) -> pd.DataFrame:
    rows = [
        (
            *_key(case, item, cell),
            *(finding["aspect"], finding["inputs"], finding["as_written"], finding["rewritten"]),
            *(finding["known"], repro_path(item, cell, number)),
        )
        for case, item, cell in cells(results)
        for number, finding in enumerate(cell["findings"])
    ]
    return pd.DataFrame(rows, columns=FINDING_COLUMNS).sort_values(KEY, kind="stable", ignore_index=True)


def load_results(path: str | os.PathLike[str]) -> pd.DataFrame:
    """A row for each case, dtype and target of a report folder or results file. See docs/api.md."""
    results = Results(Path(path).expanduser())
    rows = [
        (
            *_key(case, item, cell),
            *(cell["as_written"], cell["rewritten"], cell["examples"], case["family"]),
            *(results.targets[cell["target"]]["version"], cell["gradients"], cell["worst_share"]),
            tuple(sorted({finding["known"] for finding in cell["findings"]} - {""})),
            sum(not finding["known"] for finding in cell["findings"]),
            cell["reason"],
        )
        for case, item, cell in cells(results)
    ]
    columns = [*MATRIX_COLUMNS, "family", "version", "gradients", "worst_share", "known", "new", "reason"]
    table = pd.DataFrame(rows, columns=columns).sort_values(KEY, ignore_index=True)
    table.attrs = {"complete": results.complete, "profile": results.run["profile"]}
    return table


def write_csv(table: pd.DataFrame, path: Path) -> None:
    text = table.map(_as_text).to_csv(index=False, lineterminator="\n")
    write_output(path, text.encode(errors="replace"))


def _key(case: CaseRecord, item: ItemRecord, cell: Cell) -> tuple[str, str, str, str]:
    return case["api"], case["id"], cell["target"], item["dtype"]


def _as_text(value: object) -> object:
    """A spreadsheet would run a field that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
