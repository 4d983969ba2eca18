"""What a case should give: by its reference in NumPy, or else by PyTorch in float64."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tensorparity.case.model import Case, Sample, specs_of
from tensorparity.core.values import Array, Tensor, cast, cotangent, is_differentiable, is_inexact, widen
from tensorparity.judge.expectation import BrokenCase, Expectation
from tensorparity.judge.gradients import ONE_BY_ONE_UP_TO, Gradient, from_pytorch, reference_gradients
from tensorparity.judge.oracle import Oracle
from tensorparity.judge.training_noise import training_noise
from tensorparity.worker.marshalling import leaves
from tensorparity.worker.protocol import Observation

_REFUSALS = (ValueError, IndexError, ZeroDivisionError, np.linalg.LinAlgError)
_GRADIENT_ELEMENTS = 10**5


@dataclass(frozen=True)
class Reference:
    case: Case
    dtype: str
    oracle: Oracle | None

    def expect(self, samples: Sequence[Sample]) -> list[CaseExpectation]:
        kind = TrainingExpectation if self.case.kind == "model" else CaseExpectation
        expectations = [kind(self, sample) for sample in samples]
        valid = [expectation for expectation in expectations if not expectation.must_raise]
        if self.case.reference is not None:
            for expectation in valid:
                expectation.take_reference()
            asked = [expectation for expectation in valid if expectation.wrt]
        else:
            assert self.oracle is not None
            as_given = self.oracle.as_given([expectation.sample.inputs for expectation in valid])
            for expectation, observation in zip(valid, as_given, strict=True):
                expectation.take_baseline(observation)
            asked = [expectation for expectation in valid if expectation.leaves and not self.case.check]
        if self.oracle is not None:
            answers = self.oracle.in_float64([(e.sample.inputs, e.wrt) for e in asked])
            for expectation, observation in zip(asked, answers, strict=True):
                expectation.take_float64(observation)
        return expectations

    @functools.cached_property
    def call(self) -> Callable[[Mapping[str, Any]], Any]:
        """A Python function gets the inputs that it names, and `dtype`. Any other gets them all, in order."""
        function, names = self.case.reference, list(self.case.structures[0])
        assert function is not None
        wanted = list(inspect.signature(function).parameters) if inspect.isfunction(function) else ["*"]
        if not set(wanted) <= {*names, "dtype"}:
            return lambda values: function(*[values[name] for name in names])
        return lambda values: function(*[self.dtype if name == "dtype" else values[name] for name in wanted])

    def dtype_of(self, position: int, value: Any) -> str:
        rules = self.case.result_dtype
        if value is None or isinstance(value, str):
            return "python.str"
        if rule := rules[min(position, len(rules) - 1)]:
            return rule if isinstance(rule, str) else rule(self.dtype)
        if type(value) in (bool, int, float, complex):
            return f"python.{type(value).__name__}"
        kind, double = np.asarray(value).dtype.kind, self.dtype in ("float64", "complex128")
        if kind == "f":
            return self.dtype if is_differentiable(self.dtype) else "float64" if double else "float32"
        if kind == "c":
            return "complex128" if double else "complex64"
        return "bool" if kind == "b" else "int64" if is_inexact(self.dtype) else self.dtype


class CaseExpectation(Expectation):
    def __init__(self, reference: Reference, sample: Sample) -> None:
        super().__init__(reference.case, reference.dtype, sample, reference.oracle)
        self.reference, self.case = reference, reference.case
        self._pytorch_gradients: dict[str, Array] = {}
        specs = specs_of(self.case.structures[0])
        for name, value in sample.tensors.items():
            if value.dtype == "bool" and name in specs and specs[name].dtype == "bool":
                self.values[name] = value.array  # a mask is no number

    def on(self, sample: Sample) -> CaseExpectation:
        return self.reference.expect([sample])[0]

    @property
    def has_reference(self) -> bool:
        return self.case.reference is not None

    def take_reference(self) -> None:
        try:
            found = list(leaves(_never, self.reference.call(_copies(self.values, self.case.writes))))
        except Exception as error:
            if self.sample.input_class == "ordinary" or not isinstance(error, _REFUSALS):
                raise BrokenCase(f"its reference raises {type(error).__name__}: {error}") from error
            self.must_raise = True
            return
        for position, (path, value) in enumerate(found):
            array = widen(np.asarray("None" if value is None else value))
            if array.dtype == object:
                raise BrokenCase(f"its reference returns a {type(value).__name__}, which is not an array")
            self.leaves[path] = Tensor(array, self.reference.dtype_of(position, value))
        self._choose_gradient_inputs()

    def take_baseline(self, observation: Observation) -> None:
        if observation.status == "returned":
            self.leaves = {path: replace(t, array=widen(t.array)) for path, t in observation.leaves.items()}
            self._choose_gradient_inputs()
        elif observation.status not in ("raises", "missing"):
            self.unknown = f"PyTorch, the baseline, gave no answer ({observation.message})"
        elif self.sample.input_class == "ordinary":
            raise BrokenCase(f"it has no reference, and PyTorch raises {observation.message}")
        else:
            self.must_raise = True

    def take_float64(self, observation: Observation) -> None:
        if self.case.reference is None:
            for path, wide in observation.leaves.items():
                leaf = self.leaves.get(path)
                if leaf and is_inexact(leaf.dtype) and wide.array.shape == leaf.array.shape:
                    self.leaves[path] = replace(leaf, array=widen(wide.array))
        for name, leaf in (observation.gradient.leaves if observation.gradient else {}).items():
            if is_differentiable(leaf.dtype):
                self._pytorch_gradients[name] = leaf.array

    def _choose_gradient_inputs(self) -> None:
        specs = specs_of(self.case.structures[0])
        results = list(self._float_leaves.values())
        if self.case.gradient is None or not results or self.sample.size > _GRADIENT_ELEMENTS:
            return
        if not self.case.elementwise and not self._representable.all():
            return
        self.wrt = [
            name
            for name, value in self.sample.tensors.items()
            if is_differentiable(value.dtype) and name in specs and specs[name].gradient and value.array.size
        ]

    @functools.cached_property
    def gradients(self) -> dict[str, Gradient]:
        if self.case.reference is None:
            return {name: from_pytorch(g, self.values[name]) for name, g in self._pytorch_gradients.items()}
        return reference_gradients(
            self._float_results,
            self.values,
            self.wrt,
            self.weights,
            self._representable,
            self._pytorch_gradients,
            elementwise=self.case.elementwise and len(self._float_leaves) == 1,
            # Generated calls are many, and ordinary.
            one_by_one_up_to=6 if self.case.spelling else ONE_BY_ONE_UP_TO,
        )

    @property
    def weights(self) -> Array:
        results = enumerate(self._float_leaves.values())
        return self._joined([cotangent(leaf.array.shape, position) for position, leaf in results])

    def evaluate(self, batch: Sequence[Mapping[str, Any]]) -> list[dict[str, Array]]:
        return list(map(self._evaluate_one, batch)) if self.has_reference else super().evaluate(batch)

    def _evaluate_one(self, values: Mapping[str, Any]) -> dict[str, Array]:
        try:
            result = self.reference.call(_copies(values, self.case.writes))
        except _REFUSALS:
            return {}
        if isinstance(result, np.ndarray | np.generic):
            return {"": np.asarray(result)}
        return {path: np.asarray(value) for path, value in leaves(_never, result)}

    @functools.cached_property
    def _float_leaves(self) -> dict[str, Tensor]:
        return {path: leaf for path, leaf in self.leaves.items() if is_differentiable(leaf.dtype)}

    @functools.cached_property
    def _representable(self) -> Array:
        return self._joined([np.isfinite(cast(t.array, t.dtype)) for t in self._float_leaves.values()])

    def _float_results(self, values: Mapping[str, Any]) -> Array:
        results = self._evaluate_one(values)
        if "" in results:
            return results[""] if self.case.elementwise else results[""].ravel()
        return self._joined([results.get(path, np.zeros(0)) for path in self._float_leaves])

    def _joined(self, arrays: list[Array]) -> Array:
        if len(arrays) == 1:
            return np.asarray(arrays[0]) if self.case.elementwise else arrays[0].ravel()
        return np.concatenate([array.ravel() for array in arrays])


class TrainingExpectation(CaseExpectation):
    def take_float64(self, observation: Observation) -> None:
        if observation.status != "returned":
            raise BrokenCase(f"PyTorch cannot train it in float64: {observation.message}")
        super().take_float64(observation)
        self.sensitivity = training_noise(self)


def _never(value: Any) -> bool:
    return False


def _copies(values: Mapping[str, Any], needed: bool) -> Mapping[str, Any]:
    """The reference of a call that writes may write too."""
    return {k: v.copy() if isinstance(v, np.ndarray) else v for k, v in values.items()} if needed else values
