"""A fix in one line, for the summaries of `audit` and `check_port`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from tensorparity.engine.library_usage import library_in
from tensorparity.report.worked_examples import worked_examples


def native(api: str, known: Mapping[str, Any]) -> str:
    """In the framework's own words, if one has been run for this very API."""
    pairs = [(known["fix"]["instead_of"], known["fix"]["write"])] if "fix" in known else []
    if example := worked_examples().get(known["id"]):
        lines = zip(example.code.splitlines(), example.write.splitlines(), strict=False)
        pairs = [*lines, *pairs]
    name = api.rpartition(".")[2]
    spelled = r"\[" if name.endswith("item__") else rf"\.{re.escape(name)}\b"
    fitting = [pair for pair in pairs if re.search(spelled, pair[0])]
    return next((f"write `{new}` for `{old}`" for old, new in fitting if old != new), "")


def rewritten(source: str) -> str:
    if not library_in(source):
        return "the adapter's rewrite"
    statements = [line.partition("  #")[0] for line in source.splitlines() if "(...)" not in line]
    return f"`{'; '.join(statements)}`"
