"""The static site: overview, causes, matrix, a page for each API, and devices."""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from tensorparity.report import overview
from tensorparity.report.file_names import api_page
from tensorparity.report.guide import ALL_INPUT, Guide, Sight, guides
from tensorparity.report.model_table import model_rows
from tensorparity.report.parameters import parameter_rows, signature_text
from tensorparity.report.templating import ASSETS, template
from tensorparity.results.record import AGREEING, OUTCOMES, worst
from tensorparity.results.store import Results


def write_site(results: Results, matrix: pd.DataFrame, folder: Path) -> None:
    by_api = guides(results, results.items())
    targets = results.target_names

    def write(path: str, name: str, **content: Any) -> None:
        page = template(name).render(
            results=results, targets=targets, root="../" * path.count("/"), **content
        )
        (folder / path).write_text(page, encoding="utf-8", errors="replace")

    shutil.copytree(ASSETS, folder / "assets")
    (folder / "api").mkdir()
    causes = _causes(by_api)
    write("index.html", "overview.html", causes=causes, **_overview(results, by_api))
    write("causes.html", "causes.html", causes=causes)
    write("matrix.html", "matrix.html", data=matrix_data(results, by_api), models=model_rows(results))
    write("devices.html", "devices.html", **_devices(results, matrix))
    for api, guide in by_api.items():
        write(api_page(api), "api.html", guide=guide, rows_of=parameter_rows, text_of=signature_text)


def matrix_data(results: Results, by_api: Mapping[str, Guide]) -> dict[str, Any]:
    """What assets/matrix.js draws. An entry is [target, dtype, as written, rewritten, aspects]."""
    frameworks = {target["framework"] for target in results.targets.values()}
    rows = []
    for api, guide in by_api.items():
        signatures = (results.signatures.get((framework, api)) for framework in sorted(frameworks))
        entries = [
            [target, dtype, row[ALL_INPUT].as_written, row[ALL_INPUT].rewritten, sorted(on.aspects[dtype])]
            for target, on in guide.targets.items()
            for dtype, row in on.outcomes.items()
        ]
        rows.append(
            {
                "api": api,
                "page": api_page(api),
                "names": sorted({signature["name"] for signature in signatures if signature} - {"", api}),
                "families": sorted({case["family"] for case in guide.cases.values()}),
                "entries": entries,
            }
        )
    return {"targets": results.target_names, "outcomes": OUTCOMES, "rows": rows}


def _overview(results: Results, by_api: Mapping[str, Guide]) -> dict[str, Any]:
    table = overview.standings(results, by_api)
    everyday = table[table["scope"] == overview.EVERYDAY]
    return {
        "labels": overview.STANDINGS,
        "scopes": list(overview.SCOPES),
        "counts": overview.counts(table, "scope", "target").to_dict("index"),
        "families": sorted(set(everyday["family"])),
        "by_family": overview.counts(everyday, "family", "target").to_dict("index"),
        "pairs": overview.agreement(results).to_dict("records"),
    }


def _causes(by_api: Mapping[str, Guide]) -> dict[str, list[tuple[Sight, list[str]]]]:
    """By heading: each cause's plainest sight, and the APIs that it touches."""
    sights: dict[str, list[Sight]] = defaultdict(list)
    for guide in by_api.values():
        for target, on in guide.targets.items():
            for cause, sight in on.sights.items():
                sights[cause if sight.known else f"{target} {cause}"].append(sight)
    headings = (
        "New, and not yet explained",
        "Silent wrong answers on ordinary input",
        "Silent wrong answers on edge input",
        "Errors and crashes",
        "Missing calls",
    )
    causes: dict[str, list[tuple[Sight, list[str]]]] = {heading: [] for heading in headings}
    for group in sights.values():
        best = min(group, key=lambda sight: sight.rank)
        edge, missing = best.finding["inputs"] != "ordinary", best.finding["as_written"] == "missing"
        heading = headings[0 if best.known is None else 1 + edge if best.silent else 3 + missing]
        causes[heading].append((best, sorted({sight.case["api"] for sight in group})))
    for listed in causes.values():
        listed.sort(key=lambda cause: (cause[0].dtype != "float32", -len(cause[1]), cause[0].repro))
    return {heading: listed for heading, listed in causes.items() if listed}


def _devices(results: Results, matrix: pd.DataFrame) -> dict[str, Any]:
    """Placement by case and target; round trips by route, then from, then to."""
    placement: dict[str, dict[str, Any]] = defaultdict(dict)
    trips: dict[str, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    wanted = [name for name, case in results.cases.items() if case["guest"] or case["family"] == "devices"]
    reasons = {
        (i["case"], c["target"]): c["reason"] for i in results.items_of(set(wanted)) for c in i["cells"]
    }
    for (case_id, target), group in matrix[matrix["case"].isin(wanted)].groupby(["case", "target"]):
        case = results.cases[str(case_id)]
        others = group[~group["as_written"].isin(AGREEING)].groupby("as_written")["dtype"].agg(", ".join)
        cell = {
            "as_written": worst(group["as_written"]),
            "rewritten": worst(group["rewritten"].where(group["rewritten"] != "", group["as_written"])),
            "others": others.to_dict(),
            "reason": reasons[case["id"], str(target)],
        }
        if case["guest"]:
            route = case["id"].removeprefix("round_trip-").removesuffix(f"-via-{case['guest']}")
            trips[route][str(target)][case["guest"]] = cell
        else:
            placement[case["id"]][str(target)] = cell
    guests = sorted({results.cases[name]["guest"] for name in wanted} - {""})
    return {"placement": placement, "trips": trips, "guests": guests}
