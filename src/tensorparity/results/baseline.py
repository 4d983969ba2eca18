"""Whether a run agrees with the committed baseline."""

from __future__ import annotations

from tensorparity.core.errors import InputError
from tensorparity.results.record import Cell, at_best, worst
from tensorparity.results.store import Results


def require_baseline_quality(run: Results) -> None:
    cells = [cell for item in run.items() for cell in item["cells"]]
    flaws = {
        f"it is incomplete ({run.end['reason']})": not run.complete,
        "it is not of the full or the gate profile": run.run["profile"] not in ("full", "gate")
        or run.run["seed"] != 0,
        "it is of a part of the catalogue": run.run["selection"] or run.run["shard"],
        "a target could not run": any(target["unavailable"] for target in run.targets.values()),
        "a framework is not at its pinned version": not all(t["pinned"] for t in run.targets.values()),
        "a native fix fails": any(cell.get("failed_fixes") for cell in cells),
        "it has new or stale differences": any(
            cell["stale"] or any(not finding["known"] for finding in cell["findings"]) for cell in cells
        ),
    }
    if found := [flaw for flaw, present in flaws.items() if present]:
        raise InputError(f"{run.path} cannot be the baseline: {'; '.join(found)}")


def disagreements(run: Results, baseline: Results) -> list[str]:
    """A cell that has a cause which varies between machines may have either outcome."""
    varying = {name for name, known in (baseline.known | run.known).items() if known["varies"]}
    now, then = run.cells(), baseline.cells()
    is_share = run.run["profile"] != baseline.run["profile"]
    whole = not (run.run["selection"] or run.run["shard"] or is_share)
    lines = []
    for key in sorted(now.keys() | {key for key in then if whole and key[2] in run.targets}):
        versions = [cells.get(key) for cells in (then, now)]
        causes = {finding["known"] for cell in filter(None, versions) for finding in cell["findings"]}
        before, after = (f"{c['as_written']}/{c['rewritten'] or '-'}" if c else "absent" for c in versions)
        if is_share and key in then and _is_within(now[key], then[key]):
            continue
        if before != after and not (causes & varying and all(versions)):
            lines.append(f"{' '.join(key)}: {before} in the baseline, {after} in the run")
    return lines


def _is_within(share: Cell, whole: Cell) -> bool:
    """A share of a cell's inputs may show less than all of them, and never more."""
    outcomes = (share["as_written"], whole["as_written"]), (at_best(share), at_best(whole))
    return share["examples"] < whole["examples"] and all(worst(pair) == pair[1] for pair in outcomes)
