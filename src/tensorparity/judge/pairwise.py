"""Whether two targets agree with each other, whatever the reference says."""

from __future__ import annotations

import numpy as np

from tensorparity.core.values import Array, Tensor, is_inexact, widen
from tensorparity.judge.compare import gradient_bound, value_bound
from tensorparity.judge.expectation import Expectation
from tensorparity.judge.tolerance import outside
from tensorparity.worker.protocol import Observation


def agree(expectation: Expectation, first: Observation, second: Observation) -> bool:
    """Each may be a bound away from the truth, so they may be two bounds apart."""
    if first.status != "returned" or second.status != "returned":
        return first.status == second.status
    if list(first.leaves) != list(second.leaves) or list(first.changed) != list(second.changed):
        return False
    for path, leaf in first.leaves.items():
        expected = expectation.leaves.get(path)
        fits = expected is not None and expected.array.size == leaf.array.size and is_inexact(expected.dtype)
        bound = value_bound(expectation, path, leaf.dtype) if fits else np.zeros(())
        if not _close(leaf, second.leaves[path], bound, np.array(expectation.computation.check is None)):
            return False
    if first.gradient is None or second.gradient is None or expectation.computation.gradient is None:
        return True
    if first.gradient.status != "returned" or second.gradient.status != "returned":
        return first.gradient.status == second.gradient.status
    for name, gradient in expectation.gradients.items():
        leaf = first.gradient.leaves[name]
        bound = gradient_bound(expectation, name, leaf.dtype)
        if not _close(leaf, second.gradient.leaves[name], bound, gradient.checked):
            return False
    return True


def _close(first: Tensor, second: Tensor, bound: Array, checked: Array) -> bool:
    a, b = np.atleast_1d(first.array, second.array)
    if first.dtype != second.dtype or a.shape != b.shape:
        return False
    if a.tobytes() == b.tobytes():
        return True
    if bound.size not in (1, a.size) or checked.size not in (1, a.size):
        bound, checked = np.zeros(()), np.array(True)
    return not (outside(a.ravel(), widen(b).ravel(), 2 * bound.ravel(), first.dtype) & checked.ravel()).any()
