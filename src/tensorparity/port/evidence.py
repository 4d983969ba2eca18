"""Judges a port's pass against the base's. Further runs measure the noise, only once a gap calls for it."""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np

from tensorparity.core.errors import InputError
from tensorparity.core.values import Array, is_inexact, limits, widen
from tensorparity.judge.measured import UPDATE, Gap, sample, value_gap
from tensorparity.judge.noise import typical
from tensorparity.port.pairing import Port
from tensorparity.port.partings import PortReport, mention
from tensorparity.port.places import Place, Readings
from tensorparity.port.remote_model import Pass, RemoteModel, WorkerLost
from tensorparity.port.shelf import Stored

_TOO_NOISY = 0.01  # of a tensor's norm


class Evidence:
    def __init__(
        self,
        base: RemoteModel,
        twin: Callable[[], RemoteModel],
        given: Pass,
        expected: Readings,
        report: PortReport,
    ) -> None:
        """`twin` gives the base in float64."""
        self.base, self.given, self.expected = base, given, expected
        self._twin, self._report = twin, report
        self.for_port = functools.cache(self._for_port)

    def gap(self, port: Port, place: Place, got: Stored, predicted: Stored | None = None) -> Gap | None:
        """With `predicted`, that is the right answer, and has the noise of the base's."""
        right = self.for_port(port, "expected")[place]
        aim = predicted or right
        if "bfloat16" in (got.dtype, aim.dtype) and got.dtype != aim.dtype:
            return Gap("dtype", f"it has the dtype {got.dtype} where {aim.dtype} is right")
        seen, wanted = got.load(), aim.load()
        judge = functools.partial(value_gap, seen, wanted, dtype=aim.dtype)
        gap = judge(None, first_only=aim.size == right.size)
        if gap is None or gap.part != "values" or aim.size != right.size:
            return gap

        def measured(run: str) -> list[Array]:
            stored = self.for_port(port, run).get(place)
            if stored is None or stored.shape != right.shape:
                return []
            moved = widen(stored.load()) - widen(right.load()) if predicted else None
            return [stored.load() if moved is None else wanted + moved.reshape(wanted.shape)]

        beside = self._usual_gradient if place.is_gradient else 0.0
        wide = next(iter(measured("wide")), None)
        if wide is None and beside and np.abs(wanted).max() < UPDATE.k * limits(aim.dtype).eps * beside:
            wide = np.zeros(wanted.shape)  # as for a bias before a batch norm, which is all rounding
        judge = functools.partial(judge, wide, beside=beside)
        gap = judge(first_only=True) and judge(measured("up") + measured("down"))
        if gap is None and is_inexact(aim.dtype) and _is_too_noisy(seen, wanted, wide, aim.dtype):
            mention(
                self._report.unchecked,
                f"the {place}: rounding alone moves it by more than {_TOO_NOISY:.0%} on this input",
            )
        return gap

    def _for_port(self, port: Port, run: str) -> Readings:
        return port.places(getattr(self, run))

    @functools.cached_property
    def wide(self) -> Readings:
        try:
            trace = self._twin().run(self.given)
            if not trace.error:
                return trace.readings
        except WorkerLost:
            raise
        except InputError:
            pass
        mention(
            self._report.notes,
            f"{self.base.name}'s model does not run in float64, so the noise is not measured",
        )
        return {}

    @functools.cached_property
    def up(self) -> Readings:
        return self.base.run(self.given, nudge=1).readings

    @functools.cached_property
    def down(self) -> Readings:
        return self.base.run(self.given, nudge=-1).readings

    @functools.cached_property
    def _usual_gradient(self) -> float:
        return typical(
            np.array([typical(s.load()) for place, s in self.expected.items() if place.is_gradient])
        )


def _is_too_noisy(got: Array, expected: Array, wide: Array | None, dtype: str) -> bool:
    """Whether a gap that the noise has excused is so large that a real fault could hide in it."""
    ours, theirs = (np.nan_to_num(widen(sample(array)), posinf=0, neginf=0) for array in (got, expected))
    size = np.linalg.norm(theirs)
    is_only_rounding = not size or (wide is not None and np.linalg.norm(sample(wide)) <= 1e-3 * size)
    return not is_only_rounding and bool(
        np.linalg.norm(ours - theirs) > max(_TOO_NOISY, 16 * limits(dtype).eps) * size
    )
