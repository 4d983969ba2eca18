"""A finding's input and answers, short enough to read at a glance, and as a bug report."""

from __future__ import annotations

import re

from tensorparity.core.text import escaped, fenced
from tensorparity.report.causes import Cause, versions_of
from tensorparity.report.guide import Sight, is_subtle
from tensorparity.report.wording import framework_name
from tensorparity.results.record import TargetRecord

_LONG_NUMBER = re.compile(r"\d\.\d{5,}(?:e[-+]\d+)?|\d{2,4}\.\d{4,}")


def answers(sight: Sight, exact: bool = False) -> dict[str, str]:
    """By label. Numbers are rounded, unless that would hide the difference or an edge of the input."""
    finding = sight.finding
    got = finding["answers"].get(sight.target, "")
    rows = {"input": finding["shown"], "expected": finding["expected"], "got": got}
    short = {label: _LONG_NUMBER.sub(lambda m: f"{float(m[0]):.4g}", text) for label, text in rows.items()}
    keep = exact or finding["inputs"] != "ordinary" or is_subtle(finding) or short["expected"] == short["got"]
    return {label: text for label, text in (rows if keep else short).items() if text}


def bug_report(cause: Cause) -> str:
    """In Markdown. Empty where the framework is not at fault: for a convention, or in the library alone."""
    sight = cause.native_sight
    if sight is None or cause.kind not in ("defect", "new"):
        return ""
    target = cause.results.targets[sight.target]
    module, rows = target["framework"], answers(sight, exact=True)
    swapped = f" Here `torch` stands for `{module}`, and `F` for its neural network functions."
    parts = [
        f"### {escaped(sight.summary)}",
        f"{escaped(_environment(target))} {versions_of(cause.known) if cause.known else ''}".strip(),
        f"This call shows it.{swapped * (module != 'torch')}",
        fenced(sight.call, "python"),
        fenced("\n".join(f"{label:<9} {text}" for label, text in rows.items())),
        f"In short: {escaped(sight.finding['message'])}",
        f"The attached `{sight.repro.rpartition('/')[2]}` has the whole input, and exits 1 if it differs.",
    ]
    return "\n\n".join(parts)


def _environment(target: TargetRecord) -> str:
    facts = target["facts"]
    versions = [f"{name} {facts[name.lower()]}" for name in ("Python", "NumPy") if name.lower() in facts]
    details = ", ".join([str(facts.get("card", target["cpu"])), *versions])
    return f"{framework_name(target['framework'])} {target['version']} on {target['device']} ({details})."
