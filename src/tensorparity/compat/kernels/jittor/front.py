"""What the functions on native variables need of Jittor."""

from __future__ import annotations

from typing import Any

import jittor as jt

_NAMES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64".split()
_NAME_OF_CAST = {id(getattr(jt, name)): name for name in _NAMES}


def dtype_named(value: Any) -> str | None:
    """`jt.float32` is a function, and `x.dtype` a kind of string."""
    return str(value) if isinstance(value, jt.NanoString) else _NAME_OF_CAST.get(id(value))


def before_write(x: Any) -> Any:
    return x


def assign(x: Any, value: Any) -> None:
    held = x.value if isinstance(x, jt.nn.ComplexNumber) else x
    if not (value.is_stop_grad() or jt.flags.no_grad):
        held.swap(value.clone())
    elif held.is_stop_grad():
        held.assign(value.detach())
    else:
        held.assign(value.detach()).start_grad()


def gradients_of(parameters: Any) -> list[Any]:
    if not isinstance(parameters, jt.optim.Optimizer):
        raise ValueError("Jittor keeps gradients in the optimizer, so pass that in place of the parameters")
    if not all("grads" in group for group in parameters.param_groups):
        raise ValueError("the optimizer has no gradients yet: call optimizer.backward(loss) first")
    pairs = (zip(group["params"], group["grads"], strict=True) for group in parameters.param_groups)
    return [gradient for pair in pairs for parameter, gradient in pair if not parameter.is_stop_grad()]
