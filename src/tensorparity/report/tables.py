"""The matrix and the findings, as pandas tables and as CSV."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from tensorparity.core.outputs import write_output
from tensorparity.report.file_names import repro_path
from tensorparity.report.guide import Outcome, without_bulk
from tensorparity.report.severity import deciding, severity_of
from tensorparity.results.record import CaseRecord, Cell, ItemRecord
from tensorparity.results.store import Results

KEY = ["api", "case", "target", "dtype"]
_OUTCOME_COLUMNS = [*KEY, "as_written", "rewritten", "examples"]
_MATRIX_COLUMNS = [
    *_OUTCOME_COLUMNS,
    *("counts_as", "api_family", "decides", "ordinary_as_written", "ordinary_rewritten"),
    *("edge_as_written", "edge_rewritten", "reason"),
]
_FINDING_COLUMNS = [
    *KEY,
    *(
        "aspect",
        "inputs",
        "as_written",
        "rewritten",
        "known",
        "repro",
        "counts_as",
        "run",
        "kind",
        "severity",
    ),
]


def matrix(results: Results, items: Sequence[ItemRecord] = ()) -> pd.DataFrame:
    """`items` saves reading them again."""
    items = items or list(map(without_bulk, results.items()))
    decisive, rows = deciding(items), []
    for case, item, cell in _cells(results, items):
        api = results.counted_api(case["api"])
        ordinary, edge = (
            Outcome.of(verdict for name, verdict in cell["classes"].items() if (name == "ordinary") == wanted)
            for wanted in (True, False)
        )
        rows.append(
            (
                *_key(case, item, cell),
                *(cell["as_written"], cell["rewritten"], cell["examples"]),
                *(api, results.families.get(api, ""), int((item["case"], item["dtype"]) in decisive)),
                *(ordinary.as_written, ordinary.rewritten, edge.as_written, edge.rewritten, cell["reason"]),
            )
        )
    return pd.DataFrame(rows, columns=_MATRIX_COLUMNS).sort_values(KEY, ignore_index=True)


def findings(results: Results, items: Sequence[ItemRecord]) -> pd.DataFrame:
    decisive = deciding(items)
    rows = [
        (
            *_key(case, item, cell),
            *(finding["aspect"], finding["inputs"], finding["as_written"], finding["rewritten"]),
            *(finding["known"], repro_path(item, cell, number), results.counted_api(case["api"])),
            finding["run"],
            results.known[finding["known"]]["kind"] if finding["known"] in results.known else "",
            severity_of(finding, (item["case"], item["dtype"]) in decisive),
        )
        for case, item, cell in _cells(results, items)
        for number, finding in enumerate(cell["findings"])
    ]
    return pd.DataFrame(rows, columns=_FINDING_COLUMNS).sort_values(KEY, kind="stable", ignore_index=True)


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
        for case, item, cell in _cells(results, results.items())
    ]
    columns = [*_OUTCOME_COLUMNS, "family", "version", "gradients", "worst_share", "known", "new", "reason"]
    table = pd.DataFrame(rows, columns=columns).sort_values(KEY, ignore_index=True)
    table.attrs = {"complete": results.complete, "profile": results.run["profile"]}
    return table


def write_csv(table: pd.DataFrame, path: Path) -> None:
    text = table.map(_as_text).to_csv(index=False, lineterminator="\n")
    write_output(path, text.encode(errors="replace"))


def _cells(results: Results, items: Iterable[ItemRecord]) -> Iterator[tuple[CaseRecord, ItemRecord, Cell]]:
    return ((results.cases[item["case"]], item, cell) for item in items for cell in item["cells"])


def _key(case: CaseRecord, item: ItemRecord, cell: Cell) -> tuple[str, str, str, str]:
    return case["api"], case["id"], cell["target"], item["dtype"]


def _as_text(value: object) -> object:
    """A spreadsheet would run a field that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
