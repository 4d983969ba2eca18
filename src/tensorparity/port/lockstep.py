"""Runs a model and its ports side by side, step by step."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from tensorparity.core.errors import InputError
from tensorparity.judge.compare import Mismatch
from tensorparity.judge.measured import Gap, update_gap, value_gap
from tensorparity.judge.wording import describe
from tensorparity.port.partings import Parting, PortReport
from tensorparity.port.places import Arrays, Place, Readings
from tensorparity.port.remote_model import RemoteModel

Key = TypeVar("Key")


@dataclass(frozen=True)
class Pass:
    """What a model is given, to run once or to take one step."""

    step: int
    state: Arrays
    inputs: Arrays
    training: bool
    gradients: Arrays = field(default_factory=dict)  # to step on


@dataclass
class Lockstep:
    base: RemoteModel
    wide: RemoteModel | None
    ports: Sequence[RemoteModel]
    has_optimizer: bool
    accept: frozenset[str]
    explain: Callable[[Parting, Place, RemoteModel, Pass], None]
    report: PortReport

    def run(self, inputs: Arrays, steps: int) -> None:
        """Every step starts from the base's weights, so that no framework's rounding is carried on."""
        for step in range(1, (steps if self.has_optimizer else 1) + 1):
            trained = self._compare(Pass(step, self.base.state(), inputs, training=True))
            state = self.base.state()
            self._compare(Pass(step, state, inputs, training=False))
            if self.has_optimizer:
                gradients = {place.name: g for place, g in trained.items() if place.kind == "gradient"}
                self._compare_updates(Pass(step, state, inputs, True, gradients))

    def _living(self) -> list[RemoteModel]:
        parted = {parting.target for parting in self.report.partings}
        return [port for port in self.ports if port.target.name not in parted]

    def _compare(self, given: Pass) -> Readings:
        def run(model: RemoteModel, forced: Readings) -> Readings:
            return model.run(given.state, given.inputs, given.training, forced)

        expected = run(self.base, {})
        if given.step == 1:
            _require_repeatable(self.base, expected, run(self.base, {}))
        forced = {place: value for place, value in expected.items() if place.is_activation}
        wide = self._in_float64("model", lambda model: run(model, forced))
        for port in self._living():
            self._judge(given, port, self._gaps(port, run(port, forced), expected, wide))
        return expected

    def _gaps(
        self, port: RemoteModel, got: Readings, expected: Readings, wide: Readings
    ) -> Iterator[tuple[Place, Gap | None]]:
        for place in dict.fromkeys([*expected, *got]):
            if place in got and place in expected:
                yield place, value_gap(got[place], expected[place], wide.get(place))
            elif place.is_gradient:  # some frameworks give zeros where others give nothing
                has, only = (expected, self.base) if place in expected else (got, port)
                yield place, _structure_gap(f"only {only.target.name} has one") if has[place].any() else None
            elif place.is_result:
                seen, right = (", ".join(str(p) for p in side if p.is_result) for side in (got, expected))
                yield place, _structure_gap(f"it returns: {seen or 'no tensor'}; right is: {right}")
            elif place.kind == "output" and place in expected:
                self.report.note(
                    f"{port.target.name} has no {place}, so it is checked only by what follows it"
                )

    def _compare_updates(self, given: Pass) -> None:
        def stepped(model: RemoteModel) -> Arrays:
            return model.step(given.state, given.gradients)

        expected, wide = stepped(self.base), self._in_float64("optimizer", stepped)
        for port in self._living():
            got = stepped(port)
            gaps = (
                (Place("update", name), update_gap(got[name], value, wide.get(name), given.state[name]))
                for name, value in expected.items()
                if value.dtype.kind == "f" and name in got
            )
            self._judge(given, port, gaps)

    def _in_float64(self, part: str, action: Callable[[RemoteModel], dict[Key, Any]]) -> dict[Key, Any]:
        """Each part is tried by itself: Paddle's optimizers stay in float32, though its models do not."""
        if self.wide is not None:
            with contextlib.suppress(InputError):
                return action(self.wide)
        self.report.note(
            f"{self.base.target.name}'s {part} does not run in float64, so the noise is not measured"
        )
        return {}

    def _judge(self, given: Pass, port: RemoteModel, gaps: Iterable[tuple[Place, Gap | None]]) -> None:
        explained: dict[Place | None, Parting] = {}
        for place, gap in gaps:
            self.report.compared[port.target.name] += 1
            if gap is None:
                continue
            name = "eval-mode " * (not given.training) + str(place)
            detail = gap.mismatch.message or f"it {describe(gap.mismatch)}"
            parting = Parting(port.target.name, given.step, name, detail, gap.size, gap.noise)
            # All of a pass's gradients have the same suspects, and so have all of its updates.
            suspects = None if place.is_gradient or place.kind == "update" else place
            if suspects not in explained:
                self.explain(explained.setdefault(suspects, parting), place, port, given)
            parting.known, parting.advice = explained[suspects].known, explained[suspects].advice
            if not self.accept.intersection(parting.known):
                self.report.partings.append(parting)
                return
            self.report.accepted.append(parting)


def _structure_gap(message: str) -> Gap:
    return Gap(Mismatch("shape", "structure", message=message))


def _require_repeatable(model: RemoteModel, first: Readings, second: Readings) -> None:
    if not any(place.is_result for place in first):
        raise InputError(
            f"{model.target.name}: the model returns no tensor and no number, so nothing can be compared"
        )
    for place, value in first.items():
        if place.is_activation and value_gap(second.get(place, value), value, None):
            raise InputError(
                f"{model.target.name}: two runs on the same input part at the {place}. Dropout layers "
                "are switched off for the check; switch off any other randomness in the builder"
            )
