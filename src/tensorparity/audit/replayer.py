"""Replays recorded calls with the engine, and sums them up by line."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from tensorparity.audit.recorded_call import recorded_call
from tensorparity.audit.recorded_expectation import RecordedExpectation
from tensorparity.case.model import Case, Sample
from tensorparity.core.values import Tensor
from tensorparity.engine import descriptions
from tensorparity.engine.engine import Engine
from tensorparity.engine.targets import Target
from tensorparity.engine.trial import Example, Judgement
from tensorparity.judge.oracle import Oracle
from tensorparity.judge.wording import describe
from tensorparity.results.record import worst
from tensorparity.worker.supervisor import Unavailable

RANDOM = "random: it runs and gives the right dtype and shape, but its values are not compared"


class CallFinding(TypedDict):
    call: str
    outcome: str
    aspect: str
    known: str
    detail: str


class CallVerdict(TypedDict):
    as_written: str
    rewritten: str  # empty where neither the library nor a rewrite ran
    known: list[str]  # what explains that which was seen on this data
    elsewhere: list[str]  # what is known to give this API wrong answers on other data
    reason: str  # why it, or some of its examples, did not run
    seen: list[CallFinding]
    rewrites: list[str]


class CallRecord(TypedDict):
    api: str
    file: str
    line: int
    count: int
    replayed: int
    in_catalogue: bool
    targets: dict[str, CallVerdict]


class Replayer:
    def __init__(self, engine: Engine, targets: Sequence[Target]) -> None:
        self.engine, self.targets = engine, targets
        self._relatives: dict[str, list[Case]] = defaultdict(list)
        self._parameters: dict[str, list[list[str]]] = {}
        for case in engine.catalogue.cases.values():
            self._relatives[case.api].append(case)

    def replay(self, site: Mapping[str, Any], folder: Path) -> CallRecord:
        verdicts = {target.name: _unchecked(site["unchecked"]) for target in self.targets}
        replayed = 0
        for example in site["examples"]:
            with np.errstate(all="ignore"):
                replayed += self._replay_example(site["api"], example, folder, verdicts)
        for target in self.targets:
            verdict = verdicts[target.name]
            with contextlib.suppress(Unavailable):  # the verdict has the reason
                silent = self._silent_causes(site, target) if site["examples"] else []
                verdict["elsewhere"] = [name for name in silent if name not in verdict["known"]]
            if verdict["as_written"] == "not_run" and not verdict["reason"]:
                verdict["reason"] = "the script ended inside this call"
        return {
            "api": site["api"],
            "file": site["file"],
            "line": site["line"],
            "count": site["count"],
            "replayed": replayed,
            "in_catalogue": bool(self._relatives[site["api"]]),
            "targets": verdicts,
        }

    def _replay_example(self, api: str, example: Any, folder: Path, verdicts: dict[str, CallVerdict]) -> bool:
        if api not in self._parameters:
            signature = descriptions.of_signature(self.engine.pytorch, api, self.engine.workers)
            self._parameters[api] = signature["parameters"]
        call = recorded_call(api, example, self._relatives[api], self._parameters[api])
        with np.load(folder / example["arrays"]) as arrays:
            inputs: dict[str, Any] = {
                call.names[k]: Tensor(arrays[k], dtype) for k, dtype in example["dtypes"].items()
            }
        inputs["options"] = call.values["options"]
        oracle = self.engine.oracle(call)
        # The recorder sees the CPU's generator only, so what ran on a GPU is tried twice.
        random = example["random"] or (example["on_gpu"] and _varies(oracle, inputs))
        wrt = [call.names[name] for name in example["wrt"]]
        expectation = RecordedExpectation(call, Sample("ordinary", inputs), oracle, wrt, random)
        ran = False
        for target in self.targets:
            verdict = verdicts[target.name]
            try:
                if expectation.unknown:
                    raise Unavailable(expectation.unknown)
                (result,) = self.engine.trial(call, call.dtype, target).run([expectation])
            except Unavailable as error:
                verdict["reason"] = str(error)
                continue
            ran |= not result.as_written.not_run
            _add(verdict, result, call.text, random)
            expectation.judged.clear()
        return ran

    def _silent_causes(self, site: Mapping[str, Any], target: Target) -> list[str]:
        """Entries that name this API, and give wrong values or gradients in a dtype that it used."""
        dtypes = {dtype for example in site["examples"] for dtype in example["dtypes"].values()}
        circumstances = self.engine.circumstances(target)
        found = (
            known.id
            for case in self._relatives[site["api"]]
            for known, effect in self.engine.catalogue.effects_naming(case)
            if not (known.recorded_at or effect.is_general or effect.only_rewritten)
            and {"gives", "values", "holds"} & effect.symptoms.keys()
            and (not effect.dtypes or dtypes.intersection(effect.dtypes))
            and effect.holds_in(circumstances)
        )
        return list(dict.fromkeys(found))


def _unchecked(reason: str) -> CallVerdict:
    return {
        "as_written": "not_run",
        "rewritten": "",
        "known": [],
        "elsewhere": [],
        "reason": reason,
        "seen": [],
        "rewrites": [],
    }


def _varies(oracle: Oracle, inputs: Mapping[str, Tensor]) -> bool:
    first, second = (
        [leaf.array.tobytes() for leaf in o.leaves.values()] for o in oracle.as_given([inputs] * 2)
    )
    return first != second


def _add(verdict: CallVerdict, result: Example, text: str, random: bool) -> None:
    for judgement in result.runs.values():
        if random:
            judgement.mismatches = [m for m in judgement.mismatches if m.part != "values"]
    as_written = result.as_written
    verdict["as_written"] = worst([verdict["as_written"], _outcome(as_written, random)])
    if result.rewritten:
        verdict["rewritten"] = worst([verdict["rewritten"] or "not_run", _outcome(result.rewritten, random)])
        verdict["rewrites"] = sorted({*verdict["rewrites"], *result.rewritten.observation.used})
    verdict["reason"] = as_written.not_run or (
        RANDOM if random and not as_written.mismatches else verdict["reason"]
    )
    unexplained = {(m.aspect, m.path): m.wrong for m in as_written.mismatches if not m.known}
    for mismatch in as_written.mismatches:
        known, rest = mismatch.known, unexplained.get((mismatch.aspect, mismatch.path))
        if known and rest is not None and mismatch.wrong is not None and mismatch.wrong.sum() < rest.sum():
            continue  # among many elements, a model fits a few by chance
        if known and known not in verdict["known"]:
            verdict["known"].append(known)
        if not any((s["known"], s["aspect"]) == (known, mismatch.aspect) for s in verdict["seen"]):
            verdict["seen"].append(
                CallFinding(
                    call=text,
                    outcome=mismatch.outcome,
                    aspect=mismatch.aspect,
                    known=known,
                    detail=describe(mismatch),
                )
            )


def _outcome(judgement: Judgement, random: bool) -> str:
    return "not_run" if random and judgement.outcome == "same" else judgement.outcome
