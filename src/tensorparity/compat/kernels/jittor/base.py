"""What the core needs of Jittor: variables, layouts and autograd. Rank 0 is held as shape (1,)."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import numpy as np

os.environ.setdefault("FIX_TORCH_ERROR", "0")  # else Jittor imports PyTorch, where that is installed

import jittor as jt

from tensorparity.compat.kernels.jittor import scalar_copy

scalar_copy.build_for_the_widest_dtype()

HAS_COMPLEX = False
IS_LAZY = True
HOOKS_SEE_EARLIER_USES = False
Shape = tuple[int, ...]
_creating_graph = [False]


def is_native(value: Any) -> bool:
    return isinstance(value, jt.Var | jt.nn.ComplexNumber)


def dtype_of(x: Any) -> str:
    return str(x.dtype)


def described(x: Any) -> tuple[Any, Shape, str]:
    if isinstance(x, jt.nn.ComplexNumber):
        return x.value, tuple(x.value.shape)[:-1], "complex128" if x.value.dtype == "float64" else "complex64"
    return x, tuple(x.shape), dtype_of(x)


def as_complex(pair: Any) -> Any:
    return jt.nn.view_as_complex(pair if pair.ndim > 1 else pair.reshape([1, 2]))


def as_pair(x: Any, dtype: str) -> Any:
    return cast(x, dtype).reindex([*x.shape, 2], [f"i{at}" for at in range(x.ndim)], 0, [f"i{x.ndim}"])


def from_numpy(array: Any) -> Any:
    x = jt.array(array.reshape(array.shape or 1), str(array.dtype))
    if array.size == 1:  # else its value becomes part of the name of each kernel that reads it
        x.sync(False, False)
    return x


def to_numpy(x: Any) -> Any:
    """A copy, with bfloat16 as float32."""
    return (x.float32() if x.dtype == "bfloat16" else x.copy() if jt.flags.use_cuda else x).numpy()


def full(shape: Shape, value: Any, dtype: str) -> Any:
    held = "float32" if dtype == "bfloat16" else dtype
    number = cast(jt.array(np.array([value]).astype(held), held), dtype)
    return number.broadcast(list(shape)) if shape else number


def arange(count: int) -> Any:
    return jt.index([count], 0, dtype="int64")


def cast(x: Any, dtype: str) -> Any:
    if dtype == "bool" and "float" in dtype_of(x):  # the cast is built on the assumption that there is no NaN
        return x.bool() | jt.isnan(x)
    if dtype == "bfloat16":
        return _nearest_bfloat16(x.float32())
    return (x.float32() if x.dtype == "bfloat16" else x).cast(dtype)


def _nearest_bfloat16(x: Any) -> Any:
    """Jittor's cast drops the low bits."""
    value = detached(x)
    kept = value.bfloat16().float32()
    cut_off = value - kept  # doubled, it carries when it is half a step or more
    step = (value + cut_off).bfloat16().float32() - kept
    is_even_tie = (step == 2 * cut_off) & ((kept / step).round() % 2 == 0)
    return jt.ternary(value.isinf() | is_even_tie, x, x + cut_off).bfloat16()


def clone(x: Any) -> Any:
    return x.clone()


def reshape(x: Any, shape: Shape) -> Any:
    return _empty_from(x, shape) if 0 in shape and x.numel() else x.reshape(list(shape or (1,)))


def permute(x: Any, order: Shape) -> Any:
    return x.clone() if order == tuple(range(len(order))) else x.transpose(list(order))


def broadcast_to(x: Any, shape: Shape) -> Any:
    if 0 in shape:
        return _empty_from(x, shape)
    return x.clone() if tuple(x.shape) == (shape or (1,)) else x.broadcast(list(shape))


def _empty_from(x: Any, shape: Shape) -> Any:
    return depending_on(full(shape, 0, dtype_of(x)).stop_grad(), x)


def depending_on(x: Any, unused: Any) -> Any:
    """`x`, with a gradient of 0 for `unused`."""
    if unused.is_stop_grad() or not is_recording():
        return x.clone()
    shape, dtype = tuple(unused.shape), dtype_of(unused)
    return custom([x, unused], [x], lambda incoming: [incoming[0], full(shape, 0, dtype)])[0]


def overwritten(old: Any, new: Any) -> Any:
    """`new`, with a gradient of 0 for `old`."""
    if old.is_stop_grad() or not is_recording():
        return new.clone()
    return jt.ternary(full(tuple(old.shape), False, "bool"), old, new)


def is_tracked(x: Any) -> bool:
    return not x.is_stop_grad() and "float" in str(x.dtype)


def is_recording() -> bool:
    return not jt.flags.no_grad


def set_recording(mode: bool) -> None:
    jt.flags.no_grad = not mode


def is_creating_graph() -> bool:
    return _creating_graph[-1]


def detached(x: Any) -> Any:
    return x.detach().stop_grad()


def untracked(x: Any) -> Any:
    """A kernel's result, where nothing is to be recorded. Jittor would track every float."""
    if x.is_stop_grad():
        return x
    return detached(x) if jt.flags.no_grad else x.stop_grad()  # under no_grad it is an input, handed back


def leaf(x: Any) -> Any:
    return x.detach().start_grad()


def is_same(x: Any, y: Any) -> bool:
    return bool(((x == y) | (jt.isnan(x) & jt.isnan(y))).all())


def flush(values: list[Any]) -> None:
    jt.sync(values)


def gradients(
    outputs: list[Any], weights: list[Any], targets: list[Any], retain: bool, create: bool, all_leaves: bool
) -> list[Any]:
    _creating_graph.append(create)
    try:
        with jt.enable_grad():
            found = jt.grad(_loss(outputs, weights), targets, retain) if targets else []
    finally:
        _creating_graph.pop()
    return found if create else [value.stop_grad() for value in found]


def _loss(outputs: list[Any], weights: list[Any]) -> Any:
    """`jt.grad` takes one result and no weights."""
    if len(outputs) == 1 and weights[0] is None:
        return outputs[0]
    given = [
        jt.ones_like(x) if weight is None else weight.clone()
        for x, weight in zip(outputs, weights, strict=True)
    ]
    return custom(outputs, [jt.zeros([1])], lambda _: given)[0]


class _Custom(jt.Function):  # type: ignore[misc]
    def __init__(self, outputs: list[Any], rule: Callable[[list[Any]], list[Any]]) -> None:
        self.outputs, self.rule = outputs, rule

    def execute(self, *inputs: Any) -> list[Any]:
        outputs, self.outputs = self.outputs, []
        return [output.detach() for output in outputs]

    def grad(self, *incoming: Any) -> list[Any]:
        return self.rule(list(incoming))


def custom(inputs: list[Any], outputs: list[Any], rule: Callable[[list[Any]], list[Any]]) -> list[Any]:
    """`outputs` as functions of `inputs`. `rule` turns their gradients, or None, into one for each input."""
    return list(_Custom(outputs, rule)(*inputs))


def with_hook(x: Any, hook: Callable[[Any], Any]) -> Any:
    return custom([x], [x], lambda incoming: [hook(incoming[0])])[0]
