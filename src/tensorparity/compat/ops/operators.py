"""Python's operators on tensors. Floats of one dtype, and floats with a number, go straight to the kernel."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorparity.compat.core.dtypes import float32, float64
from tensorparity.compat.core.operands import broadcast_shapes, update
from tensorparity.compat.core.registry import export_value
from tensorparity.compat.core.tensor import Tensor, call
from tensorparity.compat.ops import arithmetic, comparison, elementwise, logic
from tensorparity.compat.ops.promoting import Formula, Kernel

Operator = Callable[[Tensor, Any], Any]
_OPERANDS = (Tensor, int, float, complex, np.number, np.bool_, np.ndarray)


def _forward(function: Formula, kernel: Kernel | None) -> Operator:
    def forward(self: Tensor, other: Any) -> Any:
        dtype = self._dtype
        if kernel and (dtype is float32 or dtype is float64):
            if type(other) is float or type(other) is int:
                return call(kernel, self, float(other), shape=self._shape)
            if isinstance(other, Tensor) and other._dtype is dtype:
                shape = self._shape
                shape = shape if shape == other._shape else broadcast_shapes(shape, other._shape)
                return call(kernel, self, other, shape=shape)
        return function(self, other) if isinstance(other, _OPERANDS) else NotImplemented

    return forward


def _reflected(function: Formula, kernel: Kernel | None) -> Operator:
    def reflected(self: Tensor, other: Any) -> Any:
        if kernel and type(other) in (float, int) and (self._dtype is float32 or self._dtype is float64):
            return call(kernel, float(other), self, shape=self._shape)
        return function(other, self) if isinstance(other, _OPERANDS) else NotImplemented

    return reflected


def _in_place(forward: Operator) -> Operator:
    def in_place(self: Tensor, other: Any) -> Any:
        result = forward(self, other)
        return result if result is NotImplemented else update(self, result)

    return in_place


def _define(name: str, function: Formula, kernel: Kernel | None = None) -> None:
    forward = export_value(_forward(function, kernel), f"Tensor.__{name}__")
    export_value(_reflected(function, kernel), f"Tensor.__r{name}__")
    export_value(_in_place(forward), f"Tensor.__i{name}__")


_define("add", arithmetic.add, arithmetic.kernel.add)
_define("sub", arithmetic.sub, arithmetic.kernel.subtract)
_define("mul", arithmetic.mul, arithmetic.kernel.multiply)
_define("truediv", arithmetic.div, arithmetic.kernel.divide)
_define("floordiv", arithmetic.floor_divide)
_define("mod", arithmetic.remainder)
_define("pow", arithmetic.pow)
_define("and", logic.bitwise_and)
_define("or", logic.bitwise_or)
_define("xor", logic.bitwise_xor)
_define("lshift", logic.bitwise_left_shift)
_define("rshift", logic.bitwise_right_shift)

for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    export_value(
        _forward(getattr(comparison, _name), getattr(comparison.kernel, _name)), f"Tensor.__{_name}__"
    )

export_value(arithmetic.neg, "Tensor.__neg__")
export_value(arithmetic.positive, "Tensor.__pos__")
export_value(elementwise.abs, "Tensor.__abs__")
export_value(logic.bitwise_not, "Tensor.__invert__")
