"""Runs a model and its ports side by side, step by step."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tensorparity.case.values import Array
from tensorparity.errors import InputError
from tensorparity.port.partings import Gap, Parting, update_gap, value_gap
from tensorparity.port.remote import Remote

Arrays = dict[str, Array]
_GRADIENT = "gradient of "


@dataclass
class PortReport:
    base: str
    compared: dict[str, int]  # places, by target
    partings: list[Parting] = field(default_factory=list)  # the first of each port
    accepted: list[Parting] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes += [text] * (text not in self.notes)

    def __str__(self) -> str:
        parted = {parting.target for parting in self.partings}
        lines = [
            f"{t} agrees with {self.base} at {n} places" for t, n in self.compared.items() if t not in parted
        ]
        excused = dict.fromkeys(
            f"accepted on {p.target}: {p.place} ({', '.join(p.known)})" for p in self.accepted
        )
        return "\n".join([*map(str, self.partings), *lines, *excused, *(f"note: {n}" for n in self.notes)])


@dataclass
class Comparison:
    base: Remote
    wide: Remote | None
    ports: Sequence[Remote]
    has_optimizer: bool
    accept: frozenset[str]
    explain: Callable[[Parting, Remote, Arrays, Mapping[str, Any]], None]
    report: PortReport

    def run(self, inputs: Arrays, steps: int) -> None:
        """Every step starts from the base's weights, so that no framework's rounding is carried on."""
        for step in range(1, (steps if self.has_optimizer else 1) + 1):
            state = self.base.ask("state")
            trained = self._pass(step, inputs, state, training=True)
            state = self.base.ask("state")
            self._pass(step, inputs, state, training=False)
            if self.has_optimizer:
                named = {k.removeprefix(_GRADIENT): g for k, g in trained.items() if k.startswith(_GRADIENT)}
                self._update(step, inputs, state, {k: g for k, g in named.items() if k in state})

    def _living(self) -> list[Remote]:
        parted = {parting.target for parting in self.report.partings}
        return [port for port in self.ports if port.target.name not in parted]

    def _pass(self, step: int, inputs: Arrays, state: Arrays, training: bool) -> Arrays:
        def run(model: Remote, forced: Arrays) -> Arrays:
            model.ask("load", state=state)
            return model.ask("run", inputs=inputs, training=training, forced=forced)

        expected = run(self.base, {})
        if step == 1:
            _require_repeatable(self.base, expected, run(self.base, {}))
        forced = {place: value for place, value in expected.items() if place.startswith(("input", "output"))}
        wide = self._in_float64(lambda model: run(model, forced))
        for port in self._living():
            gaps = self._gaps(port, run(port, forced), expected, wide)
            prefix = "" if training else "eval-mode "
            recording = {"inputs": inputs, "training": training, "gradients": {}}
            self._judge(step, port, ((prefix + place, gap) for place, gap in gaps), state, recording)
        return expected

    def _gaps(
        self, port: Remote, got: Arrays, expected: Arrays, wide: Arrays
    ) -> Iterator[tuple[str, Gap | None]]:
        for place in dict.fromkeys([*expected, *got]):
            if place in got and place in expected:
                yield place, value_gap(got[place], expected[place], wide.get(place))
            elif place.startswith(_GRADIENT):  # some frameworks give zeros where others give nothing
                has = expected if place in expected else got
                only = self.base if has is expected else port
                yield place, (f"only {only.target.name} has one", None, None) if has[place].any() else None
            elif place.endswith(" of the model"):
                outputs = [
                    ", ".join(p for p in side if p.endswith(" of the model")) for side in (got, expected)
                ]
                yield place, (f"it returns: {outputs[0] or 'no tensor'}; right is: {outputs[1]}", None, None)
            elif place.startswith("output") and place in expected:
                self.report.note(
                    f"{port.target.name} has no {place}, so it is checked only by what follows it"
                )

    def _update(self, step: int, inputs: Arrays, state: Arrays, gradients: Arrays) -> None:
        def stepped(model: Remote) -> Arrays:
            model.ask("load", state=state)
            return model.ask("step", gradients=gradients)

        expected, wide = stepped(self.base), self._in_float64(stepped)
        for port in self._living():
            got = stepped(port)
            gaps = (
                (f"update of {name}", update_gap(got[name], value, wide.get(name), state[name]))
                for name, value in expected.items()
                if value.dtype.kind == "f" and name in got
            )
            self._judge(step, port, gaps, state, {"inputs": inputs, "training": True, "gradients": gradients})

    def _in_float64(self, action: Callable[[Remote], Arrays]) -> Arrays:
        if self.wide is not None:
            with contextlib.suppress(InputError):
                return action(self.wide)
        self.wide = None
        self.report.note(
            f"{self.base.target.name}'s model does not run in float64, so the noise is not measured"
        )
        return {}

    def _judge(
        self,
        step: int,
        port: Remote,
        gaps: Iterator[tuple[str, Gap | None]],
        state: Arrays,
        run: Mapping[str, Any],
    ) -> None:
        explained: dict[str, Parting] = {}
        for place, gap in gaps:
            self.report.compared[port.target.name] += 1
            if gap is None:
                continue
            parting = Parting(port.target.name, step, place, *gap)
            # All of a pass's gradients have the same suspects, and so have all of its updates.
            suspects = place.partition(" ")[0] if place.startswith(("gradient", "update")) else place
            if suspects not in explained:
                self.explain(explained.setdefault(suspects, parting), port, state, run)
            parting.known, parting.advice = explained[suspects].known, explained[suspects].advice
            if not self.accept.intersection(parting.known):
                self.report.partings.append(parting)
                return
            self.report.accepted.append(parting)


def _require_repeatable(model: Remote, first: Arrays, second: Arrays) -> None:
    if not any(place.endswith(" of the model") for place in first):
        raise InputError(
            f"{model.target.name}: the model returns no tensor and no number, so nothing can be compared"
        )
    for place, value in first.items():
        if place.startswith(("input", "output")) and value_gap(second.get(place, value), value, None):
            raise InputError(
                f"{model.target.name}: two runs on the same input part at the {place}. Dropout layers "
                "are switched off for the check; switch off any other randomness in the builder"
            )
