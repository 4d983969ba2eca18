"""How each whole model fares on each target."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass

from tensorparity.results.record import Cell, ItemRecord, at_best
from tensorparity.results.store import Results


@dataclass(frozen=True)
class ModelOutcome:
    outcome: str  # through the library, where the target has one
    remark: str


@dataclass(frozen=True)
class ModelRow:
    name: str
    api: str
    summary: str
    targets: dict[str, ModelOutcome]


def model_rows(results: Results, items: Iterable[ItemRecord]) -> list[ModelRow]:
    rows = []
    for item in (item for item in items if results.cases[item["case"]]["kind"] == "model"):
        case = results.cases[item["case"]]
        targets = {cell["target"]: ModelOutcome(at_best(cell), _remark(cell)) for cell in item["cells"]}
        rows.append(ModelRow(case["id"].removeprefix("model-"), case["api"], _summary(case["text"]), targets))
    return sorted(rows, key=lambda row: (row.summary, row.name))


def _summary(text: str) -> str:
    try:
        return (ast.get_docstring(ast.parse(text)) or "").partition("\n")[0]
    except (SyntaxError, ValueError):  # written for a newer Python than the one that reads the results
        return ""


def _remark(cell: Cell) -> str:
    if cell["findings"]:
        return cell["findings"][0]["message"][:200]
    return cell["reason"] if at_best(cell) == "not_run" else ""
