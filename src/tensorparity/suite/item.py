"""One pytest item: a case and a dtype, on every target."""

from __future__ import annotations

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence

from tensorparity.case.calls import generated_samples
from tensorparity.case.edges import listed_samples
from tensorparity.case.exercised import exercised
from tensorparity.case.literals import show_inputs
from tensorparity.case.model import INPUT_CLASSES, Case, Sample
from tensorparity.case.strategies import drawn_samples
from tensorparity.engine.catalogue import Catalogue
from tensorparity.engine.trial import Example, Trial
from tensorparity.judge.expectation import BrokenCase, Expectation
from tensorparity.judge.known import Effect
from tensorparity.judge.pairwise import agree
from tensorparity.judge.reference import Reference
from tensorparity.judge.shrinking import one_element, shrink
from tensorparity.judge.wording import describe
from tensorparity.results.record import Cell, Finding, Verdict, worst
from tensorparity.suite.findings import PendingFinding, pending_findings, to_finding
from tensorparity.suite.parameter_uses import parameter_uses
from tensorparity.suite.settings import Settings

_SHRUNK_PER_CELL = 3


class Item:
    def __init__(
        self,
        case: Case,
        reference_of: Callable[[Case], Reference],
        trials: Sequence[Trial],
        catalogue: Catalogue,
        settings: Settings,
    ) -> None:
        self.reference, self.trials, self.settings = reference_of(case), trials, settings
        self.case, self.dtype = case, self.reference.dtype
        self.witnesses = catalogue.witnesses[self.case.id, self.dtype]
        self.errors: list[str] = []
        profile = settings.profile_for(case, catalogue)
        if case.form:
            samples = generated_samples(case, self.dtype, profile, settings.seed)
            calls = [sample.call for sample in samples if sample.call]
        else:
            share = profile.share_of(case)
            samples = listed_samples(share, self.dtype, all_structures=profile.sweeps)
            samples += drawn_samples(share, self.dtype, profile, settings.seed)
            is_swept = profile.sweeps and self.dtype == case.dtypes[0]
            calls = [share if is_swept else dataclasses.replace(share, structures=share.structures[:1])]
        self.parameters = exercised(calls)
        samples += [witness.sample for _, witness in self.witnesses]
        self.expectations: Sequence[Expectation] = (
            [reference_of(sample.call or case).expect([sample])[0] for sample in samples]
            if case.form
            else self.reference.expect(samples)
        )
        self.examples = {trial.target.name: self._confirmed(trial) for trial in trials}

    def cell(self, trial: Trial) -> Cell:
        name = trial.target.name
        examples = self.examples[name]
        judgements = [judgement for example in examples for judgement in example.runs.values()]
        self.errors += dict.fromkeys(f"{name}: {j.not_run}" for j in judgements if j.is_fault)
        rewrites = sorted({api for judgement in judgements for api in judgement.observation.used})
        rewritten = [example.rewritten for example in examples if example.rewritten]
        has_rewrite = bool(rewrites or (trial.rewritten and trial.rewritten.library))
        by_class = defaultdict(list)
        for example in examples:
            by_class[example.expectation.sample.input_class].append(example)
        found = pending_findings(examples)
        new = [pending for pending in found if not pending.mismatch.known and self.settings.shrink]
        for pending in new[:_SHRUNK_PER_CELL]:
            self._shrink(trial, pending)
        return {
            "target": name,
            "parameters": parameter_uses(examples),
            **self._verdict(trial, examples, has_rewrite),
            "classes": {
                c: self._verdict(trial, by_class[c], has_rewrite) for c in INPUT_CLASSES if c in by_class
            },
            "gradients": sum(any(j.comparison.gradient_checked for j in e.runs.values()) for e in examples),
            "worst_share": round(max(e.first_run.comparison.worst_share for e in examples), 3),
            "rewrites": rewrites,
            "notes": sorted({name for judgement in judgements for name in judgement.notes}),
            "given_up": sorted({m.given_up for judgement in rewritten for m in judgement.mismatches} - {""}),
            "stale": self._stale(trial, examples),
            "failed_fixes": self._failed_fixes(trial, examples),
            "findings": [self._finding(trial, pending) for pending in found],
        }

    def pairs(self) -> list[tuple[str, str, int, int]]:
        pairs = []
        for first, second in itertools.combinations(self.examples, 2):
            both = [
                (a.expectation, a.as_written, b.as_written)
                for a, b in zip(self.examples[first], self.examples[second], strict=True)
                if not (a.as_written.not_run or b.as_written.not_run)
            ]
            # Two answers that are each within a bound of the reference are within two of each other.
            agreeing = sum(
                agree(expectation, a.observation, b.observation)
                if a.mismatches and b.mismatches
                else not (a.mismatches or b.mismatches)
                for expectation, a, b in both
            )
            pairs.append((first, second, agreeing, len(both)))
        return pairs

    def _confirmed(self, trial: Trial) -> list[Example]:
        """A new error or death counts only if a fresh worker shows it too."""
        examples = trial.run(self.expectations)
        if not self.settings.shrink or not any(example.has_new for example in examples):
            return examples
        trial.worker.stop()
        again = trial.run(self.expectations)
        for index, (first, second) in enumerate(zip(examples, again, strict=True)):
            new = [m for run in first.runs.values() for m in run.mismatches if not m.known]
            # A death can come from outside. A wrong answer stands, though like an atomic sum it may vary.
            if any(mismatch.outcome == "differs" for mismatch in new) and not second.has_new:
                again[index] = dataclasses.replace(first, repeats=False)
        return again

    def _verdict(self, trial: Trial, examples: Sequence[Example], has_rewrite: bool) -> Verdict:
        judgements = [judgement for example in examples for judgement in example.runs.values()]
        faults = [judgement.not_run for judgement in judgements if judgement.is_fault]
        is_baseline = (
            self.case.reference is None and not self.case.check and trial.target == self.settings.oracle
        )

        def overall(outcomes: list[str]) -> str:
            outcome = worst(outcomes)
            return (
                outcome
                if outcome != "same"
                else "not_run"
                if faults
                else "baseline"
                if is_baseline
                else "same"
            )

        return {
            "as_written": overall([e.as_written.outcome for e in examples]),
            "rewritten": overall([(e.rewritten or e.as_written).outcome for e in examples])
            if has_rewrite
            else "",
            "examples": sum(any(not j.not_run for j in e.runs.values()) for e in examples),
            "reason": next(iter(faults or [j.not_run for j in judgements if j.not_run]), ""),
        }

    def _stale(self, trial: Trial, examples: Sequence[Example]) -> list[str]:
        stale = set()
        last = examples[len(examples) - len(self.witnesses) :]
        for (known, witness), example in zip(self.witnesses, last, strict=True):
            effects = [effect for effect in witness.effects if effect in trial.explainer.effects]
            must_show = not known.varies and any(self._is_confirmed(effect, trial) for effect in effects)
            runs = {run for effect in effects for run in effect.runs}
            ran = not any(judgement.not_run for run, judgement in example.runs.items() if run in runs)
            if must_show and ran and not any(trial.shows(effect, example) for effect in effects):
                stale.add(known.id)
        return sorted(stale)

    def _is_confirmed(self, effect: Effect, trial: Trial) -> bool:
        """Entries are confirmed on the CPU unless they name another device, and kinks need PyTorch."""
        return (trial.target.kind == "cpu" or bool(effect.devices)) and (
            self.reference.oracle is not None or "gradient" not in effect.aspects
        )

    def _failed_fixes(self, trial: Trial, examples: Sequence[Example]) -> list[str]:
        """A native fix must be right on the case's ordinary inputs and ties, and on its entry's witnesses."""
        failures = []
        for known in dict.fromkeys(trial.explainer.effects.values()):
            if known.fix is None or (known.fix.case, known.fix.dtype) != (self.case.id, self.dtype):
                continue
            chosen = [
                example.expectation
                for example in examples
                if example.expectation.sample.input_class in ("ordinary", "ties")
                or example.expectation.sample.witness_of == known.id
                if known.fix.instead_of in example.expectation.computation.source
            ]
            for expectation, judgement in zip(chosen, trial.run_fix(known, chosen), strict=True):
                self.errors += [f"{trial.target.name}: {judgement.not_run}"] * judgement.is_fault
                if judgement.has_new:
                    wrong = describe(next(m for m in judgement.mismatches if not m.known))
                    inputs = show_inputs(expectation.sample.inputs)
                    failures.append(f"{known.id} ({known.fix.location}): {wrong}, on {inputs or 'no input'}")
                    break
        return failures

    def _shrink(self, trial: Trial, pending: PendingFinding) -> None:
        if pending.mismatch.outcome in ("crashes", "timeout") or not pending.example.repeats:
            return  # each try would cost a restart, or prove nothing
        if self.case.form:
            return  # its tensors are small already, and their shapes go with its arguments

        def shows(sample: Sample) -> bool:
            return self._showing(trial, pending, sample) is not None

        smallest = shrink(self.case, pending.example.expectation.sample, shows)
        self._adopt(trial, pending, smallest)

    def _showing(self, trial: Trial, pending: PendingFinding, sample: Sample) -> Example | None:
        try:
            (example,) = trial.run(self.reference.expect([sample]))
        except BrokenCase:  # the reference refuses the smaller input
            return None
        return example if pending.mismatch_in(example) else None

    def _adopt(self, trial: Trial, pending: PendingFinding, sample: Sample | None) -> None:
        example = self._showing(trial, pending, sample) if sample else None
        if example and (mismatch := pending.mismatch_in(example)):
            pending.example, pending.mismatch = example, mismatch

    def _finding(self, trial: Trial, pending: PendingFinding) -> Finding:
        if self.case.elementwise and pending.mismatch.wrong is not None and pending.example.repeats:
            self._adopt(
                trial, pending, one_element(pending.example.expectation.sample, pending.mismatch.wrong)
            )
        expectation = pending.example.expectation
        if expectation in self.expectations:
            others = {
                name: found[self.expectations.index(expectation)] for name, found in self.examples.items()
            }
        else:
            others = {
                other.target.name: pending.example if other is trial else other.run([expectation])[0]
                for other in self.trials
            }
        return to_finding(pending, trial, others)
