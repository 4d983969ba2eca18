"""Compares what a framework did with what was expected."""

from __future__ import annotations

import inspect
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from tensorparity.case.model import ROUNDED, TRAINED, Tolerance
from tensorparity.core.values import Array, Tensor, is_differentiable, is_inexact, widen
from tensorparity.judge.expectation import BrokenCase, Expectation
from tensorparity.judge.tolerance import coarser, error_bound, largest_share, outside
from tensorparity.worker.protocol import Observation

_NO_BOUND = np.zeros(())


@dataclass(frozen=True, eq=False)
class Mismatch:
    """One wrong answer on one input."""

    aspect: str
    part: str  # values, dtype or shape; or, told by `message`: error, accepted, structure, property, device
    outcome: str = "differs"
    message: str = ""
    path: str = ""  # the leaf; for a gradient or a changed input, the input's name
    expected: Tensor | None = None
    got: Tensor | None = None
    wrong: Array | None = None  # marks elements, where `part` is values
    bound: Array = field(default_factory=lambda: _NO_BOUND)
    of_input: bool = False
    known: str = ""  # the id of the known difference that explains it
    given_up: str = ""  # that effect's reason, if the library has it by choice


@dataclass
class Comparison:
    mismatches: list[Mismatch] = field(default_factory=list)
    worst_share: float = 0.0
    gradient_checked: bool = False


def compare(expectation: Expectation, observation: Observation) -> Comparison:
    """`observation` must be a framework's doing: neither `not_run` nor `fault`."""
    result = Comparison()
    found = result.mismatches
    if observation.status != "returned":
        if not (expectation.must_raise and observation.status == "raises"):
            found.append(_failure("error", observation))
        return result
    if expectation.must_raise:
        found.append(Mismatch("error", "accepted", message="accepted"))
        return result
    for name, after in observation.changed.items():
        found.append(_changed_input(name, expectation.sample.tensors[name], after))
    for path, place in observation.misplaced.items():
        found.append(Mismatch("device", "device", message=f"on {place}", path=path))
    if list(observation.leaves) != list(expectation.leaves):
        found.append(
            Mismatch("shape", "structure", message=f"structure {describe_structure(observation.leaves)}")
        )
        return result
    for path, got in observation.leaves.items():
        _compare_result(expectation, path, got, result)
    if any(not _is_only_rank_zero(mismatch) for mismatch in found if mismatch.part == "shape"):
        return result  # the weights of a gradient, and the properties, are defined by the shape
    if expectation.computation.check:
        found += _check_properties(expectation, observation)
    if (gradient := observation.gradient) is not None:
        if gradient.status == "returned":
            _compare_gradients(expectation, gradient, result)
        else:
            found.append(_failure("gradient", gradient))
    return result


def describe_structure(leaves: Collection[str]) -> str:
    return "one value" if list(leaves) == [""] else " ".join(leaves)


def value_bound(expectation: Expectation, path: str, dtype: str) -> Array:
    tolerance, scale = expectation.computation.tolerance, expectation.leaves[path].array
    if not is_inexact(dtype):
        return _NO_BOUND
    room = expectation.sensitivity.get(path, 0.0) if tolerance.conditioned else 0.0
    return error_bound(tolerance, dtype, np.abs(scale) + room) + _cancellation(
        expectation, tolerance, None, dtype
    )


def gradient_bound(expectation: Expectation, name: str, dtype: str) -> Array:
    tolerance, gradient = expectation.computation.gradient, expectation.gradients[name]
    assert tolerance is not None
    scale = gradient.scale
    for path, room in expectation.sensitivity.items() if tolerance.amplified else ():
        ratio = room / (np.abs(expectation.leaves[path].array) + tolerance.floor)
        scale = np.maximum(scale, gradient.scale * np.max(ratio, initial=1.0, where=np.isfinite(ratio)))
    room = gradient.slack + _cancellation(expectation, tolerance, name, dtype)
    return np.asarray(error_bound(tolerance, dtype, scale) + room)


def _cancellation(expectation: Expectation, tolerance: Tolerance, wrt: str | None, dtype: str) -> Array:
    """One rounding of each term that the usual formula subtracts."""
    if tolerance.terms is None:
        return _NO_BOUND
    values, spelling = expectation.values, expectation.computation.spelling
    if spelling:
        values = spelling.arguments(values) | values
    try:
        sizes = tolerance.terms(values, wrt, expectation.first_weights)
    except Exception as error:
        raise BrokenCase(f"its tolerance raises {type(error).__name__}: {error}") from error
    return error_bound(ROUNDED, dtype, np.asarray(sizes))


def _failure(aspect: str, observation: Observation) -> Mismatch:
    return Mismatch(aspect, "error", observation.status, f"{observation.status} {observation.message}")


def _changed_input(name: str, before: Tensor, after: Tensor) -> Mismatch:
    expected = Tensor(widen(before.array), before.dtype)
    if before.array.shape != after.array.shape or before.dtype != after.dtype:
        part = "dtype" if before.dtype != after.dtype else "shape"
        return Mismatch("aliasing", part, path=name, expected=expected, got=after, of_input=True)
    wrong = outside(after.array, expected.array, _NO_BOUND, before.dtype)
    wrong = wrong if wrong.any() else np.signbit(after.array) != np.signbit(before.array)
    return Mismatch("aliasing", "values", path=name, expected=expected, got=after, wrong=wrong, of_input=True)


def _is_only_rank_zero(mismatch: Mismatch) -> bool:
    assert mismatch.expected is not None
    assert mismatch.got is not None
    return {mismatch.expected.array.shape, mismatch.got.array.shape} == {(), (1,)}


def _compare_form(aspect: str | None, path: str, expected: Tensor, got: Tensor, result: Comparison) -> bool:
    """Compares dtype and shape, and says whether the values can still be compared."""
    if got.dtype != expected.dtype:
        result.mismatches.append(Mismatch(aspect or "dtype", "dtype", path=path, expected=expected, got=got))
    if got.array.shape != expected.array.shape:
        result.mismatches.append(Mismatch(aspect or "shape", "shape", path=path, expected=expected, got=got))
    without_ones = [[size for size in t.array.shape if size != 1] for t in (got, expected)]
    return without_ones[0] == without_ones[1]


def _compare_result(expectation: Expectation, path: str, got: Tensor, result: Comparison) -> None:
    expected, computation = expectation.leaves[path], expectation.computation
    if not _compare_form(None, path, expected, got, result) or computation.check:
        return
    if got.dtype == expected.dtype and got.array.tobytes() == expectation.rounded[path]:
        return
    dtype, array = coarser(expected.dtype, got.dtype), got.array.reshape(expected.array.shape)
    bound, wrong = _NO_BOUND, None
    takes_a_jacobian = computation.tolerance.conditioned and computation.tolerance is not TRAINED
    if is_inexact(dtype) and takes_a_jacobian:  # the plain bound is tighter, and far cheaper
        bound = error_bound(computation.tolerance, dtype, np.abs(expected.array))
        wrong = outside(array, expected.array, bound, dtype)
    if wrong is None or wrong.any():
        bound = value_bound(expectation, path, dtype)
        wrong = outside(array, expected.array, bound, dtype)
    _record(computation.aspect, path, expected, Tensor(array, got.dtype), bound, wrong, result)


def _compare_gradients(expectation: Expectation, observation: Observation, result: Comparison) -> None:
    for name, gradient in expectation.gradients.items():
        if not gradient.checked.any():
            continue
        result.gradient_checked = True
        got, expected = (
            observation.leaves[name],
            Tensor(gradient.values, expectation.sample.tensors[name].dtype),
        )
        if not is_differentiable(got.dtype) and got.array.dtype.kind == "U":
            result.mismatches.append(Mismatch("gradient", "structure", message="no gradient", path=name))
        elif _compare_form("gradient", name, expected, got, result):
            # A gradient passes through the results, so it is no finer than the coarsest of them.
            dtype = coarser(expected.dtype, got.dtype)
            for leaf in expectation.leaves.values():
                dtype = coarser(dtype, leaf.dtype)
            array = got.array.reshape(expected.array.shape)
            bound = gradient_bound(expectation, name, dtype)
            wrong = outside(array, expected.array, bound, dtype) & gradient.checked
            _record("gradient", name, expected, Tensor(array, got.dtype), bound, wrong, result)


def _record(
    aspect: str, path: str, expected: Tensor, got: Tensor, bound: Array, wrong: Array, result: Comparison
) -> None:
    result.worst_share = max(result.worst_share, largest_share(got.array, expected.array, bound, wrong))
    if wrong.any():
        result.mismatches.append(
            Mismatch(aspect, "values", path=path, expected=expected, got=got, wrong=wrong, bound=bound)
        )


def _check_properties(expectation: Expectation, observation: Observation) -> list[Mismatch]:
    check = expectation.computation.check
    assert check is not None
    arrays = [widen(leaf.array) for leaf in observation.leaves.values()]
    available = {**expectation.values, "dtype": expectation.dtype}
    try:
        names = list(inspect.signature(check).parameters)[1:]
        if check(arrays[0] if len(arrays) == 1 else arrays, *[available[name] for name in names]) is not None:
            raise TypeError("a check asserts, and returns nothing")
    except AssertionError as error:
        return [
            Mismatch(expectation.computation.aspect, "property", message=f"fails {check.__name__}: {error}")
        ]
    except Exception as error:
        raise BrokenCase(f"its check raises {type(error).__name__}: {error}") from error
    return []
