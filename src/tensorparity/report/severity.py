"""How much a difference matters. A verdict is about ordinary input in everyday dtypes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from tensorparity.results.record import Finding, ItemRecord

EVERYDAY_DTYPES = ("float32", "int64", "bool")
# Worst first.
SEVERITIES = {
    "silent": "Silently wrong on ordinary input",
    "crash": "Crashes or hangs on ordinary input",
    "error": "Raises on ordinary input",
    "missing": "Missing",
    "dtype": "Only in other dtypes",
    "edge": "Only on edge input",
}
MINOR = ("dtype", "edge")
_BY_OUTCOME = {"differs": "silent", "crashes": "crash", "timeout": "crash", "missing": "missing"}


def deciding(items: Iterable[ItemRecord]) -> set[tuple[str, str]]:
    """The cases and dtypes that verdicts rest on. A case with no everyday dtype counts in those it has."""
    dtypes = defaultdict(set)
    for item in items:
        dtypes[item["case"]].add(item["dtype"])
    return {(case, d) for case, own in dtypes.items() for d in own.intersection(EVERYDAY_DTYPES) or own}


def outcome_of(finding: Finding) -> str:
    """In the run that shows it: the library can be silently wrong where the native call is missing."""
    return finding["rewritten"] if finding["run"] == "rewritten" else finding["as_written"]


def severity_of(finding: Finding, decides: bool) -> str:
    if finding["inputs"] != "ordinary":
        return "edge"
    return _BY_OUTCOME.get(outcome_of(finding), "error") if decides else "dtype"
