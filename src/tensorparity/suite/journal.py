"""Writes each result to disk as it arrives, and the report at the end. Only the controller has one."""

from __future__ import annotations

import datetime
import json
import secrets
from collections import Counter
from collections.abc import Mapping
from importlib import metadata
from typing import Any

from tensorparity.core.errors import InputError
from tensorparity.report import publishing, terminal
from tensorparity.results.record import RESULTS_FORMAT, ItemRecord, RunRecord, identity
from tensorparity.results.store import RESULTS_NAME, to_line
from tensorparity.suite.harness import Checked
from tensorparity.suite.resuming import EarlierRun
from tensorparity.suite.settings import Settings


def to_message(checked: Checked) -> str:
    return json.dumps({"records": checked.records, "seconds": checked.seconds, "kernels": checked.kernels})


class Journal:
    def __init__(self, settings: Settings, selection: str, earlier: EarlierRun | None = None) -> None:
        self.settings = settings
        self.expected_items = self.kept_items = 0
        self._items = self._examples = self._kernels = self._errors = 0
        self._milliseconds: Counter[str] = Counter()
        self._written: set[tuple[str, ...]] = set()
        self._unavailable: dict[str, str] = {}
        self._versions: dict[str, str] = {}
        self._problems: list[str] = []
        publishing.claim(settings.report_dir)
        # If this process is killed, the journal stays, and opens as an incomplete run.
        self.path = settings.report_dir / f"unfinished-{secrets.token_hex(4)}.jsonl"
        self._cut_off: OSError | None = None
        try:
            self._write(_run_record(settings, selection))
            for record in earlier.records() if earlier else ():
                self._take_record(record)
            self.kept_items = self._items
        except OSError as error:
            self.path.unlink(missing_ok=True)
            raise InputError(f"cannot write a report to {settings.report_dir}: {error.strerror}") from None
        if earlier and earlier.results.path.name != RESULTS_NAME:
            earlier.results.path.unlink()  # this journal now holds all that passed in it

    def take(self, message: str) -> ItemRecord:
        data = json.loads(message)
        for record in data["records"]:
            self._take_record(record)
        item: ItemRecord = data["records"][-1]
        self._kernels += data["kernels"]
        self._milliseconds[item["case"]] += round(data["seconds"] * 1000)
        return item

    def finish(self, interrupted: bool) -> tuple[list[str], list[str]]:
        """Publishes the report. Returns the lines of the summary, and the reasons to fail the run."""
        gap = self._gap(interrupted)
        self._write({"type": "end", "complete": not gap, "reason": gap})
        if not self._examples:
            self._problems.append("nothing was compared")
        if self.settings.require_targets:
            self._problems += [
                f"{name} is required, and cannot run: {why}" for name, why in self._unavailable.items()
            ]
        results = publishing.publish(self.path, self.settings.report_dir)
        self.path.unlink()
        lines = list(terminal.summary(results))
        if self._examples:
            slowest = ", ".join(f"{name} {ms / 1000:.1f} s" for name, ms in self._milliseconds.most_common(3))
            lines.append(
                f"{self._examples} comparisons, {self._kernels} kernels compiled; slowest: {slowest}"
            )
        lines += [f"{self.kept_items} items were kept from the run before"] * bool(self.kept_items)
        lines += [f"INCOMPLETE: {gap}"] if gap else []
        return [*lines, f"Report: {self.settings.report_dir / 'index.html'}"], self._problems

    def _take_record(self, record: Mapping[str, Any]) -> None:
        if record["type"] == "target":
            self._note_target(record)
        if record["type"] == "item" or identity(record) not in self._written:
            self._write(record)
        if record["type"] == "item":
            self._items += 1
            self._errors += bool(record["errors"])
            self._examples += sum(cell["examples"] for cell in record["cells"])

    def _gap(self, interrupted: bool) -> str:
        expected = self.kept_items + self.expected_items
        if interrupted or self._items < expected or not self._items:
            ran = f"{self._items} of {expected} items ran"
            return f"it was interrupted; {ran}" if interrupted else ran
        if not self._examples:
            return "nothing was compared"
        return f"{self._errors} items met a fault of the harness or the machine" if self._errors else ""

    def _note_target(self, record: Mapping[str, Any]) -> None:
        """Each pytest worker describes its targets, and workers on several machines may not match."""
        name, version = record["name"], record["version"] or "unavailable"
        if record["unavailable"]:
            self._unavailable[name] = record["unavailable"]
        if (first := self._versions.setdefault(name, version)) != version:
            self._problems.append(f"{name} is {first} in one pytest worker and {version} in another")

    def _write(self, record: Mapping[str, Any]) -> None:
        if record["type"] != "item":
            self._written.add(identity(record))
        if self._cut_off:  # a cut-off line must stay the last, or the file would not open
            raise self._cut_off
        try:
            with self.path.open("a", encoding="utf-8") as journal:
                journal.write(to_line(record))
        except OSError as error:
            self._cut_off = OSError(error.errno, error.strerror, str(self.settings.report_dir))
            raise self._cut_off from None


def _run_record(settings: Settings, selection: str) -> RunRecord:
    return {
        "type": "run",
        "format": RESULTS_FORMAT,
        "tensorparity": metadata.version("tensorparity"),
        "hypothesis": metadata.version("hypothesis"),
        "started": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "profile": settings.profile.name,
        "seed": settings.seed,
        "selection": selection,
        "shard": "/".join(map(str, settings.shard or ())),
    }
