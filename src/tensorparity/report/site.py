"""The static site: an overview, the matrix, the causes, devices, a key, and a page for each API and cause."""

from __future__ import annotations

import shutil
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tensorparity.case.model import ASPECTS, INPUT_CLASSES
from tensorparity.report import device_mapping, measurements, overview, wording
from tensorparity.report.answers import answers, bug_report
from tensorparity.report.causes import Cause, causes, versions_of, worst_first
from tensorparity.report.file_names import api_page, cause_page
from tensorparity.report.guide import Guide, guides
from tensorparity.report.matrix_data import matrix_data
from tensorparity.report.model_table import model_rows
from tensorparity.report.parameter_table import parameter_table
from tensorparity.report.parameters import signature_text
from tensorparity.report.placement import placement_cases, round_trips
from tensorparity.report.remedies import how_rewritten, remedies
from tensorparity.report.search import names_by_api
from tensorparity.report.severity import EVERYDAY_DTYPES, SEVERITIES
from tensorparity.report.templating import ASSETS, template
from tensorparity.report.worked_examples import met_once_renamed
from tensorparity.results.record import ItemRecord
from tensorparity.results.store import Results


def write_site(results: Results, items: Sequence[ItemRecord], matrix: pd.DataFrame, folder: Path) -> None:
    by_api = guides(results, items)
    by_cause, standings = causes(results, by_api), overview.standings(matrix)
    shared = {
        "results": results,
        "targets": results.target_names,
        "ported": _ported(results),
        "how": {target: how_rewritten(results, target) for target in results.targets},
        "causes": by_cause,
        "guides": by_api,
        "severities": SEVERITIES,
        "standings": overview.STANDINGS,
        "mapping": device_mapping,
        "wording": wording,
        "answers": answers,
        "versions_of": versions_of,
    }

    def write(path: str, name: str, **content: Any) -> None:
        page = template(name).render(shared, root="../" * path.count("/"), **content)
        (folder / path).write_text(page, encoding="utf-8", errors="replace")

    shutil.copytree(ASSETS, folder / "assets")
    write("index.html", "overview.html", **_overview(results, items, matrix, standings, by_cause))
    met_by = {trap.cause.id: trap.models for trap in measurements.traps(by_cause)}
    listed = worst_first(by_cause.values(), met_by)
    write("causes.html", "causes.html", listed=listed, met_by=met_by, names=names_by_api(results))
    choices = {"dtypes": sorted(set(matrix["dtype"])), "aspects": ASPECTS, "classes": INPUT_CLASSES}
    data = matrix_data(results, by_api, standings)
    write("matrix.html", "matrix.html", data=data, pairs=_agreement(items), **choices)
    write(
        "devices.html", "devices.html", placement=placement_cases(by_api), trips=round_trips(results, matrix)
    )
    write("key.html", "key.html", everyday=EVERYDAY_DTYPES)
    (folder / "api").mkdir()
    spellings = defaultdict(list)
    for api in by_api:
        spellings[results.counted_as[api]].append(api)
    for api, guide in by_api.items():
        write(api_page(api), "api.html", spellings=spellings[results.counted_as[api]], **_api(results, guide))
    (folder / "cause").mkdir()
    for name, cause in by_cause.items():
        write(
            cause_page(name), "cause.html", cause=cause, report=bug_report(cause), models=met_by.get(name, [])
        )


def _ported(results: Results) -> list[str]:
    """The targets that code is ported to; PyTorch's where the run has no other."""
    others = [name for name in results.target_names if results.targets[name]["framework"] != "torch"]
    return others or results.target_names


def _overview(
    results: Results,
    items: Sequence[ItemRecord],
    matrix: pd.DataFrame,
    standings: pd.DataFrame,
    by_cause: Mapping[str, Cause],
) -> dict[str, Any]:
    traps, met = defaultdict(list), defaultdict(list)
    for trap in measurements.traps(by_cause):
        traps[trap.cause.framework].append(trap)
        for model in trap.models:
            met[model, trap.cause.framework].append(trap)
    scores = measurements.outside_scores()
    frameworks = {target["framework"] for target in results.targets.values()}
    return {
        "tallies": overview.tallies(standings),
        "by_family": {family: overview.tallies(rows) for family, rows in standings.groupby("api_family")},
        "traps": traps,
        "traps_shown": measurements.TRAPS_SHOWN,
        "met": met,
        "models": model_rows(results, items),
        "scores": scores,
        "scored": sorted({name for row in scores.values() for name in row} & frameworks),
        "gaps": overview.gaps(matrix),
        "has_gpu": any(t["device"] != "cpu" and not t["unavailable"] for t in results.targets.values()),
    }


def _api(results: Results, guide: Guide) -> dict[str, Any]:
    return {
        "guide": guide,
        "text_of": signature_text,
        "remedies": {target: remedies(results, guide, target) for target in guide.targets},
        "renamed": {target: met_once_renamed(results, guide.api, target) for target in guide.targets},
        "parameters": {target: parameter_table(results, guide, target) for target in guide.targets},
    }


def _agreement(items: Sequence[ItemRecord]) -> list[tuple[str, str, int, int]]:
    """For each pair of targets, the examples on which they agree, and those that both ran."""
    agreeing: Counter[tuple[str, str]] = Counter()
    ran: Counter[tuple[str, str]] = Counter()
    for first, second, agree, both in (pair for item in items for pair in item["pairs"]):
        key = min(first, second), max(first, second)
        agreeing[key] += agree
        ran[key] += both
    return [(*key, agreeing[key], ran[key]) for key in sorted(+ran)]
