"""What the core needs of Paddle: tensors, layouts and autograd."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import paddle

HAS_COMPLEX = True
HOOKS_SEE_EARLIER_USES = True
Shape = tuple[int, ...]
_NAMES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"
_NAME_OF = {getattr(paddle, name): name for name in _NAMES.split()}
_creating_graph = [False]

is_recording = paddle.is_grad_enabled


def is_native(value: Any) -> bool:
    return isinstance(value, paddle.Tensor)


def dtype_of(x: Any) -> str:
    return _NAME_OF[x.dtype]


def described(x: Any) -> tuple[Any, Shape, str]:
    return x, tuple(x.shape), dtype_of(x)


def from_numpy(array: Any) -> Any:
    return paddle.to_tensor(array)


def to_numpy(x: Any) -> Any:
    """A copy, with bfloat16 as float32."""
    return (x.astype("float32") if x.dtype == paddle.bfloat16 else x).numpy()


def full(shape: Shape, value: Any, dtype: str) -> Any:
    if isinstance(value, int) and abs(value) > 2**53:  # a number passes through a double
        return broadcast_to(paddle.to_tensor(np.array(value, "int64")).astype(dtype), shape)
    return paddle.full(list(shape), value, dtype)


def arange(count: int) -> Any:
    return paddle.arange(count, dtype="int64")


def cast(x: Any, dtype: str) -> Any:
    return x.astype(dtype)


def clone(x: Any) -> Any:
    return x.clone()


def reshape(x: Any, shape: Shape) -> Any:
    if 0 in shape:  # to Paddle, a size of 0 means "as it was"
        return _empty_from(x, shape)
    return x.reshape(list(shape))


def _empty_from(x: Any, shape: Shape) -> Any:
    empty = paddle.zeros(list(shape), x.dtype)
    return empty if x.stop_gradient else empty + x.sum()


def permute(x: Any, order: Shape) -> Any:
    return paddle.transpose(x, list(order)) if order else x.clone()


def broadcast_to(x: Any, shape: Shape) -> Any:
    if 0 in shape:
        return _empty_from(x, shape)
    return paddle.broadcast_to(x, list(shape)) if shape else x.clone()


def _slices(ranges: tuple[range, ...]) -> tuple[slice, ...]:
    return tuple(slice(part.start, part.stop, part.step) for part in ranges)


def get_slice(x: Any, ranges: tuple[range, ...]) -> Any:
    if not all(ranges):
        return _empty_from(x, tuple(map(len, ranges)))
    part = x[_slices(ranges)] if ranges else x
    return x.clone() if part is x else part


def put_slice(x: Any, ranges: tuple[range, ...], value: Any) -> Any:
    if not all(ranges):
        return x.clone()
    axes = [at for at, part in enumerate(ranges) if len(part) != x.shape[at]]
    if not axes:
        return overwritten(x, value)
    starts, stops, steps = ([getattr(ranges[at], name) for at in axes] for name in ("start", "stop", "step"))
    return paddle.slice_scatter(x.contiguous(), value.contiguous(), axes, starts, stops, steps)


def overwritten(old: Any, new: Any) -> Any:
    """`new`, with a gradient of 0 for `old`."""
    if old.stop_gradient or not is_recording():
        return new.clone()
    return paddle.where(paddle.zeros(old.shape, "bool"), old, new)


def assign(x: Any, value: Any) -> None:
    """Writes into a tensor of the user's native code."""
    paddle.assign(value, x)


def is_tracked(x: Any) -> bool:
    return not x.stop_gradient


def set_recording(mode: bool) -> None:
    paddle.set_grad_enabled(mode)


def is_creating_graph() -> bool:
    return _creating_graph[-1]


def detached(x: Any) -> Any:
    return x.detach()


def untracked(x: Any) -> Any:
    """A kernel's result, where nothing is to be recorded."""
    return x if x.stop_gradient else x.detach()


def leaf(x: Any) -> Any:
    fresh = x.detach()
    fresh.stop_gradient = False
    return fresh


def flush(values: list[Any]) -> None:
    """Paddle computes at once."""


def gradients(
    outputs: list[Any], weights: list[Any], targets: list[Any], retain: bool, create: bool, all_leaves: bool
) -> list[Any]:
    kept = [at for at, output in enumerate(outputs) if not output.stop_gradient]
    if not kept:
        return [None] * len(targets)
    weights = [paddle.ones_like(outputs[at]) if weights[at] is None else weights[at].clone() for at in kept]
    outputs = [outputs[at] for at in kept]
    _creating_graph.append(create)
    try:
        if all_leaves and not create:  # frees memory as it goes, and reaches native parameters too
            for target in targets:
                target.clear_gradient(False)
            paddle.autograd.backward(outputs, weights, retain)
            return list(map(_taken_gradient, targets))
        with paddle.set_grad_enabled(True):
            found = (
                paddle.grad(outputs, targets, weights, retain, create, allow_unused=True) if targets else []
            )
        return [value if value is None or create else value.detach() for value in found]
    finally:
        _creating_graph.pop()


def _taken_gradient(x: Any) -> Any:
    if (gradient := x.grad) is None:
        return None
    gradient = (
        gradient.view(gradient.shape) if gradient.size > 1 else gradient.clone()
    )  # to outlive the clearing
    x.clear_gradient(False)
    return gradient


class _Custom(paddle.autograd.PyLayer):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, held: dict[str, Any], *inputs: Any) -> Any:
        ctx.rule, ctx.tracked = held["rule"], [not x.stop_gradient for x in inputs]
        return tuple(leaf(output) for output in held.pop("outputs"))

    @staticmethod
    def backward(ctx: Any, *incoming: Any) -> Any:
        found = ctx.rule(list(incoming))
        # Paddle adds later gradients into these, in place.
        return tuple(
            value.clone() if tracked else None for value, tracked in zip(found, ctx.tracked, strict=True)
        )


def custom(inputs: list[Any], outputs: list[Any], rule: Callable[[list[Any]], list[Any]]) -> list[Any]:
    """`outputs` as functions of `inputs`. `rule` turns their gradients into one for each input."""
    result = _Custom.apply({"rule": rule, "outputs": outputs}, *inputs)
    return [result] if is_native(result) else list(result)


def with_hook(x: Any, hook: Callable[[Any], Any]) -> Any:
    if not x.stop_gradient:
        x.register_hook(lambda gradient: hook(gradient.clone()).clone())
    return x
