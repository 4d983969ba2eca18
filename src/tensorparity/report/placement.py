"""The tables of the devices page."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from tensorparity.report.guide import Guide
from tensorparity.results.record import AGREEING, CaseRecord, worst
from tensorparity.results.store import Results


def placement_cases(by_api: Mapping[str, Guide]) -> list[tuple[Guide, CaseRecord]]:
    return [(guide, case) for guide in by_api.values() for case in guide.calls if case["family"] == "devices"]


def round_trips(results: Results, matrix: pd.DataFrame) -> dict[str, dict[str, dict[str, Any]]]:
    """By route, then from, then to."""
    trips: dict[str, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    wanted = [name for name, case in results.cases.items() if case["guest"]]
    for (case_id, target), group in matrix[matrix["case"].isin(wanted)].groupby(["case", "target"]):
        case = results.cases[str(case_id)]
        others = group[~group["as_written"].isin(AGREEING)].groupby("as_written")["dtype"].agg(", ".join)
        route = case["id"].removeprefix("round_trip-").removesuffix(f"-via-{case['guest']}")
        trips[route][str(target)][case["guest"]] = {
            "as_written": worst(group["as_written"]),
            "rewritten": worst(group["rewritten"].where(group["rewritten"] != "", group["as_written"])),
            "others": others.to_dict(),
            "reason": max(group["reason"]),
        }
    return trips
