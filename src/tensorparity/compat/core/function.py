"""`autograd.Function`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.graph import Node, guarded
from tensorparity.compat.core.leaves import node_of
from tensorparity.compat.core.operands import cast, filled
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import (
    Shape,
    Tensor,
    base,
    constant,
    native,
    recording,
    snapshot,
    wrap,
    write,
)


@export("autograd.function.FunctionCtx")
class FunctionCtx:
    def __init__(self, needs_input_grad: tuple[bool, ...]) -> None:
        self.needs_input_grad = needs_input_grad
        self.saved_tensors: tuple[Tensor | None, ...] = ()
        self._dirty: tuple[Tensor, ...] = ()
        self._constants: tuple[Tensor, ...] = ()
        self._materializes = True

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        self.saved_tensors = tensors

    @property
    def saved_variables(self) -> tuple[Tensor | None, ...]:
        return self.saved_tensors

    def mark_dirty(self, *args: Tensor) -> None:
        self._dirty = args

    def mark_non_differentiable(self, *args: Tensor) -> None:
        self._constants = args

    def set_materialize_grads(self, value: bool) -> None:
        self._materializes = value


@export("autograd.Function", "autograd.function.Function")
class Function:
    forward: Callable[..., Any]
    backward: Callable[..., Any]

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        needs = tuple(isinstance(a, Tensor) and node_of(a) is not None for a in args)
        ctx = FunctionCtx(needs)
        sources = [snapshot(a) for a, needed in zip(args, needs, strict=True) if needed]
        with recording(False):
            if setup_context := getattr(cls, "setup_context", None):
                result = cls.forward(*args, **kwargs)
                setup_context(ctx, args, result)
            else:
                result = cls.forward(ctx, *args, **kwargs)
        if not (sources and base.is_recording()):
            return result
        outputs = list(result) if isinstance(result, tuple) else [result]
        _connect(cls, ctx, sources, outputs)
        return tuple(outputs) if isinstance(result, tuple) else outputs[0]


def _connect(cls: type[Function], ctx: FunctionCtx, sources: list[Tensor], outputs: list[Any]) -> None:
    """Replaces each float among `outputs` by a tensor whose gradient goes to `cls.backward`."""
    layouts = [(o._shape, o._dtype) if isinstance(o, Tensor) else None for o in outputs]
    places = [
        at
        for at, output in enumerate(outputs)
        if isinstance(output, Tensor) and output._dtype.kind >= dtypes.FLOATING
        if not any(output is other for other in ctx._constants)
    ]
    if not places:
        return
    wanted = [(source._shape, source._dtype) for source in sources]

    @guarded
    def backward(natives: list[Any]) -> list[Any]:
        given = dict(zip(places, natives, strict=True))
        is_nested = base.is_creating_graph()
        with recording(is_nested):
            found = cls.backward(ctx, *(_incoming(ctx, given.get(at), o) for at, o in enumerate(layouts)))
            found = list(found) if isinstance(found, tuple | list) else [found]
            count = len(ctx.needs_input_grad)
            if len(found) < count or any(extra is not None for extra in found[count:]):
                raise RuntimeError(f"{cls.__name__}.backward gave {len(found)} gradients for {count} inputs")
            kept = [gradient for gradient, needed in zip(found, ctx.needs_input_grad, strict=False) if needed]
            return [_outgoing(gradient, *layout) for gradient, layout in zip(kept, wanted, strict=True)]

    # What is saved must not follow later writes, nor hold the graph that holds it.
    ctx.saved_tensors = tuple(None if t is None else snapshot(t) for t in ctx.saved_tensors)
    values = base.custom(
        [s._native for s in sources], [constant(outputs[at])._native for at in places], backward
    )
    parents = tuple(filter(None, (source._node for source in sources)))
    for at, value in zip(places, values, strict=True):
        made = wrap(value, outputs[at]._shape, outputs[at]._dtype, Node(parents))
        outputs[at] = write(outputs[at], made) if any(outputs[at] is t for t in ctx._dirty) else made
    ctx._dirty = ctx._constants = ()


def _incoming(ctx: FunctionCtx, value: Any, layout: tuple[Shape, dtypes.dtype] | None) -> Tensor | None:
    if layout is None or (value is None and not ctx._materializes):
        return None
    if value is None:
        return filled(layout[0], 0, layout[1])
    return wrap(value, *layout, Node(())) if base.is_recording() else wrap(base.detached(value), *layout)


def _outgoing(gradient: Tensor | None, shape: Shape, dtype: dtypes.dtype) -> Any:
    if gradient is None:
        return native(filled(shape, 0, dtype))
    return native(cast(gradient if gradient._shape == shape else gradient.sum_to_size(shape), dtype))


@export("autograd.function.once_differentiable")
def once_differentiable(fn: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(fn)
    def backward(ctx: FunctionCtx, *gradients: Tensor | None) -> Any:
        if base.is_recording():
            raise RuntimeError("a function marked once_differentiable cannot serve create_graph=True")
        return fn(ctx, *gradients)

    return backward
