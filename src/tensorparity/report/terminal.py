"""The text that a run prints."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from tensorparity.report.model_table import model_rows
from tensorparity.results.record import AGREEING, OUTCOMES, Finding, TargetRecord, at_best
from tensorparity.results.store import Results

NO_GUEST = "in the same interpreter"


def describe_finding(target: str, finding: Finding) -> str:
    run = ", rewritten" if finding["run"] == "rewritten" else ""
    rows = {"input": finding["shown"] or "none", "expected": finding["expected"], **finding["answers"]}
    rows = ({"call": finding["call"]} if "call" in finding else {}) | rows
    width = max(map(len, rows))
    return "\n".join(
        [
            f"NEW on {target}{run}, {finding['aspect']}, {finding['inputs']} input: {finding['message']}",
            *(f"  {name:<{width}}  {text}" for name, text in rows.items()),
        ]
    )


def platform_caveat(target: TargetRecord) -> str:
    if target["facts"].get("confirmed", True):
        return ""
    return (
        f"The known differences have not been confirmed on this platform ({target['facts']['platform']}), "
        "so the cause may lie in it."
    )


def summary(results: Results) -> Iterator[str]:
    """A line for each target, counting cells: one case on one dtype."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    apis: dict[str, set[str]] = defaultdict(set)
    round_trips_left_out: dict[str, Counter[str]] = defaultdict(Counter)
    for item in results.items():
        for cell in item["cells"]:
            count = counts[cell["target"]]
            count[cell["as_written"]] += 1
            count["mended"] += cell["as_written"] not in AGREEING and cell["rewritten"] in AGREEING
            count["new"] += sum(not finding["known"] for finding in cell["findings"])
            count["stale"] += len(cell["stale"])
            count["failed fixes"] += len(cell.get("failed_fixes", ()))
            if NO_GUEST in cell["reason"]:
                round_trips_left_out[cell["target"]][cell["reason"]] += 1
            api = results.counted_api(results.cases[item["case"]]["api"])
            if api and at_best(cell) != "not_run":
                apis[cell["target"]].add(api)
    models = model_rows(
        results, results.items_of({n for n, case in results.cases.items() if case["kind"] == "model"})
    )
    for name, target in results.targets.items():
        if target["unavailable"]:
            yield f"{name}: not run: {target['unavailable']}"
            continue
        count = counts[name]
        order = (*AGREEING, *(outcome for outcome in OUTCOMES if outcome not in AGREEING))
        outcomes = ", ".join(f"{count[outcome]} {outcome}" for outcome in order if count[outcome])
        line = f"{name} {target['version']}, {len(apis[name])} of {len(results.families)} APIs: {outcomes}"
        if count["mended"]:
            line += f"; a rewrite mends {count['mended']}"
        if count["failed fixes"]:
            line += f"; {count['failed fixes']} native fixes FAIL"
        if count["new"] or count["stale"]:
            drift = "" if target["pinned"] else " (drift: this version is not the pinned one)"
            line += f"; {count['new']} NEW, {count['stale']} STALE{drift}"
            line += f". {caveat}" if (caveat := platform_caveat(target)) else ""
        yield line
        ran = [model.targets[name].outcome for model in models if name in model.targets]
        if set(ran) - {"baseline", "not_run"}:
            yield f"{name}: {ran.count('same')} of {len(ran)} whole models train as in PyTorch"
        for reason, cells in round_trips_left_out[name].items():
            yield f"{name}: {cells} round trips did not run: {reason}"
