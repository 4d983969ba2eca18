"""Joins shards of a run, or runs of different targets, into one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tensorparity.core.errors import InputError
from tensorparity.results.record import Cell, at_best, identity, not_run_cell
from tensorparity.results.store import Results

_ORDER = ("target", "known", "rewrite", "signature", "case", "item")


def merge(runs: Sequence[Results]) -> list[Mapping[str, Any]]:
    """The records of one run, in an order that does not depend on how the work was split."""
    first = runs[0]
    merged: dict[tuple[str, ...], Any] = {}
    for run in runs:
        if run.run["profile"] != first.run["profile"]:
            profiles = f"{first.run['profile']} in {first.path}, {run.run['profile']} in {run.path}"
            raise InputError(f"cannot merge runs of different profiles: {profiles}")
        for record in run.records():
            if record["type"] in _ORDER:
                key = identity(record)
                merged[key] = _join(merged[key], record, run) if key in merged else record
    items = [record for record in merged.values() if record["type"] == "item"]
    _mark_absent_targets(items, sorted(key[1] for key in merged if key[0] == "target"))
    gaps = [f"{run.path.parent.name}: {run.end['reason']}" for run in runs if not run.complete]
    gaps += _missing_shards(runs)
    selections = dict.fromkeys(run.run["selection"] for run in runs)
    header = {**first.run, "shard": "", "selection": " | ".join(filter(None, selections))}
    return [
        header | {"started": min(run.run["started"] for run in runs)},
        *(merged[key] for key in sorted(merged, key=lambda key: (_ORDER.index(key[0]), key))),
        {"type": "end", "complete": not gaps, "reason": "; ".join(gaps)},
    ]


def _join(old: Any, new: Any, run: Results) -> Any:
    kind = old["type"]
    if kind == "target":
        if old["version"] and new["version"] and old["version"] != new["version"]:
            raise InputError(
                f"cannot merge different versions of {old['name']}: {run.path} has {new['version']}, "
                f"and an earlier file has {old['version']}"
            )
        return new if old["unavailable"] else old
    if kind == "case" and old["program"] != new["program"]:
        raise InputError(f"cannot merge: the case {old['id']} is another program in {run.path}")
    if kind != "item":
        return old
    cells = {cell["target"]: cell for cell in old["cells"]}
    for cell in new["cells"]:
        earlier = cells.setdefault(cell["target"], cell)
        if at_best(earlier) == "not_run":
            cells[cell["target"]] = cell
        elif at_best(cell) != "not_run" and _outcomes(cell) != _outcomes(earlier):
            raise InputError(
                f"cannot merge: {run.path} and an earlier file both ran {old['case']} ({old['dtype']}) "
                f"on {cell['target']}, with different outcomes"
            )
    pairs = {tuple(pair[:2]): pair for pair in (*new["pairs"], *old["pairs"])}
    errors = list(dict.fromkeys(old["errors"] + new["errors"]))
    return old | {"cells": list(cells.values()), "pairs": list(pairs.values()), "errors": errors}


def _outcomes(cell: Cell) -> tuple[str, str]:
    return cell["as_written"], cell["rewritten"]


def _mark_absent_targets(items: list[Any], targets: list[str]) -> None:
    for item in items:
        present = {cell["target"] for cell in item["cells"]}
        item["cells"] += [not_run_cell(t, "in none of the merged runs") for t in targets if t not in present]


def _missing_shards(runs: Sequence[Results]) -> list[str]:
    """For each target, the parts of a split run that no file holds."""
    gaps: dict[str, None] = {}
    for target in dict.fromkeys(name for run in runs for name in run.targets):
        shards = {run.run["shard"] for run in runs if target in run.targets}
        counts = {int(shard.partition("/")[2]) for shard in shards if shard}
        absent = [[f"{i}/{n}" for i in range(1, n + 1) if f"{i}/{n}" not in shards] for n in sorted(counts)]
        if "" not in shards and all(absent):
            gaps[f"shard {', '.join(absent[0])} is missing"] = None
    return list(gaps)
