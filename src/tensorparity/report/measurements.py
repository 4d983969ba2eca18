"""What benchmarks measured outside any run. Their CSV files are the one source, and travel with the site."""

from __future__ import annotations

import csv
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tensorparity.report.causes import Cause
from tensorparity.report.templating import ASSETS

MODEL_TRAPS = ASSETS / "model_traps.csv"
OUTSIDE_SCORES = ASSETS / "outside_scores.csv"
TRAPS_SHOWN = 10


@dataclass(frozen=True)
class Trap:
    cause: Cause
    silent: bool
    models: list[str]


def traps(causes: Mapping[str, Cause]) -> list[Trap]:
    """The causes of this run that the model cases meet: silent ones first, then by the number of models."""
    met = defaultdict(list)
    for row in _rows(MODEL_TRAPS):
        met[row["cause"], row["silent"] == "1"].append(row["model"])
    found = [
        Trap(causes[name], silent, models)
        for (name, silent), models in met.items()
        if name in causes and (silent or (name, True) not in met)
    ]
    return sorted(found, key=lambda t: (not t.silent, -len(t.models), t.cause.example is None, t.cause.id))


def outside_scores() -> dict[tuple[str, str], dict[str, dict[str, str]]]:
    """By yardstick and measure, then by framework."""
    scores: dict[tuple[str, str], dict[str, dict[str, str]]] = defaultdict(dict)
    for row in _rows(OUTSIDE_SCORES):
        scores[row["yardstick"], row["measure"]][row["framework"]] = row
    return scores


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
