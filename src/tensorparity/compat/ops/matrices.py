"""What the factorisations and solvers share. Their derivatives are written here, once for all frameworks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.function import Function
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Shape, Tensor, base, call, constant
from tensorparity.compat.core.views import expanded

kernel = kernels("matrices")
Tensors = Sequence[Tensor]


@export("linalg.LinAlgError")
class LinAlgError(RuntimeError):
    """A matrix is singular or not positive definite, or its factorisation did not converge."""


def require_matrices(name: str, A: Tensor, square: bool = False) -> None:
    if len(A._shape) < 2 or (square and A._shape[-1] != A._shape[-2]):
        raise RuntimeError(f"{name} takes {'square ' * square}matrices, not the shape {list(A._shape)}")
    if A._dtype.kind < dtypes.FLOATING or A._dtype.itemsize < 4:
        raise RuntimeError(f"{name} takes float32, float64 or complex matrices, not {A._dtype}")


def factorised(name: str, problem: str, *arguments: Any, shape: Shape | None = None) -> Any:
    """Runs that kernel. `problem` says what a failure means."""
    try:
        values = [constant(value) if isinstance(value, Tensor) else value for value in arguments]
        return call(getattr(kernel, name), *values, shape=shape)
    except ArithmeticError:
        raise LinAlgError(f"linalg.{name}: {problem}") from None


def adjoint(x: Tensor) -> Tensor:
    return x.transpose(-1, -2).conj()


def identity(batch: Shape, rows: int, columns: int, dtype: dtypes.dtype) -> Tensor:
    return expanded(torch.eye(rows, columns, dtype=dtype), (*batch, rows, columns))


def identity_like(x: Tensor) -> Tensor:
    return identity(x._shape[:-2], x._shape[-2], x._shape[-1], x._dtype)


def derived(compute: Callable[..., Tensors], rule: Callable[..., Tensors], *inputs: Tensor) -> Tensors:
    """`compute(*inputs)`, where `rule(*inputs, *outputs, *their gradients)` gives the inputs' gradients."""
    return _Derived.apply(compute, rule, *inputs)


class _Derived(Function):
    @staticmethod
    def forward(ctx: Any, compute: Any, rule: Any, *inputs: Tensor) -> tuple[Tensor, ...]:
        outputs = tuple(compute(*inputs))
        ctx.compute, ctx.rule, ctx.count = compute, rule, len(inputs)
        ctx.save_for_backward(*inputs, *outputs)
        return outputs

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        inputs, outputs = ctx.saved_tensors[: ctx.count], ctx.saved_tensors[ctx.count :]
        if base.is_recording():  # the saved outputs have no graph
            outputs = derived(ctx.compute, ctx.rule, *inputs)
        return None, None, *ctx.rule(*inputs, *outputs, *gradients)
