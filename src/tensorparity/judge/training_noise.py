"""How far float32 alone moves each result of a training run. See docs/judging.md."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from tensorparity.core.values import Array, is_inexact, limits
from tensorparity.judge import noise
from tensorparity.judge.expectation import BrokenCase, Expectation

NUDGED_RUNS = 6
# Above this share of the results beside it, a bound would let real faults pass.
NOISE_LIMIT = 5e-4


def training_noise(expectation: Expectation) -> dict[str, Array]:
    """In units of eps, by leaf: PyTorch's largest error in runs whose start weights differ by a rounding."""
    assert expectation.oracle is not None
    inputs = [{**expectation.sample.inputs, "nudge": nudge + 1} for nudge in range(NUDGED_RUNS)]
    runs = expectation.oracle.as_given(inputs)
    if failed := [run.message for run in runs if run.status != "returned"]:
        raise BrokenCase(f"PyTorch does not train it every time ({failed[0]})")
    measured = {}
    for path, leaf in expectation.leaves.items():
        others = [run.leaves.get(path) for run in runs]
        arrays = [other.array for other in others if other and other.array.shape == leaf.array.shape]
        is_float = is_inexact(leaf.dtype)
        if len(arrays) < len(runs) or not (is_float or all(np.all(one == leaf.array) for one in arrays)):
            raise BrokenCase(f"result{path} changes from run to run in PyTorch itself")
        if is_float:
            measured[path] = np.max([noise.noise(one, leaf.array) for one in arrays], axis=0)
    _require_small(measured, expectation)
    return {path: error / limits(expectation.leaves[path].dtype).eps for path, error in measured.items()}


def _require_small(measured: Mapping[str, Array], expectation: Expectation) -> None:
    """A gradient that is zero but for rounding is all noise, so each is held against its step's largest."""
    largest: dict[str, float] = defaultdict(float)
    for path in measured:
        sizes, group = np.abs(expectation.leaves[path].array), _group(path)
        largest[group] = max(largest[group], np.max(sizes, initial=0.0, where=np.isfinite(sizes)))
    for path, error in measured.items():
        if (worst := np.max(error, initial=0.0)) > NOISE_LIMIT * largest[_group(path)]:
            raise BrokenCase(
                f"result{path} varies by {worst:.2g} in PyTorch itself, which is too much to judge by. "
                "Look for dropout, a value next to a kink, or Adam on a gradient that is only rounding"
            )


def _group(path: str) -> str:
    """`['step 1']['gradient']` for `['step 1']['gradient']['fc.weight']`."""
    return "]".join(path.split("]")[: 1 if path.startswith("['start']") else 2])
