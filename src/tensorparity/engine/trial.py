"""Runs samples of one computation on one target, as written and rewritten, and judges each."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace

from tensorparity.case.model import Case, Computation
from tensorparity.engine import programs
from tensorparity.engine.targets import Target
from tensorparity.judge.compare import Comparison, Mismatch, compare
from tensorparity.judge.expectation import Expectation
from tensorparity.judge.explainer import Explainer
from tensorparity.judge.known import Effect, KnownDifference
from tensorparity.results.record import worst
from tensorparity.worker.protocol import Observation
from tensorparity.worker.supervisor import Call, Worker

_PATIENCE_WITH_A_KNOWN_HANG = 2.0
_NEEDS_THE_LIBRARY = "a whole model imports torch, so it runs only through the library"


@dataclass
class Judgement:
    """Of one run on one sample."""

    observation: Observation
    comparison: Comparison = field(default_factory=Comparison)
    mismatches: list[Mismatch] = field(default_factory=list)  # each with what explains it, if anything does
    notes: list[str] = field(default_factory=list)  # known differences that are recorded at another case
    not_run: str = ""  # the reason
    is_fault: bool = False

    @property
    def outcome(self) -> str:
        return "not_run" if self.not_run else worst(["same", *(m.outcome for m in self.mismatches)])

    @property
    def has_new(self) -> bool:
        return not all(mismatch.known for mismatch in self.mismatches)


@dataclass(frozen=True)
class Example:
    """One sample on one target."""

    expectation: Expectation
    as_written: Judgement
    rewritten: Judgement | None  # None where no rewrite came into play
    repeats: bool = True  # in a fresh worker

    @property
    def runs(self) -> dict[str, Judgement]:
        return {"as_written": self.as_written} | ({"rewritten": self.rewritten} if self.rewritten else {})

    @property
    def first_run(self) -> Judgement:
        """As written, unless only the rewritten program could run."""
        return self.rewritten if self.rewritten and self.as_written.not_run else self.as_written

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
        self, computation: Computation, dtype: str, target: Target, worker: Worker, explainer: Explainer
    ) -> None:
        self.computation, self.dtype, self.target, self.worker = computation, dtype, target, worker
        self.explainer = explainer
        self.rewritten = programs.rewritten(computation, target.framework)
        self._surviving = [effect for effect in explainer.effects if effect.survives_rewrite]
        self._native = [effect for effect in explainer.effects if not effect.only_rewritten]
        is_model = isinstance(computation, Case) and computation.kind == "model"
        self._only_rewritten = is_model and "torch" not in target.lineage
        here = ("", *computation.case_ids[:1])
        self._recorded_elsewhere = {k.id for k in explainer.effects.values() if k.recorded_at not in here}

    def run(self, expectations: Sequence[Expectation]) -> list[Example]:
        if self._only_rewritten:
            return [self._run_rewritten(expectation) for expectation in expectations]
        written = [programs.as_written(e.computation) for e in expectations]
        changed = [programs.rewritten(e.computation, self.target.framework) for e in expectations]
        calls = [
            Call(program, e.sample.inputs, e.wrt, (program, e.sample.input_class, e.sample.witness_of))
            for program, e in zip([*written, *changed], [*expectations] * 2, strict=True)
            if program is not None
        ]
        alone = {index for index, e in enumerate(expectations) if self.explainer.corrupts(e)}
        for index in (index for index, e in enumerate(expectations) if self.explainer.hangs(e)):
            calls[index] = replace(calls[index], patience=_PATIENCE_WITH_A_KNOWN_HANG)
            alone.add(index)
        together = iter(self.worker.run([call for index, call in enumerate(calls) if index not in alone]))
        seen = [
            self._run_last(call) if index in alone else next(together) for index, call in enumerate(calls)
        ]
        examples, seen_rewritten = [], iter(seen[len(expectations) :])
        for index, (expectation, program) in enumerate(zip(expectations, changed, strict=True)):
            rewritten = None
            if program is not None:
                observation = next(seen_rewritten)
                if observation.status in ("crashes", "timeout", "fault"):  # no reply said which were used
                    observation.used = [api for _, module in program.rewrites for api, _ in module]
                if program.library and observation.status != "missing":
                    observation.used = sorted({*observation.used, self.computation.api})
                if program.library or observation.used or observation.status == "not_run":
                    rewritten = self._judge(expectation, observation, self._surviving)
            as_written = self._judge(expectation, seen[index], self._native)
            examples.append(Example(expectation, as_written, rewritten))
        return examples

    def run_fix(self, known: KnownDifference, expectations: Sequence[Expectation]) -> list[Judgement]:
        """Every other known difference may still show."""
        assert known.fix is not None
        name = self.target.adapter.alias or known.framework
        fixed = [programs.fixed(e.computation, known.fix, name) for e in expectations]
        others = [effect for effect in self._native if self.explainer.effects[effect] is not known]
        seen = self.worker.run(
            [Call(one, e.sample.inputs, e.wrt, one) for one, e in zip(fixed, expectations, strict=True)]
        )
        return [self._judge(*pair, others) for pair in zip(expectations, seen, strict=True)]

    def shows(self, effect: Effect, example: Example) -> bool:
        """Whether or not another effect has been given the credit."""
        runs = [judgement for run, judgement in example.runs.items() if run in effect.runs]
        return any(
            self.explainer.explain(mismatch, example.expectation, [effect])[0].known
            for judgement in runs
            for mismatch in judgement.comparison.mismatches
        )

    def _run_rewritten(self, expectation: Expectation) -> Example:
        skipped = Judgement(Observation("not_run", _NEEDS_THE_LIBRARY), not_run=_NEEDS_THE_LIBRARY)
        if self.rewritten is None or not self.rewritten.library:
            return Example(expectation, skipped, None)
        (observation,) = self.worker.run([Call(self.rewritten, expectation.sample.inputs)])
        observation.used = [self.computation.api]
        return Example(expectation, skipped, self._judge(expectation, observation, self._surviving))

    def _run_last(self, call: Call) -> Observation:
        """No other call may meet the memory that this one has damaged."""
        (observation,) = self.worker.run([call])
        self.worker.renew()
        return observation

    def _judge(
        self, expectation: Expectation, observation: Observation, effects: Collection[Effect]
    ) -> Judgement:
        for part in filter(None, (observation, observation.gradient)):
            if part.status in ("not_run", "fault"):
                return Judgement(observation, not_run=part.message, is_fault=part.status == "fault")
        if expectation.unknown:
            return Judgement(observation, not_run=expectation.unknown)
        judgement = Judgement(observation, _compare_once(expectation, observation))
        for mismatch in expectation.worth_explaining(judgement.comparison.mismatches):
            for piece in self.explainer.explain(mismatch, expectation, effects):
                if piece.known in self._recorded_elsewhere:
                    judgement.notes.append(piece.known)
                else:
                    judgement.mismatches.append(piece)
        return judgement
