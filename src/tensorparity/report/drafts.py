"""Drafts known-difference entries from new findings. A draft does not load until it has a summary."""

from __future__ import annotations

import ast
import contextlib
import math
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import tomlkit

from tensorparity.results.record import INTERMITTENT, Cell, Finding
from tensorparity.results.store import Results

_ROUNDING = 1e-3  # of the right value: past this, an answer is another one and not a coarser one


@dataclass(frozen=True)
class _New:
    case: str
    dtype: str
    finding: Finding
    devices: tuple[str, ...]
    on_other_device: str  # the entry that explains the same there, if one does

    @property
    def message(self) -> str:
        return self.finding["message"].removesuffix(INTERMITTENT)


def draft_known_file(results: Results, target: str) -> str:
    """One entry for each group of findings that look like one cause."""
    framework = results.targets[target]["framework"]
    groups: dict[tuple[Any, ...], list[_New]] = defaultdict(list)
    for item in results.items():
        api = results.counted_as[results.cases[item["case"]]["api"]]
        cells = {cell["target"]: cell for cell in item["cells"]}
        for finding in cells[target]["findings"] if target in cells else ():
            if not finding["known"]:
                new = _New(item["case"], item["dtype"], finding, *_scope(results, target, cells, finding))
                groups[new.devices, _cause(new, api)].append(new)
    entries: dict[str, Any] = {}
    for (devices, cause), group in groups.items():
        stem = re.sub(r"[^\w.]+", "-", " ".join([framework, *devices, cause])).strip("-").lower()[:70]
        name = stem if stem not in entries else f"{stem}-{len(entries)}"
        entries[name] = _entry(name, group)
    return tomlkit.dumps({"format": 2, "framework": framework, "difference": list(entries.values())})


def _scope(
    results: Results, target: str, cells: dict[str, Cell], finding: Finding
) -> tuple[tuple[str, ...], str]:
    """An entry with no `devices` must show on the CPU, so what only a GPU has shown must name it."""
    own = results.targets[target]
    kind = own["device"].partition(":")[0]
    twins = [
        cells[name]
        for name, other in results.targets.items()
        if other["framework"] == own["framework"] and not other["device"].startswith(kind)
        if name in cells and cells[name]["as_written"] != "not_run"
    ]
    alike = [
        other["known"] for twin in twins for other in twin["findings"] if _place(other) == _place(finding)
    ]
    everywhere = "" in alike or (kind == "cpu" and not twins)
    return () if everywhere else (kind,), next(filter(None, alike), "")


def _place(finding: Finding) -> tuple[str, str, str]:
    return finding["aspect"], finding["inputs"], finding["run"]


def _cause(new: _New, api: str) -> str:
    """Findings with the same words here share an entry."""
    part, message = new.finding["test"]["part"], new.message
    if part == "dtype":
        return f"gives {_wrong_form(new)}"
    if part == "shape":
        return f"{api} shape {_wrong_form(new)}"
    if part != "values":
        return _message_pattern(message).replace(".*", " ")
    if new.finding["inputs"] == "subnormal":
        return "subnormals"
    with contextlib.suppress(ValueError):
        got, right = map(float, message.rpartition(" is ")[2].split(", not "))
        if math.isclose(got, right, rel_tol=_ROUNDING):
            return f"loses digits in {new.dtype}"
    return f"{api} on {'ordinary' if new.finding['inputs'] in ('ordinary', 'long') else 'edge'} input"


def _entry(name: str, group: list[_New]) -> dict[str, Any]:
    first = min(group, key=lambda new: (new.finding["inputs"] != "ordinary", len(new.finding["shown"])))
    findings = [new.finding for new in group]
    runs = {finding["run"] for finding in findings}
    related = ", ".join(sorted({new.on_other_device for new in group} - {""}))
    advice = f"The other device has {related} here: if that is the cause, add this device to it. " * bool(
        related
    )
    return {
        "id": name,
        "kind": "missing" if first.finding["as_written"] == "missing" else "defect",
        "summary": _commented(
            "", f"{advice}Write the cause. {len(group)} findings, such as: {first.message}"
        ),
        **({"varies": True} if any(f["message"].endswith(INTERMITTENT) for f in findings) else {}),
        "cases": sorted({new.case for new in group}),
        "dtypes": sorted({new.dtype for new in group}),
        **({"devices": list(first.devices)} if first.devices else {}),
        "aspect": sorted({finding["aspect"] for finding in findings}),
        **({"survives_rewrite": True} if len(runs) > 1 else {}),
        **({"only_rewritten": True} if runs == {"rewritten"} else {}),
        **_symptom(first),
        "witness": _witness(first),
    }


def _witness(new: _New) -> Any:
    witness = tomlkit.inline_table()
    witness.update({"case": new.case, "dtype": new.dtype, "class": new.finding["inputs"]})
    witness.update({"call": new.finding["call"]} if "call" in new.finding else {})
    for name, literal in new.finding["arguments"].items():
        with contextlib.suppress(ValueError, TypeError):  # TOML has no None, so the case's own value stands
            witness[name] = _witness_input(literal)
    return witness


def _witness_input(literal: dict[str, Any]) -> Any:
    if "python" in literal:
        return ast.literal_eval(literal["python"])
    table = tomlkit.inline_table()
    table.update({"shape": literal["shape"], "values": literal["values"]})
    return table


def _symptom(new: _New) -> dict[str, Any]:
    part = new.finding["test"]["part"]
    if part in ("dtype", "shape"):
        return {part: _wrong_form(new)}
    if part == "values":
        return {
            "when": _commented("", "Mark the elements where it happens, from the inputs and `ref`"),
            "values": _commented("", "Model what comes out there"),
        }
    return {"message": _message_pattern(new.message)}


def _wrong_form(new: _New) -> str:
    return new.message.partition(f" has {new.finding['test']['part']} ")[2].partition(", not ")[0]


def _message_pattern(message: str) -> str:
    """Quoted names and numbers differ from call to call, where the cause does not."""
    parts = re.split(r"""['"][\w.:]+['"]|\b\d+\b""", message.partition(", ")[0][:120])
    return ".*".join(re.escape(part).replace("\\ ", " ") for part in parts)


def _commented(value: str, comment: str) -> Any:
    return tomlkit.item(value).comment("".join(c if c.isprintable() else " " for c in comment))
