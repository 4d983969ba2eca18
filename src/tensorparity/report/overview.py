"""The overview's figures. They are worked out from the table that `matrix.csv` holds."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from tensorparity.results.record import AGREEING, OUTCOMES

STANDINGS = {
    "same": "Same",
    "silent": "Silently different",
    "loud": "Error or missing",
    "not_run": "Not run",
}
RUNS = ("as_written", "rewritten")


@dataclass(frozen=True)
class Tally:
    """How many APIs stand where, in one run on one target."""

    counts: Counter[str]
    with_edges: int  # of those that are the same, the ones that differ on edge input or in another dtype

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def share(self) -> str:
        """Rounded down, so that only all is 100%."""
        return f"{1000 * self.counts['same'] // self.total / 10:.1f}%"


@dataclass(frozen=True)
class NotRun:
    reason: str
    targets: list[str]
    apis: list[str]
    cases: int


def standing_of(outcome: str) -> str:
    return "same" if outcome in AGREEING else {"differs": "silent", "not_run": "not_run"}.get(outcome, "loud")


def standings(matrix: pd.DataFrame) -> pd.DataFrame:
    """A row for each target and counted API. It stands where its worst call does."""
    rows, ranks = matrix[matrix["counts_as"] != ""], {name: rank for rank, name in enumerate(OUTCOMES)}
    table, decides = rows[["target", "counts_as", "api_family"]].copy(), rows["decides"] == 1
    for run in RUNS:
        ordinary, edge = rows[f"ordinary_{run}"].map(ranks), rows[f"edge_{run}"].map(ranks)
        table[run] = ordinary.where(decides, ranks["not_run"])
        table[f"any_{run}"] = ordinary.where(ordinary < edge, edge)
    worst = table.groupby(["target", "counts_as", "api_family"]).min()
    return worst.map(lambda rank: standing_of(OUTCOMES[int(rank)])).reset_index()


def tallies(table: pd.DataFrame) -> dict[str, dict[str, Tally]]:
    """By target, then run."""
    return {
        str(target): {
            run: Tally(
                Counter(rows[run]), int(((rows[run] == "same") & (rows[f"any_{run}"] != "same")).sum())
            )
            for run in RUNS
        }
        for target, rows in table.groupby("target")
    }


def gaps(matrix: pd.DataFrame) -> list[NotRun]:
    """The cases of counted APIs that did not run at all in some dtype, by reason."""
    idle = matrix[(matrix["examples"] == 0) & (matrix["counts_as"] != "")]
    found = [
        NotRun(str(reason), sorted(set(rows["target"])), sorted(set(rows["api"])), rows["case"].nunique())
        for reason, rows in idle.groupby("reason")
    ]
    return sorted(found, key=lambda gap: -gap.cases)
