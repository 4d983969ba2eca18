"""What `--resume` takes over from the run before."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tensorparity.core.errors import InputError
from tensorparity.results.record import ItemRecord
from tensorparity.results.store import RESULTS_NAME, Results
from tensorparity.suite.settings import Settings


class EarlierRun:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.passed = {(item["case"], item["dtype"]) for item in results.items() if _passed(item)}

    def records(self) -> Iterator[Any]:
        """Those of the items that passed, and all that describes them."""
        for record in self.results.records():
            is_dropped = record["type"] == "item" and (record["case"], record["dtype"]) not in self.passed
            if record["type"] not in ("run", "end") and not is_dropped:
                yield record


def earlier_run(settings: Settings, selection: str) -> EarlierRun | None:
    """The newest in the report folder, whether it ended, was interrupted or was killed."""
    folder = settings.report_dir
    files = [*folder.glob("unfinished-*.jsonl"), *folder.glob(RESULTS_NAME)]
    if not files:
        return None
    results = Results(max(files, key=lambda file: file.stat().st_mtime))
    names = sorted(target.name for target in settings.targets)
    then_and_now = {
        "--profile": (results.run["profile"], settings.profile.name),
        "--input-seed": (results.run["seed"], settings.seed),
        "--shard": (results.run["shard"], "/".join(map(str, settings.shard or ()))),
        "the selection": (results.run["selection"], selection),
        "--targets": (",".join(sorted(results.targets) or names), ",".join(names)),
    }
    for option, (then, now) in then_and_now.items():
        if then != now:
            raise InputError(f"--resume: {results.path} was made with {option} {then!r}, not {now!r}")
    return EarlierRun(results)


def _passed(item: ItemRecord) -> bool:
    return not item["errors"] and not any(
        cell["stale"] or cell.get("failed_fixes") or not all(f["known"] for f in cell["findings"])
        for cell in item["cells"]
    )
