"""Replays recorded calls with the suite's own trials, and sums them up by line."""

from __future__ import annotations

import fnmatch
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from tensorparity.adapters import rewriting
from tensorparity.adapters.targets import Target
from tensorparity.audit.expecting import Recorded
from tensorparity.audit.matching import Matched, match
from tensorparity.audit.wording import describe_cause
from tensorparity.case.model import Case, Sample
from tensorparity.case.values import Tensor
from tensorparity.judge.known import Explainer
from tensorparity.judge.oracle import Oracle
from tensorparity.results.record import worst
from tensorparity.suite import descriptions
from tensorparity.suite.catalogue import Catalogue
from tensorparity.suite.trial import Example, Judgement, Trial
from tensorparity.suite.workers import Workers
from tensorparity.worker.supervisor import Unavailable

RANDOM = "random: it runs and gives the right dtype and shape, but its values are not compared"


class Sighting(TypedDict):
    call: str
    outcome: str
    aspect: str
    known: str
    detail: str


class Verdict(TypedDict):
    as_written: str
    rewritten: str  # empty where no rewrite exists
    known: list[str]  # what explains that which was seen on this data
    elsewhere: list[str]  # what is known to give this API wrong answers on other data
    reason: str  # why it, or some of its examples, did not run
    seen: list[Sighting]
    rewrites: list[str]


class CallRecord(TypedDict):
    api: str
    file: str
    line: int
    count: int
    replayed: int
    in_catalogue: bool
    targets: dict[str, Verdict]


class Replayer:
    def __init__(
        self, catalogue: Catalogue, workers: Workers, oracle: Target, targets: Sequence[Target]
    ) -> None:
        self.catalogue, self.workers, self.oracle, self.targets = catalogue, workers, oracle, targets
        self._relatives: dict[str, list[Case]] = defaultdict(list)
        self._parameters: dict[str, list[list[str]]] = {}
        for case in catalogue.cases.values():
            self._relatives[case.api].append(case)

    def replay(self, site: Mapping[str, Any], folder: Path) -> CallRecord:
        verdicts = {target.name: _unchecked(site["unchecked"]) for target in self.targets}
        replayed = 0
        for example in site["examples"]:
            with np.errstate(all="ignore"):
                replayed += self._replay_example(site["api"], example, folder, verdicts)
        for target in self.targets:
            verdict = verdicts[target.name]
            verdict["elsewhere"] = [k for k in self._silent_causes(site, target) if k not in verdict["known"]]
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

    def _replay_example(self, api: str, example: Any, folder: Path, verdicts: dict[str, Verdict]) -> bool:
        if api not in self._parameters:
            self._parameters[api] = descriptions.of_signature(self.oracle, api, self.workers)["parameters"]
        matched = match(api, example, self._relatives[api], self._parameters[api])
        with np.load(folder / example["arrays"]) as arrays:
            inputs: dict[str, Any] = {
                matched.names[k]: Tensor(arrays[k], dtype) for k, dtype in example["dtypes"].items()
            }
        inputs["options"] = matched.values["options"]
        oracle = Oracle(self.workers.get(self.oracle).run, rewriting.as_written(matched.case))
        # The recorder sees the CPU's generator only, so what ran on a GPU is tried twice.
        random = example["random"] or (example["on_gpu"] and _varies(oracle, inputs))
        wrt = [matched.names[name] for name in example["wrt"]]
        expectation = Recorded(matched, Sample("ordinary", inputs), oracle, wrt, random)
        ran = False
        for target in self.targets:
            verdict = verdicts[target.name]
            try:
                if expectation.unknown:
                    raise Unavailable(expectation.unknown)
                (result,) = self._trial(matched, target).run([expectation])
            except Unavailable as error:
                verdict["reason"] = str(error)
                continue
            ran |= not result.as_written.not_run
            _add(verdict, result, matched.case.text, random)
            expectation.judged.clear()
        return ran

    def _trial(self, matched: Matched, target: Target) -> Trial:
        worker, known = self.workers.get(target), self.catalogue.known
        trial = Trial(matched.case, matched.dtype, target, worker, ())
        scope = target.lineage, target.kind, worker.facts, self._relatives[matched.case.api]
        trial.explainer = Explainer(known, matched.case, matched.dtype, *scope)
        return trial

    def _silent_causes(self, site: Mapping[str, Any], target: Target) -> list[str]:
        """Entries that name a case of this API and give wrong values or gradients in a dtype that it used."""
        names = {
            name for case in self._relatives[site["api"]] for name in (case.id, case.spelling_of) if name
        }
        dtypes = {dtype for example in site["examples"] for dtype in example["dtypes"].values()}
        return [
            known.id
            for known in self.catalogue.known
            if not known.recorded_at
            and any(
                target.lineage.intersection(effect.frameworks)
                and {"values", "holds"} & effect.symptoms.keys()
                and (not effect.devices or target.kind in effect.devices)
                and (not effect.dtypes or dtypes.intersection(effect.dtypes))
                and any(fnmatch.filter(names, pattern) for pattern in effect.cases if pattern != "*")
                for effect in known.effects
            )
        ]


def _unchecked(reason: str) -> Verdict:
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


def _add(verdict: Verdict, result: Example, text: str, random: bool) -> None:
    for judgement in result.runs.values():
        if random:
            judgement.causes = [cause for cause in judgement.causes if cause.mismatch.part != "values"]
    as_written = result.as_written
    verdict["as_written"] = worst([verdict["as_written"], _outcome(as_written, random)])
    if result.rewritten:
        verdict["rewritten"] = worst([verdict["rewritten"] or "not_run", _outcome(result.rewritten, random)])
        verdict["rewrites"] = sorted({*verdict["rewrites"], *result.rewritten.observation.used})
    verdict["reason"] = as_written.not_run or (
        RANDOM if random and not as_written.causes else verdict["reason"]
    )
    unexplained = {id(cause.mismatch): cause.marked for cause in as_written.causes if cause.known is None}
    for cause in as_written.causes:
        known, mismatch = cause.known.id if cause.known else "", cause.mismatch
        rest = unexplained.get(id(mismatch))
        if known and rest is not None and cause.marked is not None and cause.marked.sum() < rest.sum():
            continue  # among many elements, a model fits a few by chance
        if known and known not in verdict["known"]:
            verdict["known"].append(known)
        if not any((s["known"], s["aspect"]) == (known, mismatch.aspect) for s in verdict["seen"]):
            seen = {"call": text, "outcome": mismatch.outcome, "aspect": mismatch.aspect, "known": known}
            verdict["seen"].append(Sighting(**seen, detail=describe_cause(cause)))  # type: ignore[typeddict-item]


def _outcome(judgement: Judgement, random: bool) -> str:
    return "not_run" if random and judgement.outcome == "same" else judgement.outcome
