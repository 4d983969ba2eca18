"""The part of a reproduction script that runs the case and checks it. Scripts carry a copy of it."""

from __future__ import annotations

import subprocess
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.values import cotangent  # relative, so that a script gets a copy of these too
from ..worker.marshalling import build_input, differentiate, leaves, read_leaf


def shows_difference(
    driver: Any, guest: Any, case: Callable[..., Any], inputs: dict[str, Any], test: dict[str, Any]
) -> bool:
    arrays = {name: as_array(value) for name, value in inputs.items() if name in test["tensors"]}
    arguments = dict(inputs)
    for name, array in arrays.items():
        arguments[name] = build_input(driver, array, inputs[name]["dtype"], inputs[name]["strided"])
    try:
        if test["wrt"]:
            found = differentiate(driver, case, arguments, test["wrt"], cotangent, test["writes"])
        else:
            found = dict(leaves(lambda v: driver.is_tensor(v) or guest.is_tensor(v), case(**arguments)))
        results = {path: read_leaf(guest if guest.is_tensor(v) else driver, v) for path, v in found.items()}
    except Exception as error:
        print(f"got: {type(error).__name__}: {error}")
        return not test["must_raise"]
    if test["of_input"]:
        results = {name: read_leaf(driver, arguments[name]) for name in arrays}
    for path, (array, dtype) in results.items():
        print(f"got {path}: {dtype} {array.shape} {array}")
    if test["must_raise"] or list(results) != test["paths"]:
        return True
    if test["part"] == "device":
        return bool(driver.device_of(found[test["path"]]) != test["device"])
    if test["part"] == "property":
        return fails_check(test, [array for array, _ in results.values()], {**inputs, **arrays})
    return any(is_wrong(test, *results[path]) for path in results if path == test["path"])


def is_wrong(test: dict[str, Any], array: Any, dtype: str) -> bool:
    if test["part"] == "dtype":
        return bool(dtype != test["dtype"])
    if test["part"] == "shape":
        return bool(list(array.shape) != test["shape"])
    if test["part"] != "values":
        return bool(test["wrt"]) and dtype == "python.str"  # no gradient came back
    for index, expected, bound in test["elements"]:
        got = array.ravel()[index].item()
        if isinstance(expected, str) and not isinstance(got, str):
            expected = complex(expected)
        if got == expected or (got != got and expected != expected):
            continue
        if isinstance(got, str) or not abs(got - expected) <= bound:
            return True
    return False


def fails_check(test: dict[str, Any], arrays: list[Any], inputs: dict[str, Any]) -> bool:
    check = load(test["check"]).check
    inputs = {"dtype": test["tested"], **{name: widened(value) for name, value in inputs.items()}}
    arrays = [widened(array) for array in arrays]
    names = check.__code__.co_varnames[1 : check.__code__.co_argcount]
    try:
        check(arrays[0] if len(arrays) == 1 else arrays, *[inputs[name] for name in names])
    except AssertionError as error:
        print(f"fails: {error}")
        return True
    return False


def widened(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    return value.astype({"f": "float64", "c": "complex128", "U": "str"}.get(value.dtype.kind, "int64"))


def as_array(literal: dict[str, Any]) -> Any:
    storage = literal["dtype"].replace("numpy.", "").replace("bfloat16", "float32")
    parse = complex if "complex" in storage else float
    values = [parse(value) if isinstance(value, str) else value for value in literal["values"]]
    return np.resize(np.array(values, storage), literal["shape"])


def load(source: str) -> Any:
    module = types.ModuleType("loaded")
    exec(source, vars(module))
    return module


def run_in_a_child(script: str) -> None:
    """The call ends or hangs its process, so another one has to report that."""
    if "--child" not in sys.argv:
        try:
            status = subprocess.run([sys.executable, script, "--child"], timeout=600, check=False).returncode
        except subprocess.TimeoutExpired:
            status = 124
        if status == 3:  # it could not run
            sys.exit(status)
        print(f"DIFFERS: the process ended with status {status}" if status else "same")
        sys.exit(1 if status else 0)
