"""Inputs and results as JSON data and as text for people."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from tensorparity.core.values import MAX_ELEMENTS, Array, Tensor, cast, element_type, tiled

_LONGEST_PERIOD = 64


def to_literal(value: Any) -> Any:
    """Strict JSON for an input. A long tensor that repeats a short pattern stores the pattern once."""
    if not isinstance(value, Tensor):
        return {"python": repr(value)}
    return {
        "dtype": value.dtype,
        "shape": list(value.array.shape),
        "values": numbers(_pattern(value.array.ravel())),
        "strided": value.strided,
    }


def from_literal(literal: Mapping[str, Any]) -> Tensor:
    dtype, shape, values = literal["dtype"], tuple(literal["shape"]), literal["values"]
    if math.prod(shape) > MAX_ELEMENTS:
        raise ValueError(f"shape {shape} is past the limit of {MAX_ELEMENTS} elements")
    if element_type(dtype) != "str":
        parse = complex if "complex" in dtype else float
        values = [parse(value) if isinstance(value, str) else value for value in values]
    return Tensor(tiled(cast(values, dtype), shape), dtype, literal.get("strided", False))


def numbers(flat: Array) -> list[Any]:
    """The shortest spelling of each element that reads back the same; text where JSON has no number."""
    if flat.dtype.kind == "f":
        return [float(str(value)) if np.isfinite(value) else str(value) for value in flat]
    return [str(value) for value in flat] if flat.dtype.kind == "c" else list(flat.tolist())


def show(value: Any) -> str:
    """One line: `float32 [1.0, nan]`."""
    if not isinstance(value, Tensor):
        return repr(value)
    array = value.array
    if value.dtype.startswith("python."):
        return repr(array.item())
    text = np.array2string(
        array, separator=", ", threshold=24, edgeitems=3, max_line_width=10**6, formatter={"all": str}
    )
    shape = f" of shape {array.shape}" if not 0 < array.size <= 24 else ""
    layout = ", non-contiguous" if value.strided else ""
    return f"{value.dtype} {' '.join(text.split())}{shape}{layout}"


def show_inputs(inputs: Mapping[str, Any]) -> str:
    return "; ".join(f"{name} = {show(value)}" for name, value in inputs.items())


def _pattern(flat: Array) -> Array:
    if flat.size > 4 * _LONGEST_PERIOD:
        for period in range(1, _LONGEST_PERIOD + 1):
            if flat[period:].tobytes() == flat[:-period].tobytes():
                return flat[:period]
    return flat
