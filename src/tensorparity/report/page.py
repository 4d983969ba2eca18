"""The HTML matrix."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from tensorparity.report.repro import repro_path
from tensorparity.report.tables import cells
from tensorparity.results.record import AGREEING, OUTCOMES, worst
from tensorparity.results.store import Results

SYMBOLS = dict(zip(OUTCOMES, "≠✖⧖!∅✓=·", strict=True))


def write_page(results: Results, matrix: pd.DataFrame, folder: Path) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("tensorparity.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("index.html").stream(
        results=results,
        targets=sorted(results.targets),
        counts=pd.crosstab(matrix["target"], matrix["as_written"]).to_dict("index"),
        rows=_rows(results, matrix),
        round_trips=_round_trips(results, matrix),
        symbols=SYMBOLS,
    )
    page.dump(str(folder / "index.html"), encoding="utf-8")


def _round_trips(results: Results, matrix: pd.DataFrame) -> dict[str, dict[str, dict[str, Any]]]:
    """By route, then from, then to: the worst outcome, and the dtypes that do not come back the same."""
    table: dict[str, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    guests = {name: case["guest"] for name, case in results.cases.items() if case["guest"]}
    for (case_id, target), group in matrix[matrix["case"].isin(guests)].groupby(["case", "target"]):
        guest = guests[str(case_id)]
        route = str(case_id).removeprefix("round_trip-").removesuffix(f"-via-{guest}")
        others = group[~group["as_written"].isin(AGREEING)].groupby("as_written")["dtype"].agg(", ".join)
        table[route][str(target)][guest] = {"outcome": worst(group["as_written"]), "others": others.to_dict()}
    return table


def _rows(results: Results, matrix: pd.DataFrame) -> list[dict[str, Any]]:
    """A row for each case. A cell shows one finding for each cause; `findings.csv` has them all."""
    causes: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
    reasons, rewrites = {}, defaultdict(set)
    for case, item, cell in cells(results):
        key = case["id"], cell["target"]
        rewrites[key].update(cell["rewrites"])
        if cell["as_written"] == "not_run":
            reasons[key] = cell["reason"]
        for number, finding in enumerate(cell["findings"]):
            shown = {name: finding[name] for name in ("known", "message", "shown", "expected")}
            shown |= {"got": finding["answers"][cell["target"]], "repro": repro_path(item, cell, number)}
            cause = finding["known"] or finding["aspect"]
            if cause not in causes[key] or len(finding["shown"]) < len(causes[key][cause]["shown"]):
                causes[key][cause] = shown
    rows: dict[str, dict[str, Any]] = {}
    for (case_id, target), group in matrix.groupby(["case", "target"], sort=False):
        key = str(case_id), str(target)
        framework = results.targets[key[1]]["framework"]
        rows.setdefault(key[0], {"case": results.cases[key[0]], "cells": {}})["cells"][target] = {
            "outcome": worst(group["as_written"]),
            "dtypes": group[["dtype", "as_written", "rewritten"]].to_dict("records"),
            "causes": list(causes[key].values()),
            "rewrites": list(
                dict.fromkeys(results.rewrites[framework, api] for api in sorted(rewrites[key]))
            ),
            "reason": reasons.get(key, ""),
        }
    return list(rows.values())
