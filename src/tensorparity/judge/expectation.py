"""What a computation should give on one sample: all that the judge reads, wherever it comes from."""

from __future__ import annotations

import abc
import functools
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from tensorparity.case.model import Computation, Sample
from tensorparity.core.values import Array, Tensor, cast, cotangent, is_inexact, widen
from tensorparity.judge.gradients import Gradient
from tensorparity.judge.oracle import Oracle
from tensorparity.judge.sensitivity import sensitivity


class BrokenCase(Exception):
    """The case itself is wrong, so no framework can be judged by it."""


class Expectation(abc.ABC):
    """`leaves` hold the right answer at full precision, each under the dtype that the result should have."""

    def __init__(self, computation: Computation, dtype: str, sample: Sample, oracle: Oracle | None) -> None:
        self.computation, self.dtype, self.sample, self.oracle = computation, dtype, sample, oracle
        self.must_raise = sample.input_class == "invalid"
        self.unknown: str | None = None  # why nothing can be expected
        self.leaves: dict[str, Tensor] = {}
        self.wrt: list[str] = []
        self.judged: dict[Hashable, Any] = {}  # comparisons, by what was observed
        self.values = {**sample.inputs, **{name: widen(t.array) for name, t in sample.tensors.items()}}

    @property
    @abc.abstractmethod
    def gradients(self) -> dict[str, Gradient]:
        """For each of `wrt` that has a verdict."""

    @abc.abstractmethod
    def on(self, sample: Sample) -> Expectation:
        """That of the same computation on another sample."""

    @property
    def has_reference(self) -> bool:
        """Whether `evaluate` is cheap, and needs no PyTorch."""
        return False

    def own_names(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """For the formulas of known differences, where no record's form supplies them."""
        return {}

    def worth_explaining(self, mismatches: list[Any]) -> list[Any]:
        return mismatches

    def evaluate(self, batch: Sequence[Mapping[str, Any]]) -> list[dict[str, Array]]:
        """The right results on other values; none where those are refused."""
        assert self.oracle is not None
        answers = self.oracle.in_float64([(self.inputs_with(values), ()) for values in batch])
        return [{path: leaf.array for path, leaf in answer.leaves.items()} for answer in answers]

    def inputs_with(self, values: Mapping[str, Any]) -> dict[str, Any]:
        inputs = {**self.sample.inputs, **values}
        for name, old in self.sample.tensors.items():
            array = np.asarray(values.get(name, old.array))
            inputs[name] = Tensor(array if is_inexact(old.dtype) else cast(array, old.dtype), old.dtype)
        return inputs

    @functools.cached_property
    def rounded(self) -> dict[str, bytes]:
        """Most right answers are these very bytes, which spares computing a bound."""
        return {path: cast(leaf.array, leaf.dtype).tobytes() for path, leaf in self.leaves.items()}

    @functools.cached_property
    def sensitivity(self) -> dict[str, Array]:
        return sensitivity(
            self.evaluate,
            self.values,
            [name for name, value in self.sample.tensors.items() if is_inexact(value.dtype)],
            {path: leaf.array for path, leaf in self.leaves.items()},
            elementwise=self.computation.elementwise,
            costly=not self.has_reference,
        )

    @property
    def first_weights(self) -> Array:
        """Those of the first float result, in its shape."""
        first = next(leaf.array for leaf in self.leaves.values() if is_inexact(leaf.dtype))
        return cotangent(first.shape, 0)
