"""Writes each result to disk as it arrives, and the report at the end. Only the controller has one."""

from __future__ import annotations

import json
import os
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorparity.report import publishing, terminal
from tensorparity.results.record import identity
from tensorparity.results.store import to_line
from tensorparity.suite import descriptions
from tensorparity.suite.harness import Checked
from tensorparity.suite.settings import Settings


def to_message(checked: Checked) -> str:
    return json.dumps({"records": checked.records, "seconds": checked.seconds, "kernels": checked.kernels})


class Recorder:
    def __init__(self, settings: Settings, selection: str) -> None:
        self.settings = settings
        self.expected_items = 0
        self._items = self._examples = self._kernels = self._errors = 0
        self._milliseconds: Counter[str] = Counter()
        self._written: set[tuple[str, ...]] = set()
        self._unavailable: dict[str, str] = {}
        self._versions: dict[str, str] = {}
        self._problems: list[str] = []
        publishing.claim(settings.report_dir)
        # If this process is killed, the journal stays, and opens as an incomplete run.
        descriptor, name = tempfile.mkstemp(".jsonl", "unfinished-", settings.report_dir)
        self._journal_path, self._journal = Path(name), os.fdopen(descriptor, "w", encoding="utf-8")
        self._write(descriptions.of_run(settings, selection))

    def take(self, message: str) -> None:
        data = json.loads(message)
        for record in data["records"]:
            if record["type"] == "target":
                self._note_target(record)
            if record["type"] == "item" or identity(record) not in self._written:
                self._write(record)
        item = data["records"][-1]
        self._items += 1
        self._errors += bool(item["errors"])
        self._examples += sum(cell["examples"] for cell in item["cells"])
        self._kernels += data["kernels"]
        self._milliseconds[item["case"]] += round(data["seconds"] * 1000)

    def finish(self, interrupted: bool) -> tuple[list[str], list[str]]:
        """Publishes the report. Returns the lines of the summary, and the reasons to fail the run."""
        gap = self._gap(interrupted)
        self._write({"type": "end", "complete": not gap, "reason": gap})
        self._journal.close()
        if not self._examples:
            self._problems.append("nothing was compared")
        if self.settings.require_targets:
            self._problems += [
                f"{name} is required, and cannot run: {why}" for name, why in self._unavailable.items()
            ]
        try:
            results = publishing.publish(self._journal_path, self.settings.report_dir)
        except OSError as error:
            problem = f"cannot write the report ({error}); the results are in {self._journal_path}"
            return [], [*self._problems, problem]
        self._journal_path.unlink()
        lines = list(terminal.summary(results))
        if self._examples:
            slowest = ", ".join(f"{name} {ms / 1000:.1f} s" for name, ms in self._milliseconds.most_common(3))
            lines.append(
                f"{self._examples} comparisons, {self._kernels} kernels compiled; slowest: {slowest}"
            )
        lines += [f"INCOMPLETE: {gap}"] if gap else []
        return [*lines, f"Report: {self.settings.report_dir / 'index.html'}"], self._problems

    def _gap(self, interrupted: bool) -> str:
        if interrupted or self._items < self.expected_items or not self._items:
            ran = f"{self._items} of {self.expected_items} items ran"
            return f"it was interrupted; {ran}" if interrupted else ran
        if not self._examples:
            return "nothing was compared"
        if self.settings.require_targets and self._unavailable:
            return f"{', '.join(self._unavailable)} could not run"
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
        self._journal.write(to_line(record))
        self._journal.flush()
