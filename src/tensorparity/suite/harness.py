"""What a test in `conformance/` calls: runs an item, and says what must fail it."""

from __future__ import annotations

import contextlib
import functools
import re
import shlex
import time
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorparity.case.model import Case
from tensorparity.core.errors import InputError
from tensorparity.engine import descriptions
from tensorparity.engine.catalogue import Catalogue
from tensorparity.engine.engine import Engine
from tensorparity.engine.targets import Target
from tensorparity.engine.workers import Workers
from tensorparity.judge.expectation import BrokenCase
from tensorparity.judge.oracle import Oracle
from tensorparity.judge.reference import Reference
from tensorparity.report.terminal import NO_GUEST, describe_finding, platform_caveat
from tensorparity.results.record import Cell, ItemRecord, TargetRecord, identity, not_run_cell
from tensorparity.suite.item import Item
from tensorparity.suite.settings import Settings
from tensorparity.worker.supervisor import Unavailable

_NEEDS = {
    "cpu": "this case is about tensors on the CPU",
    "cuda": "needs a GPU: run it on a CUDA target",
    "two cards": "needs two GPUs",
}


def item_keyword(case: Case, dtype: str) -> str:
    """What selects one item with -k, whose expressions cannot hold every character."""
    return "[" + re.sub(r"[^\w:+./-]", "_", f"{case.id}-{dtype}") + "]"


@dataclass(frozen=True)
class Checked:
    item: ItemRecord
    records: list[Mapping[str, Any]]  # the item, after whatever it mentions for the first time
    failure: str  # empty if nothing fails the test
    seconds: float
    kernels: int

    @property
    def skipped(self) -> str:
        """Why no target ran, if none did."""
        cells = self.item["cells"]
        return "" if any(cell["examples"] for cell in cells) else cells[0]["reason"]


class Harness:
    def __init__(self, catalogue: Catalogue, settings: Settings, workers: Workers | None = None) -> None:
        self.catalogue, self.settings = catalogue, settings
        self.engine = Engine(catalogue, settings.oracle, workers or Workers(settings.limits))
        self._targets: dict[str, TargetRecord] = {}
        self._described: set[tuple[str, ...]] = set()

    def check(self, case: Case, dtype: str) -> Checked:
        self._start_targets()
        started, kernels = time.monotonic(), self.engine.workers.kernels_compiled
        with np.errstate(all="ignore"):
            item = self._run(case, dtype)
        mentioned = [r for r in self._mentioned(case, item) if identity(r) not in self._described]
        records = list({identity(record): record for record in mentioned}.values())
        self._described.update(map(identity, records))
        spent = time.monotonic() - started, self.engine.workers.kernels_compiled - kernels
        return Checked(item, [*records, item], self._failure(case, item), *spent)

    def reference(self, case: Case, dtype: str) -> Reference:
        return Reference(case, dtype, self._oracle(case))

    def close(self) -> None:
        self.engine.close()

    def _start_targets(self) -> None:
        if not self._targets:
            self.engine.workers.prepare([*self.settings.targets, self.settings.oracle])
            self._targets = {
                t.name: descriptions.of_target(t, self.engine.workers) for t in self.settings.targets
            }

    def _run(self, case: Case, dtype: str) -> ItemRecord:
        reasons = {target.name: self._obstacle(case, target) for target in self.settings.targets}
        able = [target for target in self.settings.targets if not reasons[target.name]]
        self.engine.workers.prepare(able, case.guest)
        trials = []
        for target in able:
            try:
                trials.append(self.engine.trial(case, dtype, target, case.guest))
            except Unavailable as error:
                reasons[target.name] = f"needs {case.guest} {NO_GUEST}: {error}"
        cells: dict[str, Cell] = {}
        pairs, errors, parameters, reason = [], [], {}, ""
        try:
            if trials:
                reference_of = functools.partial(self.reference, dtype=dtype)
                item = Item(case, reference_of, trials, self.catalogue, self.settings)
                cells = {trial.target.name: item.cell(trial) for trial in trials}
                pairs, errors, parameters = item.pairs(), item.errors, item.parameters
        except Unavailable as error:
            reason = f"PyTorch is this case's reference, and cannot run: {error}"
        except (BrokenCase, InputError) as error:
            reason = f"{case.location}: {case.id}: {error}" if isinstance(error, BrokenCase) else str(error)
            errors = [reason]
        except Exception as error:
            reason = f"the harness failed: {type(error).__name__}: {error}"
            errors = [f"{reason}\n{traceback.format_exc()}"]
        row = [
            cells.get(name) or not_run_cell(name, obstacle or reason) for name, obstacle in reasons.items()
        ]
        return {
            "type": "item",
            "case": case.id,
            "dtype": dtype,
            "cells": row,
            "pairs": pairs,
            "errors": errors,
            "parameters": parameters,
        }

    def _obstacle(self, case: Case, target: Target) -> str:
        record = self._targets[target.name]
        if case.guest in target.lineage:
            return "a round trip is between two different frameworks"
        has = {target.kind, "two cards" if record["facts"].get("cards", 0) > 1 else target.kind}
        return record["unavailable"] or (_NEEDS[case.needs] if case.needs and case.needs not in has else "")

    def _oracle(self, case: Case) -> Oracle | None:
        if case.reference is not None and case.gradient is None:
            return None
        try:
            return self.engine.oracle(case)
        except Unavailable:
            if case.reference is None:
                raise
            return None

    def _mentioned(self, case: Case, item: ItemRecord) -> Iterator[Mapping[str, Any]]:
        yield from self._targets.values()
        yield descriptions.of_case(case, self.catalogue.is_shipped(case))
        # A framework has one signature in a report: that of its usual version, where that runs.
        able = [target for target in self.settings.targets if not self._targets[target.name]["unavailable"]]
        for framework in dict.fromkeys(target.framework for target in able):
            if ("signature", framework, case.api) not in self._described:
                target = min((t for t in able if t.framework == framework), key=lambda t: t.label)
                with contextlib.suppress(Unavailable):  # the item's cell gives the reason
                    yield descriptions.of_signature(target, case.api, self.engine.workers)
        for cell in item["cells"]:
            ids = [*cell["notes"], *cell["stale"], *(finding["known"] for finding in cell["findings"])]
            yield from (descriptions.of_known(self.catalogue.known[name]) for name in ids if name)
            framework = self._targets[cell["target"]]["framework"]
            yield from (descriptions.of_rewrite(framework, api) for api in cell["rewrites"])

    def _witnessed_at(self, name: str, item: ItemRecord) -> str:
        witnesses = self.catalogue.witnesses[item["case"], item["dtype"]]
        return " or ".join(dict.fromkeys(w.effects[0].location for known, w in witnesses if known.id == name))

    def _failure(self, case: Case, item: ItemRecord) -> str:
        problems = [f"FAULT, not of a framework: {error}" for error in item["errors"]]
        for cell in item["cells"]:
            if not self._targets[cell["target"]]["pinned"] and not self.settings.strict:
                continue
            found = [describe_finding(cell["target"], f) for f in cell["findings"] if not f["known"]]
            found += [
                f"STALE on {cell['target']}: the witness of {name} ({self._witnessed_at(name, item)}) "
                "no longer shows it"
                for name in cell["stale"]
            ]
            found += [f"FIX FAILS on {cell['target']}: {failure}" for failure in cell.get("failed_fixes", ())]
            caveat = platform_caveat(self._targets[cell["target"]])
            problems += [f"{text}\n  {caveat}" if caveat else text for text in found]
        if not problems:
            return ""
        targets = ",".join(self._targets)
        rerun = ["tensorparity", "run", "-k", item_keyword(case, item["dtype"]), f"--targets={targets}"]
        return "\n\n".join(
            [case.text, *problems, f"Rerun: {shlex.join([*rerun, *self.settings.rerun_options])}"]
        )
