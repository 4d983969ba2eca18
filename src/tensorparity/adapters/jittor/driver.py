"""How a worker builds, reads and differentiates Jittor variables."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorparity.adapters.jittor import python_config

os.environ.update(python_config())

import jittor as jt

MODULE = jt
FUNCTIONAL = jt.nn


def start(device: str) -> dict[str, Any]:
    flags = " ".join(f for f in jt.flags.cc_flags.split() if f.startswith(("-O", "-m", "-std", "-fopenmp")))
    facts = {"version": jt.__version__, "compiler": jt.flags.cc_type, "flags": flags, "mkl": False}
    if device != "cpu":
        if not jt.has_cuda:
            raise RuntimeError("Jittor found no nvcc, or no card: set nvcc_path")
        jt.flags.use_cuda = 1
        jt.flags.use_tensorcore = 0
        os.environ["TENSORPARITY_JITTOR_DEVICE"] = device
        facts |= {"cards": 1, "tf32": False}
    # Loading a kernel turns on flush-to-zero. Load one now, so that no result depends on what ran before.
    (jt.ones(2) + jt.ones(2)).sync()
    return facts


def reset() -> None:
    """`x.to("cpu")` and `x.cuda()` set the global flag, which must not reach the next call."""
    if jt.has_cuda:
        jt.flags.use_cuda = int("TENSORPARITY_JITTOR_DEVICE" in os.environ)


def is_tensor(value: Any) -> bool:
    return isinstance(value, jt.Var)


def make(array: Any, dtype: str, strided: bool) -> jt.Var:
    # Jittor has no strides of its own, so the array that it is given has them.
    array = np.stack([array, array], -1)[..., 0] if strided else np.array(array)
    with jt.flag_scope(auto_convert_64_to_32=0):
        var = jt.array(array)
    var.sync()  # else the value of a one-element array becomes part of each kernel's name
    if dtype == "bfloat16" or jt.flags.use_cuda:  # an array stays on the host until an operation reads it
        var = var.copy().cast(dtype).detach()
        var.sync()
    return var


def from_numpy(array: Any) -> jt.Var:
    return jt.array(array)


def read(var: jt.Var) -> Any:
    return (var.copy() if jt.flags.use_cuda else var).numpy()  # reading moves a variable to the host


def dtype_of(var: jt.Var) -> str:
    return str(var.dtype)


def device_of(var: jt.Var) -> str:
    var.sync(bool(jt.flags.use_cuda))
    if not jt.flags.use_cuda:
        return "cpu"
    return os.environ["TENSORPARITY_JITTOR_DEVICE"] if var.location() == "device" else "cpu"


def backward(loss: jt.Var, optimizer: Any) -> None:
    """Add the gradients of `loss` to those that `optimizer` will step on."""
    optimizer.backward(loss)


def gradients(
    function: Callable[..., list[Any]], inputs: list[Any], weights: Callable[[list[Any]], list[Any]]
) -> Any:
    for var in inputs:
        var.start_grad()
    results = function(*inputs)
    terms = [(results[i] * weight).sum() for i, weight in enumerate(weights(results))]
    return jt.grad(sum(terms[1:], terms[0]), inputs) if terms else [None] * len(inputs)


def describe(error: Exception) -> str:
    """Jittor's message without its times, paths and lists of signatures."""
    text = re.sub(r"\x1b\[[0-9;]*m|\[f \d+ [^\]]*\]", "", str(error))
    if "Run cmd failed" in text:
        operations = re.search(r"\[OP TYPE\]:(.*)", text)
        return f"the kernel does not compile: {operations[1] if operations else ''}"
    head, _, reason = re.split(r"(Failed reason:|\[Reason\]:)", text + "[Reason]:")[:3]
    return f"{head.strip().splitlines()[0] if 'Wrong inputs' in head else ''} {reason}" if reason else text


def is_fault(error: Exception) -> bool:
    """Whether the compiler was stopped, or a kernel on disk is damaged."""
    return "might be an overcommit issue" in str(error) or "Cannot open library" in str(error)
