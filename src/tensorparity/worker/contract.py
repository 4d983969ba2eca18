"""Tries a driver against its protocol, inside its worker."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorparity.core.protocols import Driver, Models, members

_VALUES = np.array([[1, 0, 1], [1, 1, 0]])
_NEEDED_DTYPES = ("float32", "int32", "bool")  # a case on any other is not run, if the framework lacks it


def breaches(driver: Driver, package: str, device: str) -> list[str]:
    found = [f"driver.py lacks {name}" for name in members(Driver) if not hasattr(driver, name)]
    if importlib.util.find_spec(f"{package}.models"):
        models = importlib.import_module(f"{package}.models")
        found += [f"models.py lacks {name}" for name in members(Models) if not hasattr(models, name)]
    checks: list[Callable[[Driver, str], None]] = [
        _holds_inputs,
        _copies,
        _knows_its_tensors,
        _differentiates,
    ]
    for check in checks:
        try:
            check(driver, device)
        except Exception as error:
            found.append(
                f"{check.__doc__} Here: {type(error).__name__}: {' '.join(str(error).split())[:300]}"
            )
    return found


def _holds_inputs(driver: Driver, device: str) -> None:
    """`read`, `dtype_of` and `device_of` must give back what `make` and `start` got."""
    for dtype in _NEEDED_DTYPES:
        for strided in (False, True):
            tensor = driver.make(_VALUES.astype(dtype), dtype, strided)
            np.testing.assert_array_equal(driver.read(tensor), _VALUES.astype(dtype), strict=True)
            np.testing.assert_equal((driver.dtype_of(tensor), driver.device_of(tensor)), (dtype, device))


def _copies(driver: Driver, device: str) -> None:
    """`make` must copy its array."""
    array = _VALUES.astype("float32")
    tensor = driver.make(array, "float32", False)
    array += 1
    np.testing.assert_array_equal(driver.read(tensor), _VALUES)


def _knows_its_tensors(driver: Driver, device: str) -> None:
    """`is_tensor` must hold for what `make` and `from_numpy` give, and for no array, number or list."""
    array = _VALUES.astype("float32")
    values = [driver.make(array, "float32", False), driver.from_numpy(array), array, 1.0, [1.0]]
    np.testing.assert_equal([bool(driver.is_tensor(value)) for value in values], [True] * 2 + [False] * 3)


def _differentiates(driver: Driver, device: str) -> None:
    """`gradients` must weight each result, and give one gradient for each input, in their order."""

    def make(values: Any) -> Any:
        return driver.make(np.array(values, "float32"), "float32", False)

    gradients = driver.gradients(
        lambda x, y: [x * y, x + x], [make([1, 2]), make([3, 4])], lambda _: [make([1, -1]), make([5, 7])]
    )
    np.testing.assert_array_equal([driver.read(gradient) for gradient in gradients], [[13, 10], [1, -2]])
