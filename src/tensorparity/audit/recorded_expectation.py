"""What a recorded call should give: PyTorch's answer in float64, with room taken from its float32 noise."""

from __future__ import annotations

import functools
import math
import types
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tensorparity.audit.layer_names import layer_names
from tensorparity.audit.recorded_call import RecordedCall
from tensorparity.case.model import Sample
from tensorparity.core.values import Array, Tensor, cast, is_differentiable, is_inexact, limits, widen
from tensorparity.engine.engine import Engine
from tensorparity.judge import noise
from tensorparity.judge.compare import Mismatch
from tensorparity.judge.expectation import Expectation
from tensorparity.judge.gradients import Gradient
from tensorparity.worker.protocol import Observation

_SMALL = 4096  # up to here the suite's own measure of conditioning is cheap
_STEEPEST = 1e-3


class RecordedExpectation(Expectation):
    def __init__(
        self, call: RecordedCall, sample: Sample, engine: Engine, wrt: Sequence[str], random: bool
    ) -> None:
        oracle = engine.oracle(call)
        super().__init__(call, call.dtype, sample, oracle)
        self.call, self.engine = call, engine
        self._on = functools.partial(RecordedExpectation, call, engine=engine, wrt=wrt, random=random)
        self.values = call.values | self.values
        self._narrow: dict[str, Array] = {}
        self._gradients: dict[str, tuple[Array, Array]] = {}
        floats = [
            n for n in wrt if is_differentiable(sample.tensors[n].dtype) and sample.tensors[n].array.size
        ]
        (given,) = oracle.as_given([sample.inputs], floats)
        if given.status != "returned":
            self.unknown = f"PyTorch does not repeat the call on its own: {given.message}"
            return
        (wide,) = [given] if random else oracle.in_float64([(sample.inputs, floats)])
        for path, leaf in given.leaves.items():
            self._narrow[path] = leaf.array
            exact = self.computation.tolerance.k == 0 or not is_inexact(leaf.dtype)
            self.leaves[path] = replace(
                leaf, array=widen(leaf.array) if exact else _refined(leaf, wide, path)
            )
        if given.gradient and given.gradient.status == "returned" and not random:
            for name, leaf in given.gradient.leaves.items():
                if is_differentiable(leaf.dtype):
                    self._gradients[name] = leaf.array, _refined(leaf, wide.gradient, name)
        self.wrt = list(self._gradients)

    def on(self, sample: Sample) -> RecordedExpectation:
        narrowed = {name: replace(t, array=cast(t.array, t.dtype)) for name, t in sample.tensors.items()}
        return self._on(replace(sample, inputs={**sample.inputs, **narrowed}))

    def own_names(self, values: Mapping[str, Any]) -> dict[str, Any]:
        names: dict[str, Any] = {"layout": self.call.layout, "strided": bool(self.call.layout)}
        if self.call.is_shared_write:
            return names | {"call": types.SimpleNamespace(x=values["x"])}
        return names | (layer_names(self.call, values, self._answer) if self.call.is_layer else {})

    def _answer(self, call: RecordedCall, values: Mapping[str, Any]) -> Observation:
        return self.engine.oracle(call).in_float64([(self.inputs_with(values), ())])[0]

    def worth_explaining(self, mismatches: list[Mismatch]) -> list[Mismatch]:
        """Wrong values make every weight's gradient wrong, and a model of each costs several calls."""
        scalars = [name for name, tensor in self.sample.tensors.items() if not tensor.array.ndim]
        mismatches = [m for m in mismatches if not (m.path in scalars and m.got and m.part == "shape")]
        gradients = [mismatch for mismatch in mismatches if mismatch.aspect == "gradient"]
        if any(mismatch.aspect == "value" for mismatch in mismatches):
            return [mismatch for mismatch in mismatches if mismatch not in gradients[1:]]
        return mismatches

    @property
    def is_all_nan(self) -> bool:
        """Then a wrong framework would agree too."""
        floats = [leaf.array for leaf in self.leaves.values() if is_inexact(leaf.dtype) and leaf.array.size]
        return bool(self.sample.tensors and floats) and all(np.isnan(array).all() for array in floats)

    @functools.cached_property
    def rounded(self) -> dict[str, bytes]:
        return {path: array.tobytes() for path, array in self._narrow.items()}

    @functools.cached_property
    def sensitivity(self) -> dict[str, Array]:
        measured = super().sensitivity if self.computation.elementwise or self.sample.size <= _SMALL else {}
        inputs = [tensor.array.size for tensor in self.sample.tensors.values() if is_inexact(tensor.dtype)]
        room = {}
        for path, leaf in self.leaves.items():
            if not is_inexact(leaf.dtype):
                continue
            if self.computation.elementwise:
                spread = noise.own_error(self._narrow[path], leaf.array) / limits(leaf.dtype).eps
            else:
                spread = _room(self._narrow[path], leaf.array, leaf.dtype, [] if measured else inputs)
            room[path] = measured.get(path, 0.0) + spread
        return room

    @functools.cached_property
    def gradients(self) -> dict[str, Gradient]:
        found, moved = {}, self._gradients_one_rounding_away()
        for name, (narrow, wide) in self._gradients.items():
            others = [t.array.size for key, t in self.sample.tensors.items() if key != name]
            others = [] if self.computation.elementwise else others
            sizes = [*others, *(leaf.array.size for leaf in self.leaves.values())]
            scale = np.abs(wide) + _room(narrow, wide, self.sample.tensors[name].dtype, sizes)
            if name in moved:
                scale = scale + noise.own_error(moved[name].array, wide) / limits(self.dtype).eps
            checked = np.asarray(np.isfinite(self.values[name]) & ~np.isnan(wide))
            found[name] = Gradient(wide, scale, np.zeros(()), checked)
        return found

    def _gradients_one_rounding_away(self) -> dict[str, Tensor]:
        """Where an elementwise slope is steep, a rounding of the input moves it far. A step is no slope."""
        if not (self.computation.elementwise and self.wrt and self.oracle and is_inexact(self.dtype)):
            return {}
        nudged = {name: self.values[name] * (1 - limits(self.dtype).eps) for name in self.wrt}
        (answer,) = self.oracle.in_float64([(self.inputs_with(nudged), self.wrt)])
        moved = answer.gradient.leaves if answer.gradient else {}
        return {
            name: replace(leaf, array=np.where(np.isclose(leaf.array, wide, _STEEPEST, 0), leaf.array, wide))
            for name, (_, wide) in self._gradients.items()
            if (leaf := moved.get(name)) and is_differentiable(leaf.dtype)
        }


def _refined(narrow: Tensor, wide: Observation | None, path: str) -> Array:
    """Where float32 overflows, its answer is what the porter has today, and so it stands."""
    other = wide.leaves.get(path) if wide else None
    if other is None or other.array.shape != narrow.array.shape or not is_inexact(other.dtype):
        return widen(narrow.array)
    return np.where(np.isfinite(narrow.array) & np.isfinite(other.array), widen(other.array), narrow.array)


def _room(narrow: Array, wide: Array, dtype: str, other_sizes: Sequence[int]) -> Array:
    cancellation = noise.typical(wide) * math.sqrt(noise.terms(wide.size, other_sizes))
    return np.asarray(noise.noise(narrow, wide) / limits(dtype).eps + cancellation)
