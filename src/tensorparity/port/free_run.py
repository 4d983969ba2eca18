"""Lets each model train on its own, and holds the ports' curves against a band from the base's rounding."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tensorparity.core.text import counted
from tensorparity.core.values import Array, is_inexact, limits
from tensorparity.engine.weight_names import Naming
from tensorparity.judge.measured import MEASURED, UPDATE, rule_for
from tensorparity.port.hosts import Hosts
from tensorparity.port.pairing import Port
from tensorparity.port.partings import Curve, Parting, PortReport
from tensorparity.port.places import Place, Shelved
from tensorparity.port.remote_model import RemoteModel

QUANTITIES = ("loss", "gradient norm")
_STRETCHES = (1, -1, 0)  # of the updates, in the base's further runs
_WIDTH = 8  # times the furthest that those runs have strayed
_IN_A_ROW = 3  # a value that crosses a kink moves one step's gradient and no more
_TOO_WIDE = 0.25  # of the largest loss so far
_SLOWER, _SLOW_SECONDS = 10, 0.05


def free_run(hosts: Hosts, naming: Naming, batches: list[Shelved], steps: int, report: PortReport) -> None:
    def train(model: RemoteModel, stretch: float = 0.0, pace: Array | None = None) -> Array:
        """A row for each quantity, and one for the CPU seconds of each step."""
        run = np.zeros((len(QUANTITIES) + 1, steps))
        for step in range(steps):
            hosts.progress.now(f"free run on {model.name}: step {step + 1} of {steps}")
            run[:, step] = model.ask("free_step", inputs=batches[step % len(batches)], stretch=stretch)
            if pace is not None and is_slowing(run[-1, : step + 1], pace):
                return run[:, : step + 1]
        return run

    base = hosts.build(hosts.base)
    start = base.state()
    dtypes = [stored.dtype for stored in start.values() if is_inexact(stored.dtype)]
    dtype = max(dtypes, key=lambda name: limits(name).eps, default="float32")
    eps, roundings = limits(dtype).eps, rule_for(dtype, MEASURED).k
    own = train(base)
    report.costs[base.name] = base.ask("cost", inputs=batches[0])
    shaken = []
    for number, direction in enumerate(_STRETCHES):
        base = hosts.build(hosts.base)
        base.load(start)
        base.ask("shake", seed=hosts.seed + number, roundings=roundings)
        shaken.append(train(base, direction * rule_for(dtype, UPDATE).k * eps))
    base.release()
    curves = [
        Curve(name, {base.name: own[i]}, band(own[i], [run[i] for run in shaken], roundings * eps))
        for i, name in enumerate(QUANTITIES)
    ]
    report.curves[:0] = curves
    judged = _judged_steps(curves, report)
    for target in hosts.ports:
        port = Port(base, hosts.build(target), naming)
        port.model.load(port.weights(start))
        run = train(port.model, pace=own[-1])
        for curve, values in zip(curves, run, strict=False):
            curve.values[port.name] = values
        if is_slowing(run[-1], own[-1]):
            report.add(_slowing(port, run[-1]))
        else:
            report.costs[port.name] = port.model.ask("cost", inputs=batches[0])
        port.model.release()
        if any(parting.target == port.name for parting in report.accepted):
            report.not_covered.append(f"the free run on {port.name}, since an accepted cause moves it")
            continue
        report.compared[port.name] += len(curves) * judged
        for parting in sorted(_departures(port, curves, base.name), key=lambda each: each.step)[:1]:
            report.add(parting)


def band(own: Array, shaken: list[Array], rounding: float) -> Array:
    """How far from `own` a right port may lie. The furthest so far counts, since runs cross by chance."""
    strayed = np.nan_to_num(np.max(np.abs(np.array(shaken) - own), axis=0), nan=np.inf)
    return np.asarray(_WIDTH * np.maximum.accumulate(strayed) + rounding * np.abs(own))


def first_departure(got: Array, own: Array, width: Array) -> int | None:
    own, width = own[: len(got)], width[: len(got)]
    outside = ~(np.abs(got - own) <= width) & np.isfinite(own)
    stays = np.lib.stride_tricks.sliding_window_view(outside, min(_IN_A_ROW, len(own))).all(1)
    lost = outside & ~np.isfinite(got)
    return min((int(np.argmax(marks)) for marks in (stays, lost) if marks.any()), default=None)


def is_slowing(seconds: Array, pace: Array) -> bool:
    """Whether the last steps take far longer than the first, and not because their batches are larger."""
    if len(seconds) <= _IN_A_ROW or seconds[-_IN_A_ROW:].min() < _SLOW_SECONDS:
        return False
    relative = seconds / np.maximum(pace[: len(seconds)], 1e-9)
    return all(
        times[-_IN_A_ROW:].min() > _SLOWER * times[: _IN_A_ROW + 2].min() for times in (seconds, relative)
    )


def _judged_steps(curves: list[Curve], report: PortReport) -> int:
    loss, width = curves[0].values[report.base], curves[0].band
    assert width is not None
    if not all(np.isfinite(curve.values[report.base]).all() for curve in curves):
        report.unchecked.append(f"the free run: the loss or the gradient of {report.base} is not finite")
        return 0
    judged = int(np.argmax([*(width > _TOO_WIDE * np.maximum.accumulate(np.abs(loss))), True]))
    report.covered.append(f"a free run of {counted(judged, 'step')}")
    if judged < len(loss):
        report.unchecked.append(
            f"the free run after step {judged}: rounding alone sends the runs of {report.base} apart there; "
            "ask for fewer steps, or lower the learning rate"
        )
    return judged


def _departures(port: Port, curves: list[Curve], base: str) -> Iterator[Parting]:
    for name, values, width in curves:
        assert width is not None
        got, own = values[port.name], values[base]
        if (step := first_departure(got, own, width)) is not None:
            detail = (
                f"it is {got[step]:.7g} where {own[step]:.7g} +/- {width[step]:.2g} is right, "
                f"and ends at {got[-1]:.5g} for {own[len(got) - 1]:.5g}"
            )
            yield _parting(port, step + 1, name, detail)


def _slowing(port: Port, seconds: Array) -> Parting:
    detail = (
        f"a step has gone from {1000 * seconds.min():,.1f} to {1000 * seconds[-1]:,.0f} ms of CPU time, so "
        "the run ends here: does something keep the graphs of earlier steps?"
    )
    return _parting(port, len(seconds), "pace", detail)


def _parting(port: Port, step: int, name: str, detail: str) -> Parting:
    place = Place("free run", name)
    return Parting(port.name, step, str(place), detail, line=port.model.update_line, kind=place.kind)
