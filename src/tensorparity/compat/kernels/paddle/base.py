"""What the core needs of Paddle: tensors, layouts and autograd."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import paddle

HAS_COMPLEX = True
IS_LAZY = False
HOOKS_SEE_EARLIER_USES = True
Shape = tuple[int, ...]
_NAMES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"
_NAME_OF = {getattr(paddle, name): name for name in _NAMES.split()}
_creating_graph = [False]
_keeping_graph = [True]  # a backward pass that native code starts may be followed by another

is_recording = paddle.is_grad_enabled


def is_native(value: Any) -> bool:
    return isinstance(value, paddle.Tensor)


def dtype_of(x: Any) -> str:
    return _NAME_OF[x.dtype]


def described(x: Any) -> tuple[Any, Shape, str]:
    return x, tuple(x.shape), dtype_of(x)


_WIDER = dict.fromkeys([paddle.bool, paddle.uint8, paddle.int8, paddle.int16], "int32")
_WIDER |= dict.fromkeys([paddle.float16, paddle.bfloat16], "float32")


def for_every_dtype(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """Moves elements in a wider dtype, where Paddle has no kernel for that of the first argument."""
    lacking = set()

    @functools.wraps(kernel)
    def run(*arguments: Any) -> Any:
        first = arguments[0] if type(arguments[0]) is list else [arguments[0]]
        if (dtype := first[0].dtype) not in _WIDER:
            return kernel(*arguments)
        # A missing kernel for the gradient would show too late.
        if dtype not in lacking and all(x.stop_gradient for x in (*first, *filter(is_native, arguments))):
            try:
                return kernel(*arguments)
            except RuntimeError as error:
                if "NotFound" not in str(error):
                    raise
                lacking.add(dtype)

        def recast(value: Any, old: Any, new: Any) -> Any:
            if type(value) in (list, tuple):
                return type(value)(recast(item, old, new) for item in value)
            return value.astype(new) if is_native(value) and old in (None, value.dtype) else value

        return recast(kernel(*recast(arguments, dtype, _WIDER[dtype])), None, dtype)

    return run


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


def _fit_for_half(x: Any) -> Any:
    """On the CPU, a cast to float16 makes numbers of up to 1e-4 out of those near 1e-25."""
    x = x.astype("float32") if x.dtype == paddle.bfloat16 else x
    size = x.detach().abs()
    return x - paddle.where((size > 2.0**-90) & (size < 2.0**-76), x.detach(), paddle.zeros_like(size))


def cast(x: Any, dtype: str) -> Any:
    is_wide = x.dtype in (paddle.float32, paddle.float64, paddle.bfloat16)
    if dtype == "float16" and is_wide and x.size and x.place.is_cpu_place():
        return _fit_for_half(x).astype(dtype)
    result = x.astype(dtype)
    if x.dtype == paddle.float16 and dtype in ("float32", "float64") and not result.stop_gradient and x.size:
        result.register_hook(_fit_for_half)  # the gradient is cast the other way
    return result


def clone(x: Any) -> Any:
    """Paddle's would copy twice what is not contiguous."""
    return x.clone() if x.is_contiguous() else x.unsqueeze(0).squeeze(0).contiguous()


def reshape(x: Any, shape: Shape) -> Any:
    if 0 in shape:  # to Paddle, a size of 0 means "as it was"
        return _empty_from(x, shape)
    return x.reshape(list(shape))


def _empty_from(x: Any, shape: Shape) -> Any:
    return depending_on(full(shape, 0, dtype_of(x)), x)


def depending_on(x: Any, unused: Any) -> Any:
    """`x`, with a gradient of 0 for `unused`."""
    if unused.stop_gradient or not is_recording():
        return x.clone()
    shape, dtype = tuple(unused.shape), dtype_of(unused)
    return custom([x, unused], [x.clone()], lambda incoming: [incoming[0], full(shape, 0, dtype)])[0]


@for_every_dtype
def permute(x: Any, order: Shape) -> Any:
    return paddle.transpose(x, list(order)) if order else x.clone()


@for_every_dtype
def broadcast_to(x: Any, shape: Shape) -> Any:
    if 0 in shape:
        return _empty_from(x, shape)
    return paddle.broadcast_to(x, list(shape)) if shape else x.clone()


@for_every_dtype
def overwritten(old: Any, new: Any) -> Any:
    """`new`, with a gradient of 0 for `old`."""
    if old.stop_gradient or not is_recording():
        return new.clone()
    return paddle.where(paddle.zeros(old.shape, "bool"), old, new)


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
    weights = [paddle.ones_like(outputs[at]) if weights[at] is None else weights[at] for at in kept]
    # A result that is also a target would get no gradient, and one that is listed twice is refused.
    with paddle.set_grad_enabled(True):
        listed = [*map(id, targets), *map(id, outputs)]
        outputs = [outputs[at].clone() if listed.count(id(outputs[at])) > 1 else outputs[at] for at in kept]
    _creating_graph.append(create)
    _keeping_graph.append(retain or create)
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
        _keeping_graph.pop()


def inner_gradients(output: Any, weight: Any, leaves: list[Any]) -> list[Any]:
    """Of a graph that a rule holds. `paddle.grad` cannot run inside itself."""
    with paddle.set_grad_enabled(True):  # given the weight itself, the pass would copy it
        start = _layer(output, [paddle.zeros([])], lambda _: weight.detach())
    paddle.autograd.backward(start, None, _keeping_graph[-1])
    return list(map(_taken_gradient, leaves))


def _taken_gradient(x: Any) -> Any:
    if (gradient := x.grad) is None:
        return None
    # A tensor of its own outlives the clearing.
    gradient = gradient.view(gradient.shape) if gradient.size > 1 else gradient.clone()
    x.clear_gradient(False)
    return gradient


class _Layer(paddle.autograd.PyLayer):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, held: dict[str, Any], x: Any) -> Any:
        ctx.rule = held.pop("rule")
        # One that gave back its input, even detached, would count as working in place.
        return tuple(leaf(output.detach().unsqueeze(0).squeeze(0)) for output in held.pop("outputs"))

    @staticmethod
    def backward(ctx: Any, *incoming: Any) -> Any:
        # Paddle would keep the rule, and the tensors in it, for as long as the loss lives.
        rule = ctx.rule if _keeping_graph[-1] else vars(ctx).pop("rule")
        return rule(list(incoming))


def _layer(x: Any, outputs: list[Any], rule: Callable[[list[Any]], Any]) -> list[Any]:
    result = _Layer.apply({"rule": rule, "outputs": outputs}, x)
    return [result] if is_native(result) else list(result)


def attached(inputs: list[Any], outputs: list[Any], rule: Callable[[list[Any]], list[Any]]) -> list[Any]:
    """As `custom`, for a rule that gives new tensors.

    `paddle.grad` for only some inputs of a layer raises. So each has a layer of its own, and waits there.
    """
    tracked = [at for at, x in enumerate(inputs) if not x.stop_gradient]
    if not (tracked and is_recording()):
        return [output.detach() for output in outputs]
    if len(tracked) == 1:
        return _layer(inputs[tracked[0]], outputs, lambda incoming: rule(incoming)[tracked[0]])
    waiting: dict[int, Any] = {}

    def token(at: int) -> Any:
        return _layer(inputs[at], [paddle.zeros([])], lambda _: waiting.pop(at))[0]

    def share(incoming: list[Any]) -> Any:
        found = rule(incoming)
        waiting.update({at: found[at] for at in tracked})
        return paddle.zeros([])

    return _layer(functools.reduce(paddle.add, map(token, tracked)), outputs, share)


def custom(inputs: list[Any], outputs: list[Any], rule: Callable[[list[Any]], list[Any]]) -> list[Any]:
    """`outputs` as functions of `inputs`. `rule` turns their gradients into one for each input."""

    def copied(incoming: list[Any]) -> list[Any]:  # Paddle adds later gradients into these, in place
        return [value if value is None else value.clone() for value in rule(incoming)]

    return attached(inputs, outputs, copied)


def with_hook(x: Any, hook: Callable[[Any], Any]) -> Any:
    if not x.stop_gradient:
        x.register_hook(lambda gradient: hook(gradient.clone()).clone())
    return x
