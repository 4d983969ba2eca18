"""What changed between two runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tensorparity.core.errors import InputError, unknown
from tensorparity.results.record import AGREEING, Cell, Finding, at_best, not_run_cell
from tensorparity.results.store import Results

KINDS = ("broke", "fixed", "changed", "left untested", "newly tested")


@dataclass(frozen=True)
class Change:
    case: str
    dtype: str
    target: str
    before: Cell
    after: Cell
    detail: str


@dataclass(frozen=True)
class Diff:
    versions: list[str]
    warnings: list[str]
    changes: dict[str, list[Change]]
    unchanged: int

    @property
    def totals(self) -> str:
        counts = ", ".join(f"{len(changes)} {kind}" for kind, changes in self.changes.items())
        return f"Cells: {counts}, {self.unchanged} as before."


def compare_runs(old: Results, new: Results, pair: Sequence[str] = ()) -> Diff:
    """Each target with itself, or only the old run's first of `pair` with the new run's second."""
    before, after = old.cells(), new.cells()
    versions = {
        name: (_version(old, name), _version(new, name)) for name in sorted({*old.targets, *new.targets})
    }
    if pair:
        name = " -> ".join(pair)
        before, after = _only(old, pair[0], name), _only(new, pair[1], name)
        versions = {name: (_version(old, pair[0]), _version(new, pair[1]))}
    ran = [{key for key, cell in cells.items() if at_best(cell) != "not_run"} for cells in (before, after)]
    if not ran[0] & ran[1]:
        raise InputError(
            f"{old.path} and {new.path} ran no case on the same target, so nothing can be compared"
        )
    varying = {name for name, known in (old.known | new.known).items() if known["varies"]}
    changes: dict[str, list[Change]] = {kind: [] for kind in KINDS}
    unchanged = 0
    other_inputs = (old.run["profile"], old.run["seed"]) != (new.run["profile"], new.run["seed"])
    for key in sorted(ran[0] | ran[1]):
        then, now = (cells.get(key) or not_run_cell(key[2], "not in this run") for cells in (before, after))
        by_chance = other_inputs and len(set(versions[key[2]])) == 1
        if found := _classify(then, now, varying, by_chance):
            changes[found[0]].append(Change(*key, then, now, found[1]))
        else:
            unchanged += 1
    runs = {"old": old, "new": new}
    warnings = [
        f"The {age} run is incomplete: {r.end['reason']}" for age, r in runs.items() if not r.complete
    ]
    if other_inputs:
        warnings.append("The runs drew different inputs, so a rare difference may show in one of them alone.")
    return Diff(
        [f"{name}: {then} -> {now}" for name, (then, now) in versions.items()], warnings, changes, unchanged
    )


def _only(results: Results, target: str, name: str) -> dict[tuple[str, str, str], Cell]:
    if target not in results.targets:
        raise InputError(f"{results.path}: {unknown('target', target, results.targets)}")
    return {(case, dtype, name): cell for (case, dtype, on), cell in results.cells().items() if on == target}


def _version(results: Results, target: str) -> str:
    return (results.targets[target]["version"] if target in results.targets else "") or "not run"


def _classify(then: Cell, now: Cell, varying: set[str], by_chance: bool) -> tuple[str, str] | None:
    """`by_chance`: one version of a framework met different inputs."""
    if at_best(now) == "not_run":
        return "left untested", now["reason"]
    if at_best(then) == "not_run":
        return "newly tested", _detail(now["findings"])
    gained, lost = _only_in(now, then), _only_in(then, now)
    rises = [
        _harm(after) - _harm(before) for before, after in zip(_outcomes(then), _outcomes(now), strict=True)
    ]
    if (gained or lost) and all(finding["known"] in varying for finding in gained + lost):
        return ("changed", "depends on the machine") if any(rises) else None
    none_is_new = all(finding["known"] for finding in now["findings"])
    if by_chance and none_is_new and then["rewrites"] == now["rewrites"] and any(rises):
        return "changed", f"drawn in one run only: {_detail(gained + lost or now['findings'])}"
    # Where a call used to raise, its known flaws on edge input come to light; that breaks nothing.
    came_to_light = then["as_written"] not in (*AGREEING, "differs") and all(f["known"] for f in gained)
    unexplained = [finding for finding in gained if not finding["known"]]
    if unexplained or (max(rises) > 0 and not (came_to_light and lost and rises[1] <= 0)):
        return "broke", _detail(unexplained or gained or now["findings"])
    if min(rises) < 0 and max(rises) <= 0:
        return "fixed", "was: " + _detail(lost or then["findings"])
    if (then["as_written"], then["rewritten"]) != (now["as_written"], now["rewritten"]) or gained or lost:
        return "changed", f"now also: {_detail(gained)}" if gained else f"no longer: {_detail(lost)}"
    return None


def _outcomes(cell: Cell) -> tuple[str, str]:
    """The library also runs on what a framework cannot hold."""
    return at_best(cell) if cell["as_written"] == "not_run" else cell["as_written"], at_best(cell)


def _harm(outcome: str) -> int:
    return 0 if outcome in AGREEING else 2 if outcome == "differs" else 1


def _only_in(cell: Cell, other: Cell) -> list[Finding]:
    """Findings with a cause that the other cell lacks, on input where the other shows nothing alike."""
    causes = {finding["known"] for finding in other["findings"]} - {""}
    alike = {(f["aspect"], f["inputs"], f["run"], bool(f["known"])) for f in other["findings"]}
    return [
        f
        for f in cell["findings"]
        if f["known"] not in causes
        and not {(f["aspect"], f["inputs"], f["run"], known) for known in (False, bool(f["known"]))} & alike
    ]


def _detail(findings: list[Finding]) -> str:
    first = min(findings, key=lambda finding: finding["inputs"] != "ordinary", default=None)
    return (
        f"{first['aspect']} on {first['inputs']} input: {first['known'] or first['message']}" if first else ""
    )
