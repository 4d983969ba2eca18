"""Compares one pass of each port with the base's, place by place."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from tensorparity.core.errors import InputError
from tensorparity.core.text import some_of
from tensorparity.judge.measured import Gap, value_gap
from tensorparity.port import structure
from tensorparity.port.causes import CauseFinder
from tensorparity.port.coverage import Reach
from tensorparity.port.evidence import Evidence
from tensorparity.port.pairing import Port
from tensorparity.port.partings import Parting, mention
from tensorparity.port.places import Place, Readings
from tensorparity.port.remote_model import Pass, RemoteModel, Trace


class PassJudge:
    def __init__(
        self,
        base: RemoteModel,
        twin: Callable[[], RemoteModel],
        ports: list[Port],
        causes: CauseFinder,
        reach: Reach,
    ) -> None:
        self.base, self.twin, self.ports, self.causes = base, twin, ports, causes
        self.reach, self.report = reach, reach.report
        self._parted: dict[str, list[Place]] = {port.name: [] for port in ports}
        self._first_alike: dict[tuple[str, ...], Parting] = {}
        self._settings = {port.name: dict(structure.setting_partings(base, port)) for port in ports}
        for port in ports:
            for place, parting in structure.weight_partings(base, port):
                self._record(port, place, parting)
                port.takes_updates = False

    def compare(self, given: Pass) -> Readings:
        """Returns the base's readings."""
        expected = self.base.run(given)
        if expected.error:
            raise InputError(f"{self.base.name}: the model failed to run:\n{expected.error}")
        if given.step == 1:
            _require_repeatable(self.base.name, expected.readings, self.base.run(given).readings)
        self.reach.add(given, expected)
        forced = {place: stored for place, stored in expected.readings.items() if place.is_activation}
        given = replace(given, forced=forced, keys=expected.keys)
        evidence = Evidence(self.base, self.twin, given, expected.readings, self.report)
        for port in (port for port in self.ports if not port.stopped):
            self._judge(port, port.model.run(port.given(given)), expected, evidence)
        self.causes.forget_predictions()
        return expected.readings

    def conclude(self) -> None:
        """A wrong setting that has shown in no number is a parting of its own."""
        for port in self.ports:
            for place, parting in self._settings[port.name].items():
                self._record(port, place, parting)

    def _judge(self, port: Port, trace: Trace, expected: Trace, evidence: Evidence) -> None:
        given, got = evidence.given, port.own_places(trace.readings)
        agreed = []
        for place, gap in self._gaps(port, got, evidence, finished=not trace.error):
            self.report.compared[port.name] += 1
            if gap is None:
                agreed.append(place)
                continue
            kind = "gradient" if place.is_gradient else "buffer" if place.kind == "buffer" else "activation"
            name = "eval-mode " * (not given.training) + str(place)
            parting = Parting(port.name, given.step, name, gap.detail, gap.size, gap.noise)
            parting.line, parting.kind = port.line_of(place, trace.lines), kind if given.training else "eval"
            if self._is_excused(parting, port, place, got, evidence):
                self.report.accepted.append(parting)
                continue
            self._record(port, place, parting)
            if gap.part != "values":  # the port could not go on from the base's value
                port.stopped = True
                mention(self.report.not_covered, f"{port.name}'s passes after the {name}")
                break
        if trace.error:
            self._failed(port, trace.error, [place for place in agreed if place.is_activation])
        elif given.step == 1 and not port.stopped:
            self._compare_dropout(port, trace, expected, given.training)

    def _gaps(
        self, port: Port, got: Readings, evidence: Evidence, finished: bool
    ) -> Iterator[tuple[Place, Gap | None]]:
        expected = evidence.for_port(port, "expected")
        matched = {place.name for place in expected if place.kind == "output" and place in got}
        for place in dict.fromkeys([*expected, *got]):
            if self._follows_from_a_parting(port, place):
                continue
            if place in got and place in expected:
                yield place, evidence.gap(port, place, got[place])
            elif not finished:
                continue
            elif place.is_gradient:  # some frameworks give zeros where others give nothing
                has, only = (expected, self.base.name) if place in expected else (got, port.name)
                yield place, Gap("values", f"only {only} has one") if has[place].load().any() else None
            elif place.is_result:
                yield place, _other_results(got, expected)
            elif place.kind == "output" and place in expected and place.name not in matched:
                self.reach.unmatched.setdefault(port.name, {})[place.name] = None

    def _follows_from_a_parting(self, port: Port, place: Place) -> bool:
        """After a wrong value, only a layer with no layers in it is sure to get right inputs."""
        parted = [p for p in self._parted[port.name] if p.kind not in ("dropout", "setting")]
        if not parted:
            return False
        if place.is_gradient:
            return any(p.kind != "buffer" for p in parted)
        if any(p.layer == place.layer and (p.kind == place.kind or p.is_activation) for p in parted):
            return True
        layer = port.model.layers.get(place.layer)
        return any(p.is_activation for p in parted) and not (
            place.kind != "input" and layer and layer.is_leaf
        )

    def _is_excused(
        self, parting: Parting, port: Port, place: Place, got: Readings, evidence: Evidence
    ) -> bool:
        """Adds the cause, if one is found."""
        setting = self._settings[port.name].get(Place("setting", place.name, "eps"))
        if setting and place.kind == "output":
            del self._settings[port.name][Place("setting", place.name, "eps")]
            parting.advice, parting.line = [setting.detail, *setting.advice], setting.line
            return False
        if self._likeness(port, place, parting) in self._first_alike:
            return False

        def fits(predicted: Readings) -> bool:
            everywhere = all(place in side for side in (got, predicted, evidence.for_port(port, "expected")))
            return everywhere and evidence.gap(port, place, got[place], predicted[place]) is None

        return self.causes.explain_pass(parting, port, place, evidence.given, fits)

    def _compare_dropout(self, port: Port, trace: Trace, expected: Trace, training: bool) -> None:
        right, got = expected.drops, trace.drops
        if any(p.is_activation for p in self._parted[port.name]) or self.report.accepted:  # the inputs differ
            right, got = ([drop._replace(size=None) for drop in side] for side in (right, got))
        for place, parting in structure.dropout_partings(self.base.name, right, port, got):
            parting.place = "eval-mode " * (not training) + parting.place
            if place not in self._parted[port.name]:
                self._record(port, place, parting)

    def _failed(self, port: Port, error: str, agreed: list[Place]) -> None:
        so_far = f"Before that, {len(agreed)} places agreed, up to the {agreed[-1]}." if agreed else ""
        if not any(parting.target == port.name for parting in self.report.all_partings):
            raise InputError(f"{port.name}: the model failed to run:\n{error}\n{so_far}".strip())
        port.stopped = True
        self.report.unchecked.append(f"the rest of {port.name}'s pass, where it raises:\n{error}")

    def _likeness(self, port: Port, place: Place, parting: Parting) -> tuple[str, ...]:
        """Layers of one class that come from one line share their fault."""
        layer = port.model.layers.get(place.layer)
        return port.name, parting.kind, place.kind, layer.kind if layer else "", parting.line

    def _record(self, port: Port, place: Place, parting: Parting) -> None:
        self._parted[port.name].append(place)
        self.reach.is_spoiled |= place.is_activation or place.is_gradient or place.kind in ("tie", "training")
        first = self._first_alike.setdefault(self._likeness(port, place, parting), parting)
        if first is parting:
            self.report.add(parting)
        else:
            first.alike.append(parting.place)


def _other_results(got: Readings, expected: Readings) -> Gap:
    sides = {"it lacks the": (expected, got), "only it has the": (got, expected)}
    alone = {words: [str(p) for p in a if p.is_result and p not in b] for words, (a, b) in sides.items()}
    return Gap("shape", "; ".join(f"{words} {some_of(places)}" for words, places in alone.items() if places))


def _require_repeatable(name: str, first: Readings, second: Readings) -> None:
    if not any(place.is_result for place in first):
        raise InputError(f"{name}: the model returns no tensor and no number, so nothing can be compared")
    for place, stored in first.items():
        if place.is_activation and value_gap(
            second.get(place, stored).load(), stored.load(), None, dtype=stored.dtype
        ):
            raise InputError(
                f"{name}: two runs on the same input part at the {place}. Dropout is switched off for the "
                "check; switch off any other randomness in the builder"
            )
