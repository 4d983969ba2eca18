"""What assets/matrix.js draws: a row for each spelling of a counted API."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from tensorparity.report.file_names import api_page
from tensorparity.report.guide import Guide, OnTarget, Outcome
from tensorparity.report.overview import RUNS, standing_of
from tensorparity.report.parameters import native_name
from tensorparity.report.remedies import how_rewritten
from tensorparity.report.search import names_by_api
from tensorparity.report.wording import calls_not_run
from tensorparity.results.record import AGREEING, worst
from tensorparity.results.store import Results


def matrix_data(results: Results, by_api: Mapping[str, Guide], standings: pd.DataFrame) -> dict[str, Any]:
    names, rows = names_by_api(results), []
    whole = standings.set_index(["target", "counts_as"]).to_dict("index")
    others = sorted({target["framework"] for target in results.targets.values()} - {"torch"})
    for api, guide in by_api.items():
        if not (counted := results.counted_api(api)):
            continue
        signatures = (results.signatures.get((framework, api)) for framework in others)
        targets = guide.targets.items()
        rows.append(
            {
                "api": api,
                "page": api_page(api),
                "counts_as": counted,
                "family": results.families[counted],
                "names": names[api],
                "native": [native_name(one) for one in signatures if one and one["name"]],
                "cells": {target: _cells(on) for target, on in targets},
                "standings": {target: _deciding(on, whole[target, counted]) for target, on in targets},
                "not_run": {target: calls_not_run(on) for target, on in targets if on.not_run},
                "findings": sorted(one for target, on in targets for one in _findings(target, on)),
            }
        )
    rows.sort(key=lambda row: (str(row["counts_as"]).count("."), row["counts_as"], len(row["api"])))
    how = {target: how_rewritten(results, target) for target in results.targets}
    return {"targets": results.target_names, "how": how, "rows": rows}


def _cells(on: OnTarget) -> dict[str, tuple[str, str, str]]:
    """By dtype, and under "" the verdict: as written, rewritten, and as written on all other input."""
    cells = {"": (on.verdict.as_written, on.verdict.rewritten, on.beside.as_written)}
    for dtype, row in on.outcomes.items():
        ordinary = row.get("ordinary", Outcome())
        edge = worst(outcome.as_written for name, outcome in row.items() if name != "ordinary")
        cells[dtype] = ordinary.as_written, ordinary.rewritten, edge
    return cells


def _deciding(on: OnTarget, whole: Mapping[Any, str]) -> dict[str, str]:
    """The API's standing in each run in which this spelling has it too."""
    return {run: whole[run] for run in RUNS if standing_of(getattr(on.verdict, run)) == whole[run]}


def _findings(target: str, on: OnTarget) -> set[tuple[str, str, str, str, str]]:
    """Target, dtype, aspect, outcome and input class, as written. A cause is stored for one class alone."""
    found = {
        (target, sight.dtype, sight.finding["aspect"], sight.outcome, sight.finding["inputs"])
        for sight in on.sights
        if not sight.is_rewritten
    }
    told = {(dtype, outcome) for _, dtype, _, outcome, _ in found}
    return found | {
        (target, dtype, "", outcome.as_written, inputs)
        for dtype, row in on.outcomes.items()
        for inputs, outcome in row.items()
        if outcome.as_written not in (*AGREEING, "not_run") and (dtype, outcome.as_written) not in told
    }
