"""Runs samples of one case on one target, as written and rewritten, and judges each."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from tensorparity.adapters import rewriting
from tensorparity.adapters.targets import Target
from tensorparity.case.model import Case
from tensorparity.case.values import Array
from tensorparity.judge.compare import Comparison, Mismatch, compare
from tensorparity.judge.known import Difference, Explainer
from tensorparity.judge.reference import Expectation
from tensorparity.results.record import worst
from tensorparity.worker.protocol import Observation
from tensorparity.worker.supervisor import Call, Worker


@dataclass(frozen=True)
class Cause:
    mismatch: Mismatch
    known: Difference | None
    marked: Array | None  # the elements that it accounts for


@dataclass
class Judgement:
    observation: Observation
    comparison: Comparison = field(default_factory=Comparison)
    causes: list[Cause] = field(default_factory=list)
    notes: list[Difference] = field(default_factory=list)  # causes that are recorded at another case
    not_run: str = ""  # the reason
    is_fault: bool = False

    @property
    def outcome(self) -> str:
        return "not_run" if self.not_run else worst(["same", *(c.mismatch.outcome for c in self.causes)])

    @property
    def has_new(self) -> bool:
        return any(cause.known is None for cause in self.causes)


@dataclass(frozen=True)
class Example:
    expectation: Expectation
    as_written: Judgement
    rewritten: Judgement | None  # None where no rewrite came into play
    repeats: bool = True  # in a fresh worker

    @property
    def runs(self) -> dict[str, Judgement]:
        return {"as_written": self.as_written} | ({"rewritten": self.rewritten} if self.rewritten else {})

    @property
    def has_new(self) -> bool:
        return any(judgement.has_new for judgement in self.runs.values())


def _compare_once(expectation: Expectation, observation: Observation) -> Comparison:
    """Targets, and a call and its rewrite, often give the very same bytes."""
    key = _fingerprint(observation)
    if key not in expectation.judged:
        expectation.judged[key] = compare(expectation, observation)
    comparison: Comparison = expectation.judged[key]
    return comparison


def _fingerprint(seen: Observation) -> Hashable:
    tensors = [
        [(k, t.dtype, t.array.shape, t.array.tobytes()) for k, t in g.items()]
        for g in (seen.leaves, seen.changed)
    ]
    gradient = seen.gradient and _fingerprint(seen.gradient)
    return seen.status, seen.message, *map(tuple, tensors), tuple(seen.misplaced.items()), gradient


class Trial:
    def __init__(
        self, case: Case, dtype: str, target: Target, worker: Worker, known: Sequence[Difference]
    ) -> None:
        self.case, self.dtype, self.target, self.worker = case, dtype, target, worker
        self.as_written = rewriting.as_written(case)
        self.rewritten = rewriting.rewritten(case, target.framework)
        self.explainer = Explainer(known, case, dtype, target.lineage, target.kind, worker.facts)

    def run(self, expectations: Sequence[Expectation]) -> list[Example]:
        programs = [self.as_written, *filter(None, [self.rewritten])]
        calls = [
            Call(program, e.sample.inputs, e.wrt, (program, e.sample.input_class, e.sample.witness_of))
            for program in programs
            for e in expectations
        ]
        alone = {index for index, e in enumerate(expectations) if self.explainer.corrupts(e)}
        together = iter(self.worker.run([call for index, call in enumerate(calls) if index not in alone]))
        seen = [
            self._run_last(call) if index in alone else next(together) for index, call in enumerate(calls)
        ]
        examples = []
        for index, expectation in enumerate(expectations):
            rewritten = None
            if self.rewritten is not None:
                observation = seen[len(expectations) + index]
                if observation.status in ("crashes", "timeout", "fault"):  # no reply said which were used
                    observation.used = [api for _, module in self.rewritten.rewrites for api, _ in module]
                if observation.used or observation.status == "not_run":
                    rewritten = self._judge(expectation, observation, rewritten=True)
            examples.append(
                Example(expectation, self._judge(expectation, seen[index], rewritten=False), rewritten)
            )
        return examples

    def _run_last(self, call: Call) -> Observation:
        """No other call may meet the memory that this one has damaged."""
        (observation,) = self.worker.run([call])
        self.worker.renew()
        return observation

    def _judge(self, expectation: Expectation, observation: Observation, *, rewritten: bool) -> Judgement:
        for part in filter(None, (observation, observation.gradient)):
            if part.status in ("not_run", "fault"):
                return Judgement(observation, not_run=part.message, is_fault=part.status == "fault")
        if expectation.unknown:
            return Judgement(observation, not_run=expectation.unknown)
        judgement = Judgement(observation, _compare_once(expectation, observation))
        for mismatch in judgement.comparison.mismatches:
            for known, marked in self.explainer.explain(mismatch, expectation, rewritten):
                if known and known.recorded_at not in ("", self.case.id):
                    judgement.notes.append(known)
                else:
                    judgement.causes.append(Cause(mismatch, known, marked))
        return judgement
