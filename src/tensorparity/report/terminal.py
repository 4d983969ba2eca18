"""The text that a run prints."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from tensorparity.results.record import AGREEING, OUTCOMES, Finding
from tensorparity.results.store import Results


def describe_finding(target: str, finding: Finding) -> str:
    run = " with its rewrites" if finding["run"] == "rewritten" else ""
    rows = {"input": finding["shown"] or "none", "expected": finding["expected"], **finding["answers"]}
    width = max(map(len, rows))
    return "\n".join(
        [
            f"NEW on {target}{run}, {finding['aspect']}, {finding['inputs']} input: {finding['message']}",
            *(f"  {name:<{width}}  {text}" for name, text in rows.items()),
        ]
    )


def summary(results: Results) -> Iterator[str]:
    """A line for each target, counting cells: one case on one dtype."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    apis: dict[str, set[str]] = defaultdict(set)
    for item in results.items():
        for cell in item["cells"]:
            count = counts[cell["target"]]
            count[cell["as_written"]] += 1
            count["mended"] += cell["as_written"] not in AGREEING and cell["rewritten"] in AGREEING
            count["new"] += sum(not finding["known"] for finding in cell["findings"])
            count["stale"] += len(cell["stale"])
            api = results.counted_as[results.cases[item["case"]]["api"]]
            if cell["as_written"] != "not_run" and not api.startswith("tensorparity."):
                apis[cell["target"]].add(api)
    for name, target in results.targets.items():
        if target["unavailable"]:
            yield f"{name}: not run: {target['unavailable']}"
            continue
        count = counts[name]
        order = (*AGREEING, *(outcome for outcome in OUTCOMES if outcome not in AGREEING))
        outcomes = ", ".join(f"{count[outcome]} {outcome}" for outcome in order if count[outcome])
        line = f"{name} {target['version']}, {len(apis[name])} APIs: {outcomes}"
        if count["mended"]:
            line += f"; a rewrite mends {count['mended']}"
        if count["new"] or count["stale"]:
            drift = "" if target["pinned"] else " (drift: this version is not the pinned one)"
            line += f"; {count['new']} NEW, {count['stale']} STALE{drift}"
        yield line
