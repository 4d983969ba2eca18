"""Replays recorded calls with the engine."""

from __future__ import annotations

import contextlib
import fnmatch
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from importlib.resources.abc import Traversable
from typing import Any

import numpy as np

from tensorparity.audit import verdicts, vetting
from tensorparity.audit.recorded_call import recorded_call
from tensorparity.audit.recorded_expectation import RecordedExpectation
from tensorparity.audit.verdicts import CallRecord, CallVerdict
from tensorparity.case.edges import plain_sample
from tensorparity.case.model import Case, Sample
from tensorparity.core.values import Tensor, cast
from tensorparity.engine import descriptions
from tensorparity.engine.engine import Engine
from tensorparity.engine.targets import Target
from tensorparity.engine.trial import Example
from tensorparity.judge.oracle import Oracle
from tensorparity.judge.reference import Reference
from tensorparity.worker.supervisor import Unavailable

__all__ = ["CallRecord", "Replayer"]

Verdicts = dict[str, CallVerdict]  # by target
_MANY_RIGHT_ANSWERS = frozenset("eig eigvals eigh svd qr".split())


class Replayer:
    def __init__(self, engine: Engine, targets: Sequence[Target], allowed: Collection[str] = ()) -> None:
        """With `allowed`, from `vetting.operations`, each program is vetted before it runs."""
        self.engine, self.targets, self.allowed = engine, targets, allowed
        self._cases: dict[str, list[Case]] = defaultdict(list)
        self._parameters: dict[str, list[list[str]]] = {}
        for case in engine.catalogue.cases.values():
            self._cases[case.api].append(case)

    def replay(self, site: Mapping[str, Any], folder: Traversable) -> CallRecord:
        found = {t.name: verdicts.not_replayed(site["unchecked"], site["note"]) for t in self.targets}
        replayed = 0
        with np.errstate(all="ignore"):
            for example in site["examples"]:
                try:
                    replayed += self._replay_example(site["api"], example, folder, found)
                except vetting.Refused as part:
                    _leave_all(found, f"refused, since it is more than a tensor operation: {part}")
                except Exception as error:  # one odd call must not cost the audit
                    _leave_all(found, f"it could not be replayed: {type(error).__name__}: {error}"[:200])
            for pattern in site["stand_ins"]:
                self._stand_in(pattern, found)
        for target in self.targets:
            verdict = found[target.name]
            with contextlib.suppress(Unavailable):  # the verdict has the reason
                silent = self._silent_causes(site, target) if replayed else []
                verdict["elsewhere"] = [name for name in silent if name not in verdict["known"]]
            if verdict["as_written"] == "not_run" and not verdict["reason"]:
                is_cut = not site["examples"] and not site["stand_ins"]
                verdict["reason"] = "the script ended inside this call" if is_cut else "it computes nothing"
                verdict["unchecked"] = is_cut
        return {
            "api": site["api"],
            "file": site["file"],
            "line": site["line"],
            "count": site["count"],
            "replayed": min(replayed, site["count"]),
            "sampled": next((str(one["sampled"]) for one in site["examples"] if "sampled" in one), ""),
            "in_catalogue": bool(self._cases[site["api"]]),
            "targets": found,
        }

    def _replay_example(self, api: str, example: Any, folder: Traversable, found: Verdicts) -> bool:
        if self.allowed:
            vetting.vet(example, self.allowed)
        if api not in self._parameters:
            signature = descriptions.of_signature(self.engine.pytorch, api, self.engine.workers)
            self._parameters[api] = signature["parameters"]
        call = recorded_call(api, example, self._cases, self._parameters[api])
        with (folder / example["arrays"]).open("rb") as file, np.load(file) as arrays:
            inputs: dict[str, Any] = {
                call.names[k]: Tensor(cast(arrays[k], dtype), dtype) for k, dtype in example["dtypes"].items()
            }
        inputs["options"] = call.values["options"]
        random = example["random"] or (example["may_vary"] and _varies(self.engine.oracle(call), inputs))
        wrt = [call.names[name] for name in example["wrt"]]
        expectation = RecordedExpectation(call, Sample("ordinary", inputs), self.engine, wrt, random)
        ran = False
        for target in self.targets:
            verdict = found[target.name]
            try:
                if expectation.unknown:
                    raise Unavailable(expectation.unknown)
                (result,) = self.engine.trial(call, call.dtype, target).run([expectation])
            except Unavailable as error:
                verdicts.leave_unchecked(verdict, str(error))
                continue
            ran |= not result.as_written.not_run
            doubt = "" if random else _doubt(api, expectation, result)
            verdicts.add(verdict, result, call.text, values_count=not (random or doubt))
            if doubt:
                verdicts.leave_unchecked(verdict, doubt)
            elif random and not verdict["unchecked"] and not result.as_written.mismatches:
                verdict["reason"] = verdicts.RANDOM
            expectation.judged.clear()
        return ran

    def _stand_in(self, pattern: str, found: Verdicts) -> None:
        """An API's first case shows whether it exists. A named case shows what the script would meet."""
        cases = self.engine.catalogue.cases
        named = [cases[name] for name in fnmatch.filter(cases, pattern)]
        for case in named or self._cases[pattern][:1]:
            dtype = case.dtypes[0]
            expected = Reference(case, dtype, self.engine.oracle(case)).expect([plain_sample(case, dtype)])
            for target in self.targets:
                with contextlib.suppress(Unavailable):  # the audit says so once
                    (result,) = self.engine.trial(case, dtype, target).run(expected)
                    if named:  # its other calls are not the script's
                        mismatches = result.as_written.mismatches
                        result.as_written.mismatches = [m for m in mismatches if m.part == "values"]
                    counts = bool(named and result.as_written.mismatches)
                    verdicts.add(found[target.name], result, f"the case {case.id}", counts)

    def _silent_causes(self, site: Mapping[str, Any], target: Target) -> list[str]:
        """Entries that name this API, and give wrong values or gradients in a dtype that it used."""
        dtypes = {dtype for example in site["examples"] for dtype in example.get("dtypes", {}).values()}
        circumstances = self.engine.circumstances(target)
        found = (
            known.id
            for case in self._cases[site["api"]]
            for known, effect in self.engine.catalogue.effects_naming(case)
            if not (known.recorded_at or effect.is_general or effect.only_rewritten)
            and {"gives", "values", "holds"} & effect.symptoms.keys()
            and (not effect.dtypes or dtypes.intersection(effect.dtypes))
            and effect.holds_in(circumstances)
        )
        return list(dict.fromkeys(found))


def _leave_all(found: Verdicts, reason: str) -> None:
    for verdict in found.values():
        verdicts.leave_unchecked(verdict, reason)


def _varies(oracle: Oracle, inputs: Mapping[str, Tensor]) -> bool:
    answers = oracle.as_given([inputs] * 4)
    return len({tuple(leaf.array.tobytes() for leaf in one.leaves.values()) for one in answers}) > 1


def _doubt(api: str, expectation: RecordedExpectation, result: Example) -> str:
    """Why a comparison of the values says nothing."""
    differing = [m for run in result.runs.values() for m in run.mismatches if m.part == "values"]
    if expectation.is_all_nan and not differing:
        return "PyTorch's own result is all NaN, which a wrong call would give too"
    if api.rpartition(".")[2] in _MANY_RIGHT_ANSWERS and any(not m.known for m in differing):
        return "its values are others, but this decomposition has many right ones"
    return ""
