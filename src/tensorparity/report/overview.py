"""The overview's figures: how many APIs stand where, by target and by family."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import pandas as pd

from tensorparity.report.guide import ALL_INPUT, Guide
from tensorparity.results.record import AGREEING, worst
from tensorparity.results.store import Results

STANDINGS = {
    "same": "Same as written",
    "mended": "Same when rewritten",
    "silent": "Silently different",
    "loud": "Loudly different",
    "not_run": "Not run",
}
EVERYDAY = "Ordinary input in float32, int64 or bool"
SCOPES: dict[str, Callable[[str, str], bool]] = {
    EVERYDAY: lambda dtype, inputs: inputs == "ordinary" and dtype in ("float32", "int64", "bool"),
    "Ordinary input in every dtype": lambda dtype, inputs: inputs == "ordinary",
    "Edge input in every dtype": lambda dtype, inputs: inputs not in ("ordinary", ALL_INPUT),
}


def standings(results: Results, guides: Mapping[str, Guide]) -> pd.DataFrame:
    """A row for each scope, target and API. A method counts with the function that it spells."""
    rows = []
    for guide in guides.values():
        api, family = results.counted_as[guide.api], guide.first_case["family"]
        if api.startswith("tensorparity."):  # round trips, which have a table of their own
            continue
        for target, on in guide.targets.items():
            for scope, holds in SCOPES.items():
                cells = [o for dtype, row in on.outcomes.items() for c, o in row.items() if holds(dtype, c)]
                outcomes = worst(o.as_written for o in cells), worst(o.rewritten for o in cells)
                rows.append((scope, target, api, family, *outcomes))
    table = pd.DataFrame(rows, columns=["scope", "target", "api", "family", "as_written", "rewritten"])
    table = table.groupby(["scope", "target", "api"], as_index=False).agg(
        {"family": "first", "as_written": worst, "rewritten": worst}
    )
    table["standing"] = list(map(_standing, table["as_written"], table["rewritten"]))
    return table


def counts(table: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """The number of APIs in each standing; `traps` are those of the mended that are silent as written."""
    marks = {name: table["standing"] == name for name in STANDINGS}
    marks["traps"] = marks["mended"] & (table["as_written"] == "differs")
    return table.assign(total=1, **marks).groupby(list(keys))[[*marks, "total"]].sum()


def agreement(results: Results) -> pd.DataFrame:
    """For each pair of targets, the examples that both ran, and those on which they agree."""
    pairs = [(*sorted(pair[:2]), *pair[2:]) for item in results.items() for pair in item["pairs"]]
    table = pd.DataFrame(pairs, columns=["first", "second", "agree", "both"])
    return table.groupby(["first", "second"], as_index=False).sum().query("both > 0")


def _standing(as_written: str, rewritten: str) -> str:
    if rewritten == "not_run":
        return "not_run"
    if as_written in AGREEING:
        return "same"
    return "mended" if rewritten in AGREEING else "silent" if rewritten == "differs" else "loud"
