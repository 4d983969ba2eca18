"""Judges `gives`: an entry's model of the whole call, from which shape, values and gradients all follow."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tensorparity.case.model import SCALED
from tensorparity.core.values import Array, cotangent, is_differentiable, is_inexact, widen
from tensorparity.judge.compare import Mismatch, describe_structure
from tensorparity.judge.expectation import Expectation
from tensorparity.judge.tolerance import coarser, error_bound, outside
from tensorparity.worker.marshalling import leaves

Behaviour = Callable[[Mapping[str, Any]], Any]  # from the values of the inputs to the result

_STEP = 2.0**-20
_DIRECTIONS = 3
_SLOPE_PRECISION = 1e-6  # of a central difference with that step


def behaves(model: Behaviour, mismatch: Mismatch, expectation: Expectation) -> bool:
    """The model must fit every element, so that it cannot fit a few by chance."""
    results, got = _results(model, expectation.values), mismatch.got
    if got is None:
        return mismatch.message == f"structure {describe_structure(results)}"
    if mismatch.aspect == "gradient":
        fits = (_fits_gradient(model, mismatch, expectation, side) for side in (0, 1, -1))
        return mismatch.part == "values" and any(fits)
    result = None if mismatch.of_input else results.get(mismatch.path)
    if result is None or mismatch.part == "dtype" or result.size != got.array.size:
        return False
    if mismatch.part == "shape" and got.array.shape not in (result.shape, result.shape or (1,)):
        return False
    assert mismatch.expected is not None
    dtype = coarser(got.dtype, mismatch.expected.dtype)
    bound = mismatch.bound if mismatch.part == "values" else 0.0
    room = bound + 2 * error_bound(SCALED, dtype, _largest(result)) if is_inexact(dtype) else np.zeros(())
    return not outside(got.array, result.reshape(got.array.shape), room, dtype).any()


def _results(model: Behaviour, values: Mapping[str, Any]) -> dict[str, Array]:
    return {path: widen(np.asarray(leaf)) for path, leaf in leaves(lambda _: False, model(values))}


def _largest(array: Array) -> Array:
    return np.asarray(np.abs(array).max(initial=0, where=np.isfinite(array)))


def _fits_gradient(model: Behaviour, mismatch: Mismatch, expectation: Expectation, side: int) -> bool:
    """Along a few directions, which costs the same at any size. At a kink, one side's slope is taken."""
    assert mismatch.got is not None
    name, got = mismatch.path, widen(mismatch.got.array)
    x = expectation.values[name] + side * 2 * _STEP
    floats = [path for path, leaf in expectation.leaves.items() if is_differentiable(leaf.dtype)]

    def loss(moved: Array) -> float:
        results = _results(model, {**expectation.values, name: moved})
        weighted = (results[path] * cotangent(results[path].shape, i) for i, path in enumerate(floats))
        return float(sum(map(np.sum, weighted)))

    room = mismatch.bound + error_bound(SCALED, mismatch.got.dtype, _largest(got))
    room = room + _SLOPE_PRECISION * (_largest(got) + 1e-3)
    for direction in np.random.RandomState(0).uniform(-1, 1, (_DIRECTIONS, *x.shape)):
        slope = (loss(x + _STEP * direction) - loss(x - _STEP * direction)) / (2 * _STEP)
        if not abs(np.sum(got * direction) - slope) <= np.linalg.norm(room * direction) * 3:
            return False
    return True
