"""Drafts known-difference entries from new findings. A draft does not load until it has a summary."""

from __future__ import annotations

import ast
import contextlib
import re
from typing import Any

import tomlkit

from tensorparity.report.tables import cells
from tensorparity.results.record import Finding
from tensorparity.results.store import Results


def draft_known_file(results: Results, target: str) -> str:
    framework = results.targets[target]["framework"]
    entries: dict[str, Any] = {}
    for case, item, cell in cells(results):
        for finding in cell["findings"] if cell["target"] == target else ():
            name = "-".join(
                [framework, case["id"], item["dtype"], finding["aspect"], finding["test"]["part"]]
            )
            name = re.sub(r"[^\w.-]+", "_", name)
            if not finding["known"] and name not in entries:
                entries[name] = _entry(name, case["id"], item["dtype"], finding)
    return tomlkit.dumps({"format": 1, "framework": framework, "difference": list(entries.values())})


def _entry(name: str, case: str, dtype: str, finding: Finding) -> dict[str, Any]:
    witness = tomlkit.inline_table()
    witness.update({"case": case, "dtype": dtype, "class": finding["inputs"]})
    for input_name, literal in finding["arguments"].items():
        with contextlib.suppress(ValueError, TypeError):  # TOML has no None, so the case's own value stands
            witness[input_name] = _witness_input(literal)
    return {
        "id": name,
        "kind": "missing" if finding["as_written"] == "missing" else "defect",
        "summary": _commented("", f"Write the cause. Seen: {finding['message']}"),
        "cases": [case],
        "dtypes": [dtype],
        "aspect": finding["aspect"],
        **({"survives_rewrite": True} if finding["run"] == "rewritten" else {}),
        **_symptom(finding),
        "witness": witness,
    }


def _witness_input(literal: dict[str, Any]) -> Any:
    if "python" in literal:
        return ast.literal_eval(literal["python"])
    table = tomlkit.inline_table()
    table.update({"shape": literal["shape"], "values": literal["values"]})
    return table


def _symptom(finding: Finding) -> dict[str, Any]:
    part, message = finding["test"]["part"], finding["message"]
    if part in ("dtype", "shape"):
        return {part: message.partition(f" has {part} ")[2].partition(", not ")[0]}
    if part == "values":
        return {
            "when": _commented("", "Mark the elements where it happens, from the inputs and `ref`"),
            "values": _commented("", "Model what comes out there"),
        }
    return {"message": re.escape(message.partition(", ")[0][:120]).replace("\\ ", " ")}


def _commented(value: str, comment: str) -> Any:
    return tomlkit.item(value).comment("".join(c if c.isprintable() else " " for c in comment))
