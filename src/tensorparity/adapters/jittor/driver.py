"""How a worker builds, reads and differentiates Jittor variables."""

from __future__ import annotations

import importlib.util
import os
import re
import subprocess
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorparity.adapters.jittor import python_config

os.environ.update(python_config())

import jittor as jt

MODULE = jt
FUNCTIONAL = jt.nn
SURVIVES_FORK = True  # as it must, for its own data loader


def start(device: str) -> dict[str, Any]:
    flags = [flag for flag in jt.flags.cc_flags.split() if flag.startswith(("-O", "-m", "-std", "-fopenmp"))]
    facts = {"version": jt.__version__, "compiler": jt.flags.cc_type, "flags": " ".join(flags), "mkl": False}
    if device == "cpu":
        facts["kernels"] = kernels_built_by(flags)
    else:
        if not jt.has_cuda:
            raise RuntimeError("Jittor found no nvcc, or no card: set nvcc_path")
        if importlib.util.find_spec("cupy") is None:
            raise RuntimeError("Jittor's linalg needs CuPy on a GPU: pip install 'cupy-cuda12x<14'")
        jt.flags.use_cuda = 1
        jt.flags.use_tensorcore = 0
        jt.flags.use_cuda_host_allocator = 0  # else jt.array stays on the host until an operation reads it
        os.environ["TENSORPARITY_JITTOR_DEVICE"] = device
        facts |= {"card": "CUDA", "cards": 1, "tf32": False}
    # Jittor builds its copy of a one-element array once, for the first dtype that it meets, and after a
    # narrow one it drops bytes. Let that be the widest, so that no result depends on what ran before.
    number = jt.array([3], "int64")
    read(jt.array([0, 0], "int64") * (number * number) + number)
    # With g++ 12, loading a kernel turns on flush-to-zero. nvcc's kernels always flush.
    tiny = make(np.full(2, 1e-20, "float32"), "float32", False)
    return facts | {"flush_to_zero": not read(tiny * tiny).view("int32").any()}


def kernels_built_by(flags: list[str]) -> str:
    """Such as `g++ 12 for znver3`. The last -march counts, and the compiler says what `native` is."""
    command = [jt.flags.cc_path, *flags, "-E", "-v", "-x", "c++", os.devnull]
    text = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stderr
    version = re.findall(r"(?:gcc|clang) version (\d+)", text)
    cpus = re.findall(r" (?:-march=|-target-cpu )(?!native)([\w.-]+)", text)
    others = [flag for flag in flags if flag.startswith("-m") and not flag.startswith(("-march", "-mtune"))]
    return " ".join([jt.flags.cc_type, *version[:1], "for", *(cpus[-1:] or ["this CPU"]), *others])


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
    text = str(error)
    # Jittor takes any status above 1 for a lack of memory, and nvcc gives 2 for an error in the source.
    refused_by_nvcc = re.search(r"Run cmd failed: *\S*nvcc\b.*\nreturn 512\.", text, re.DOTALL)
    return ("might be an overcommit issue" in text and not refused_by_nvcc) or "Cannot open library" in text
