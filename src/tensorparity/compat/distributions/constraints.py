"""The sets that parameters and samples must lie in."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export, export_value
from tensorparity.compat.core.tensor import Tensor

_HOME = "distributions.constraints"


@export(f"{_HOME}.Constraint")
class Constraint:
    is_discrete = False
    event_dim = 0

    def check(self, value: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define check")


class _Rule(Constraint):
    def __init__(
        self, name: str, holds: Callable[[Tensor], Tensor], event_dim: int = 0, is_discrete: bool = False
    ) -> None:
        self.name, self.holds, self.event_dim, self.is_discrete = name, holds, event_dim, is_discrete

    def check(self, value: Tensor) -> Tensor:
        return self.holds(value)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)


def _named(name: str) -> Constraint:
    rule: Constraint = getattr(torch.distributions.constraints, name)
    return rule


@export(f"{_HOME}.interval")
class _Interval(Constraint):
    def __init__(self, lower_bound: Any, upper_bound: Any) -> None:
        self.lower_bound, self.upper_bound = lower_bound, upper_bound

    def check(self, value: Tensor) -> Tensor:
        return (value >= self.lower_bound) & (value <= self.upper_bound)

    def __repr__(self) -> str:
        return f"interval({self.lower_bound}, {self.upper_bound})"


@export(f"{_HOME}.integer_interval")
class _IntegerInterval(_Interval):
    is_discrete = True

    def check(self, value: Tensor) -> Tensor:
        inside = super().check(value)
        return inside & (value == value.floor()) if value.is_floating_point() else inside

    def __repr__(self) -> str:
        return f"integer_{super().__repr__()}"


@export(f"{_HOME}.independent")
class _Jointly(Constraint):
    def __init__(self, base_constraint: Constraint, reinterpreted_batch_ndims: int) -> None:
        self.base_constraint, self.reinterpreted_batch_ndims = base_constraint, reinterpreted_batch_ndims
        self.event_dim = base_constraint.event_dim + reinterpreted_batch_ndims
        self.is_discrete = base_constraint.is_discrete

    def check(self, value: Tensor) -> Tensor:
        holds, count = self.base_constraint.check(value), self.reinterpreted_batch_ndims
        return holds.flatten(-count).all(-1) if count else holds

    def __repr__(self) -> str:
        return f"independent({self.base_constraint}, {self.reinterpreted_batch_ndims})"


def _rule(
    name: str, holds: Callable[[Tensor], Tensor], event_dim: int = 0, discrete: bool = False
) -> Constraint:
    return export_value(_Rule(name, holds, event_dim, discrete), f"{_HOME}.{name}")


def _on_both_last_axes(holds: Tensor) -> Any:
    return holds.flatten(-2).all(-1)


real = _rule("real", lambda x: ~x.isnan())
positive = _rule("positive", lambda x: x > 0)
nonnegative = _rule("nonnegative", lambda x: x >= 0)
boolean = _rule("boolean", lambda x: (x == 0) | (x == 1), discrete=True)
simplex = _rule("simplex", lambda x: (x >= 0).all(-1) & ((x.sum(-1) - 1).abs() < 1e-6), 1)
one_hot = _rule("one_hot", lambda x: boolean.check(x).all(-1) & (x.sum(-1) == 1), 1, discrete=True)
lower_cholesky = _rule(
    "lower_cholesky", lambda x: _on_both_last_axes(x.tril() == x) & (x.diagonal(0, -2, -1) > 0).all(-1), 2
)
symmetric = _rule("symmetric", lambda x: _on_both_last_axes(torch.isclose(x, x.mT, atol=1e-6)), 2)
unit_interval = export_value(_Interval(0.0, 1.0), f"{_HOME}.unit_interval")
real_vector = export_value(_Jointly(real, 1), f"{_HOME}.real_vector")
interval, integer_interval, independent = _Interval, _IntegerInterval, _Jointly
