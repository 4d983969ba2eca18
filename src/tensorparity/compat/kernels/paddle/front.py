"""What the functions on native tensors need of Paddle."""

from __future__ import annotations

from typing import Any

import paddle


def dtype_named(value: Any) -> str | None:
    return str(value).removeprefix("paddle.") if isinstance(value, paddle.dtype) else None


def before_write(x: Any) -> Any:
    """Paddle's autograd refuses an input that has since been written to."""
    return x.clone() if not x.stop_gradient and paddle.is_grad_enabled() else x


def assign(x: Any, value: Any) -> None:
    if x.shape != value.shape:
        raise NotImplementedError("a Paddle tensor cannot take another shape in place: use the result")
    if (x.stop_gradient and value.stop_gradient) or not paddle.is_grad_enabled():
        was_constant = x.stop_gradient
        with paddle.no_grad():
            x[...] = value.clone()
        x.stop_gradient = was_constant
    else:
        x[...] = value.clone()


def gradients_of(parameters: Any) -> list[Any]:
    listed = [parameters] if isinstance(parameters, paddle.Tensor) else parameters
    return [parameter.grad for parameter in listed if parameter.grad is not None]
