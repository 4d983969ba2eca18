"""One pytest item: a case and a dtype, on every target."""

from __future__ import annotations

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Sequence

from tensorparity.case.edges import listed_samples
from tensorparity.case.model import INPUT_CLASSES, Sample
from tensorparity.case.strategies import drawn_samples
from tensorparity.judge.known import Difference, Witness
from tensorparity.judge.pairwise import agree
from tensorparity.judge.reference import BrokenCase, Reference
from tensorparity.judge.shrinking import one_element, shrink
from tensorparity.results.record import Cell, Finding, Verdict, worst
from tensorparity.suite.catalogue import Catalogue
from tensorparity.suite.findings import Sighting, causes_of, sightings, to_finding
from tensorparity.suite.settings import Settings
from tensorparity.suite.trial import Example, Trial

_SHRUNK_PER_CELL = 3


class Item:
    def __init__(
        self, reference: Reference, trials: Sequence[Trial], catalogue: Catalogue, settings: Settings
    ) -> None:
        self.reference, self.trials, self.settings = reference, trials, settings
        self.case, self.dtype = reference.case, reference.dtype
        self.witnesses = catalogue.witnesses[self.case.id, self.dtype]
        self.errors: list[str] = []
        samples = listed_samples(self.case, self.dtype, all_structures=settings.profile.sweeps)
        samples += drawn_samples(self.case, self.dtype, settings.profile, settings.seed)
        self.expectations = reference.expect(samples + [witness.sample for _, witness in self.witnesses])
        self.examples = {trial.target.name: self._confirmed(trial) for trial in trials}

    def cell(self, trial: Trial) -> Cell:
        name = trial.target.name
        examples = self.examples[name]
        judgements = [judgement for example in examples for judgement in example.runs.values()]
        self.errors += dict.fromkeys(f"{name}: {j.not_run}" for j in judgements if j.is_fault)
        rewrites = sorted({api for judgement in judgements for api in judgement.observation.used})
        by_class = defaultdict(list)
        for example in examples:
            by_class[example.expectation.sample.input_class].append(example)
        found = sightings(examples)
        new = [sighting for sighting in found if sighting.cause.known is None and self.settings.shrink]
        for sighting in new[:_SHRUNK_PER_CELL]:
            self._shrink(trial, sighting)
        return {
            "target": name,
            **self._verdict(trial, examples, bool(rewrites)),
            "classes": {
                c: self._verdict(trial, by_class[c], bool(rewrites)) for c in INPUT_CLASSES if c in by_class
            },
            "gradients": sum(any(j.comparison.gradient_checked for j in e.runs.values()) for e in examples),
            "worst_share": round(max(e.as_written.comparison.worst_share for e in examples), 3),
            "rewrites": rewrites,
            "notes": sorted({known.id for judgement in judgements for known in judgement.notes}),
            "stale": self._stale(trial, examples),
            "findings": [self._finding(trial, sighting) for sighting in found],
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
                if a.causes and b.causes
                else not (a.causes or b.causes)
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
            new = [cause for run in first.runs.values() for cause in run.causes if cause.known is None]
            # A death can come from outside. A wrong answer stands, though like an atomic sum it may vary.
            if any(cause.mismatch.outcome == "differs" for cause in new) and not second.has_new:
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
            "examples": sum(not example.as_written.not_run for example in examples),
            "reason": next(iter(faults or [j.not_run for j in judgements if j.not_run]), ""),
        }

    def _stale(self, trial: Trial, examples: Sequence[Example]) -> list[str]:
        stale = []
        for (known, witness), example in zip(
            self.witnesses, examples[len(examples) - len(self.witnesses) :], strict=True
        ):
            runs = example.runs.values()
            shown = any(known in (*j.notes, *(cause.known for cause in j.causes)) for j in runs)
            if not shown and not any(j.not_run for j in runs) and self._must_show(known, witness, trial):
                stale.append(known.id)
        return sorted(set(stale))

    def _must_show(self, known: Difference, witness: Witness, trial: Trial) -> bool:
        """Entries are confirmed on the CPU unless they name another device, and kinks need PyTorch."""
        return not known.varies and any(
            effect in witness.effects
            and (trial.target.kind == "cpu" or bool(effect.devices))
            and (self.reference.oracle is not None or "gradient" not in effect.aspects)
            for _, effect in trial.explainer.effects
        )

    def _shrink(self, trial: Trial, sighting: Sighting) -> None:
        if sighting.cause.mismatch.outcome in ("crashes", "timeout") or not sighting.example.repeats:
            return  # each try would cost a restart, or prove nothing

        def shows(sample: Sample) -> bool:
            return self._showing(trial, sighting, sample) is not None

        smallest = shrink(self.case, sighting.example.expectation.sample, shows)
        self._adopt(trial, sighting, smallest)

    def _showing(self, trial: Trial, sighting: Sighting, sample: Sample) -> Example | None:
        try:
            (example,) = trial.run(self.reference.expect([sample]))
        except BrokenCase:  # the reference refuses the smaller input
            return None
        return example if any(causes_of(example, sighting.run, sighting.key)) else None

    def _adopt(self, trial: Trial, sighting: Sighting, sample: Sample | None) -> None:
        if sample and (example := self._showing(trial, sighting, sample)):
            sighting.example, sighting.cause = example, next(causes_of(example, sighting.run, sighting.key))

    def _finding(self, trial: Trial, sighting: Sighting) -> Finding:
        if self.case.elementwise and sighting.cause.marked is not None and sighting.example.repeats:
            self._adopt(
                trial, sighting, one_element(sighting.example.expectation.sample, sighting.cause.marked)
            )
        expectation = sighting.example.expectation
        if expectation in self.expectations:
            others = {
                name: found[self.expectations.index(expectation)] for name, found in self.examples.items()
            }
        else:
            others = {
                other.target.name: sighting.example if other is trial else other.run([expectation])[0]
                for other in self.trials
            }
        return to_finding(sighting, trial, others)
