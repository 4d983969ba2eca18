"""Compares the learning rate over the schedule's whole length, stepping the schedulers alone."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from tensorparity.core.values import Array
from tensorparity.port.partings import Curve, Parting, PortReport
from tensorparity.port.places import Place
from tensorparity.port.remote_model import RemoteModel

DEFAULT_LENGTH = 100_000
_SHARE_OF_RATE, _SHARE_OF_PEAK = 1e-5, 1e-6  # a port may compute its rate in float32
_WARMED_UP = 0.5  # of the peak


@dataclass
class ScheduleCheck:
    start: int = 0  # the step from which updates are compared: a warm-up's first ones are lost in rounding
    partings: list[Parting] = field(default_factory=list)
    curve: Curve | None = None
    is_stated: bool = False

    def add_to(self, report: PortReport) -> None:
        if self.curve is None:
            report.unchecked.append("the schedule: an optimizer's learning rate cannot be read")
            return
        length = len(self.curve.values[report.base])
        later = f", with updates compared from its step {self.start + 1:,}" * (self.start > 0)
        report.covered.append(f"the learning rate over {length:,} steps{later}")
        report.not_covered += ["a longer schedule, which the builder's total_steps asks for"] * (
            not self.is_stated
        )
        report.curves.append(self.curve)
        for parting in self.partings:
            report.add(parting)


def check_schedule(base: RemoteModel, ports: list[RemoteModel]) -> ScheduleCheck:
    """It leaves the schedulers spent."""
    stated = base.ask("schedule_length")
    right = base.ask("follow_schedule", length=stated or DEFAULT_LENGTH)["rates"]
    followed = {port: port.ask("follow_schedule", length=len(right)) for port in ports}
    if not all(rates.size for rates in (right, *(each["rates"] for each in followed.values()))):
        return ScheduleCheck()
    highest = {base.name: right.max(1)} | {port.name: each["rates"].max(1) for port, each in followed.items()}
    start = int(np.argmax(highest[base.name] >= _WARMED_UP * right.max()))
    result = ScheduleCheck(start, [], Curve("learning rate", highest), bool(stated))
    for port, each in followed.items():
        got = each["rates"]
        if found := first_wrong_rate(got, right[: len(got)]):
            step, ours, theirs = found
            detail = f"it is {ours:.6g} where {theirs:.6g} is right"
        elif each["error"]:
            step, detail = len(got), f"its scheduler raises {each['error'].splitlines()[0]}"
        else:
            continue
        advice = ["its builder gives no scheduler"] * (not port.has_scheduler)
        advice += ["if training ends before this step, give total_steps"] * (
            not stated and step > 1 and not advice
        )
        place = str(Place("schedule", ""))
        result.partings.append(
            Parting(
                port.name,
                step + 1,
                place,
                detail,
                advice=advice,
                line=port.layers[""].built_at,
                kind="schedule",
            )
        )
    return result


def first_wrong_rate(got: Array, right: Array) -> tuple[int, float, float] | None:
    """Each has a row for a step and a column for a group. Frameworks group and order weights differently."""
    wrong = []
    for ours, theirs, is_port in ((got, right, True), (right, got, False)):
        for column in np.unique(ours, axis=1).T if ours.shape[1] > 1 else ours.T:
            room = _SHARE_OF_RATE * np.abs(column) + _SHARE_OF_PEAK * np.abs(right).max()
            agrees = np.abs(theirs - column[:, None]) <= room[:, None]
            lengths = np.where(agrees.all(0), len(column), agrees.argmin(0))
            if (step := int(lengths.max())) < len(column):
                pair = float(column[step]), float(theirs[step, lengths.argmax()])
                wrong.append((step, *(pair if is_port else (pair[1], pair[0]))))
    return min(wrong, default=None)
