"""Builds a call's inputs and reads its results. Reproduction scripts carry a copy of these functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np


def build_input(driver: Any, array: Any, dtype: str, strided: bool) -> Any:
    if dtype.startswith("numpy."):
        return np.repeat(array[..., None], 2, -1)[..., 0] if strided else np.array(array)
    return driver.make(array, dtype, strided and array.ndim > 0)


def leaves(is_tensor: Callable[[Any], bool], value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every tensor and plain value in a result, with the subscripts that reach it."""
    if path.count("[") > 32:
        raise RecursionError("the result is nested past the limit of 32 levels")
    if is_tensor(value) or isinstance(value, (str, bytes, np.ndarray)) or not hasattr(value, "__len__"):
        yield path, value
    elif len(value) == 0:
        yield path, "(empty)"
    else:
        for key in list(value) if isinstance(value, Mapping) else range(len(value)):
            yield from leaves(is_tensor, value[key], f"{path}[{key!r}]")


def read_leaf(driver: Any, value: Any) -> tuple[Any, str]:
    """A leaf as an array and a dtype."""
    if driver.is_tensor(value):
        return driver.read(value), driver.dtype_of(value)
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype != object:
        return np.asarray(value), f"numpy.{value.dtype.name}"
    if type(value) in (bool, int, float, complex, str) and np.asarray(value).dtype != object:
        return np.asarray(value), f"python.{type(value).__name__}"
    return np.asarray("None" if value is None else f"a {type(value).__name__}"), "python.str"


def differentiate(
    driver: Any,
    function: Callable[..., Any],
    arguments: dict[str, Any],
    wrt: list[str],
    cotangent: Callable[[tuple[int, ...], int], Any],
    writes: bool,
) -> dict[str, Any]:
    """The gradient, for each of `wrt`, of the float results weighted by `cotangent`."""

    def float_results(*tensors: Any) -> list[Any]:
        # Autograd refuses a write to a leaf, so a call that writes gets a product of the leaf.
        tracked = {name: tensors[i] * 1 if writes else tensors[i] for i, name in enumerate(wrt)}
        found = leaves(driver.is_tensor, function(**{**arguments, **tracked}))
        return [leaf for _, leaf in found if driver.is_tensor(leaf) and "float" in driver.dtype_of(leaf)]

    def weights(results: list[Any]) -> list[Any]:
        shapes = [(tuple(result.shape), driver.dtype_of(result)) for result in results]
        return [
            driver.make(cotangent(shape, i).astype(dtype.replace("bfloat16", "float32")), dtype, False)
            for i, (shape, dtype) in enumerate(shapes)
        ]

    gradients = driver.gradients(float_results, [arguments[name] for name in wrt], weights)
    return {name: gradients[i] for i, name in enumerate(wrt)}
