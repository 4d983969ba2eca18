"""Compares what each port's optimizer makes of the base's gradients."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import numpy as np

from tensorparity.core.errors import InputError
from tensorparity.core.text import counted
from tensorparity.core.values import Array, is_inexact, limits, widen
from tensorparity.judge.measured import MEASURED, Gap, sample, update_gap
from tensorparity.judge.noise import typical
from tensorparity.port.causes import CauseFinder
from tensorparity.port.hosted.training import spread
from tensorparity.port.pairing import Port
from tensorparity.port.partings import Parting, PortReport, mention
from tensorparity.port.places import Arrays, Place, Shelved
from tensorparity.port.remote_model import RemoteModel, WorkerLost

# The gradients' norm in the last two steps, so that one is under any limit of clipping and one over it.
_SMALL_NORM, _LARGE_NORM = 2.0**-4, 2.0**10
_USUAL_NORM = 4.0  # the most in earlier steps, whose weights the next pass must be able to use
_KEPT_STEPS = 8


class UpdateJudge:
    def __init__(
        self,
        base: RemoteModel,
        twin: Callable[[], RemoteModel],
        ports: list[Port],
        causes: CauseFinder,
        report: PortReport,
        steps: int,
    ) -> None:
        self.base, self.twin, self.ports, self.causes, self.report = base, twin, ports, causes, report
        self.steps, self.taken, self.calls = steps, 0, 0
        self.owed: list[
            tuple[Shelved, Shelved, float]
        ] = []  # the steps that the float64 twin has yet to take
        self._twin_works, self._is_visible = True, False
        self._rates: list[list[float]] = []
        self._optimizer_steps = 0
        self._summed = sum(
            math.prod(o.shape) for n, o in base.weights.items() if o.owner == n and n in base.trained
        )

    @property
    def is_done(self) -> bool:
        return self.taken >= self.steps

    def compare(self, state: Shelved, gradients: Shelved) -> Shelved:
        """One call of each model's update. Returns the base's weights after it."""
        self.calls += 1
        # Every name of a tied weight has its gradient, and the sum must hold it once.
        own = {name: stored for name, stored in gradients.items() if self.base.weights[name].owner == name}
        step = state, own, self._scale(own)
        facts = self.base.update(*step)
        after = self.base.state()
        self.owed.append(step)
        self._rates.append(facts["rates"])
        moved = max(
            (_motion(state[name].load(), after[name].load(), after[name].dtype) for name in own), default=0
        )
        self._is_visible |= moved > MEASURED.k
        self.taken += bool(moved or facts["steps"] > self._optimizer_steps)
        self._optimizer_steps = facts["steps"]
        wide = functools.cache(self._catch_up)
        for port in (port for port in self.ports if port.takes_updates):
            theirs = port.model.update(port.weights(state), port.weights(gradients), step[2])
            self._judge(port, step, after, wide, (theirs["steps"], facts["steps"]))
        if len(self.owed) >= _KEPT_STEPS:
            wide()
        self.causes.forget_predictions()
        return after

    def conclude(self) -> None:
        report, name = self.report, self.base.name
        if not any(port.takes_updates for port in self.ports):
            if not any(parting.kind == "update" for parting in report.all_partings):
                report.not_covered.append("the updates, until the rest is mended")
            return
        if not self.calls:
            report.not_covered.append("the updates")
            return
        if not self._is_visible:
            report.unchecked.append(
                f"the optimizer: it moves no weight of {name} by more than rounding; raise its rate"
            )
            return
        batches = f" over {self.calls} batches" * (self.calls > self.taken)
        clipping = ", with small and large gradients for any clipping" * (self.taken > 2)
        report.covered.append(f"{counted(self.taken, 'update')}{batches}{clipping}")
        if self.base.has_scheduler:
            return
        if any(rates != self._rates[0] for rates in self._rates):
            report.unchecked.append(
                f"the learning rate after step {self.calls}: it changes, so return the scheduler too"
            )
        else:
            report.not_covered.append("a schedule, since the builders give no scheduler")

    def _scale(self, gradients: Shelved) -> float:
        """A power of two, so that every framework gets the very same gradients."""
        norm = math.sqrt(sum(_sum_of_squares(stored.load()) for stored in gradients.values()))
        if not 0 < norm < math.inf:
            return 1.0
        wanted = {1: _LARGE_NORM, 2: _SMALL_NORM}.get(self.steps - self.taken) if self.taken else None
        return float(2.0 ** min(60, round(math.log2((wanted or min(norm, _USUAL_NORM)) / norm))))

    def _catch_up(self) -> Shelved:
        owed, self.owed = self.owed, []
        try:
            for step in owed if self._twin_works else ():
                self.twin().update(*step)
            if self._twin_works:
                return self.twin().state()
        except WorkerLost:
            raise
        except InputError:  # Paddle's optimizers stay in float32, though its models do not
            self._twin_works = False
            mention(
                self.report.notes,
                f"{self.base.name}'s optimizer does not run in float64, so the noise is not measured",
            )
        return {}

    def _judge(
        self,
        port: Port,
        step: tuple[Shelved, Shelved, float],
        after: Shelved,
        wide: Callable[[], Shelved],
        counts: tuple[int, int],
    ) -> None:
        got, before = port.model.state(), port.weights(step[0])
        for name, right in port.weights(after).items():
            if not is_inexact(right.dtype):
                continue
            self.report.compared[port.name] += 1
            seen, expected, start = got[name].load(), right.load(), before[name].load()
            gap = self._gap(seen, expected, None, start, right.dtype)
            if gap and (precise := port.weights(wide()).get(name)):
                gap = self._gap(seen, expected, precise.load(), start, right.dtype)
            if gap is None:
                continue
            place = Place("update", name)
            parting = Parting(
                port.name, self.calls, str(place), gap.detail, gap.size, gap.noise, kind="update"
            )
            parting.line = port.line_of(place, {})
            source = self.base.weights[port.pieces[name].source].owner
            fits = functools.partial(
                self._fits, source, spread(seen), spread(expected), spread(start), right.dtype
            )
            if self.causes.explain_update(parting, port, step, fits):
                self.report.accepted.append(parting)
                mention(
                    self.report.not_covered,
                    "beyond a sample of each weight, an update with an accepted cause",
                )
                continue
            parting.advice = parting.advice or [self._hint(seen, expected, start, right.dtype, counts)]
            self.report.add(parting)
            port.takes_updates = False
            return

    def _gap(self, got: Array, expected: Array, wide: Array | None, before: Array, dtype: str) -> Gap | None:
        return update_gap(got, expected, wide, before, dtype, self._summed)

    def _fits(
        self, name: str, got: Array, expected: Array, before: Array, dtype: str, predicted: Arrays
    ) -> bool:
        """The prediction must be what the port gave, and must itself differ from the base's."""
        literal = predicted.get(name)
        if literal is None or literal.shape != got.shape:
            return False
        return not self._gap(got, literal, None, before, dtype) and not np.array_equal(literal, expected)

    def _hint(self, got: Array, expected: Array, before: Array, dtype: str, counts: tuple[int, int]) -> str:
        """What can be read off the numbers themselves."""
        start, base = widen(sample(before)), self.base.name
        ours, theirs = (widen(sample(array)) - start for array in (got, expected))
        if counts[0] != counts[1]:
            return f"its optimizer has taken {counted(counts[0], 'step')}, and that of {base} {counts[1]}"
        if not ours.any():
            return "it does not move: is it among the optimizer's parameters?"

        def explains(change: Array) -> bool:
            return not self._gap(sample(got), (start + change).astype(got.dtype), None, sample(before), dtype)

        factor = float(ours @ theirs / (theirs @ theirs or 1))
        if theirs.any() and explains(factor * theirs):
            return f"its update is {factor:.4g} times that of {base}: compare the rate and the clipping"
        share = float((ours - theirs) @ start / (start @ start or 1))
        if start.any() and explains(theirs + share * start):
            way = "less" if share > 0 else "more"
            return f"it shrinks by {abs(share):.2g} of the weight {way} than in {base}: compare the decay"
        if self.steps > 1 and self.is_done:
            return f"the gradients of this step have a norm near {_LARGE_NORM:g}: compare the clipping"
        return "both got the same gradients: compare the optimizer's options, clipping and accumulation"


def _motion(before: Array, after: Array, dtype: str) -> float:
    """The usual update, in roundings of the weight. In half precision any change counts as plain to see."""
    start = widen(sample(before))
    change = typical(sample(after) - start)
    return change / (min(limits(dtype).eps, limits("float32").eps) * typical(start) or limits(dtype).tiny)


def _sum_of_squares(array: Array) -> float:
    flat = array.reshape(-1)
    return float(np.einsum("i,i", flat, flat, dtype="float64"))
