"""The library's functions on native tensors, which `compat.paddle` and `compat.jittor` offer."""

from __future__ import annotations

import functools
import inspect
import re
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.crossing import adopted
from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.registry import NAMES
from tensorparity.compat.core.tensor import Tensor, base, native, recording

front = kernels("front")
_PARTS = ("nn", "nn.functional", "nn.init", "nn.utils", "linalg", "fft", "special", "Tensor")
_VALUE_CLASSES = ("torch.finfo", "torch.iinfo", "torch.Size", "torch.device", "torch.Generator")
_CLIPPING = ("torch.nn.utils.clip_grad_norm_", "torch.nn.utils.clip_grad_value_")
# These keep state in the wrapper, which here lives for one call.
_OF_THE_GRAPH = ("backward", "register_hook", "retain_grad", "requires_grad_", "detach_", "clip_grad")
_WRITING = re.compile(r".*[^_]_|__setitem__|__i[a-z]+__")


class _Call:
    """The wrappers of one call, each with the native tensor that it stands for."""

    def __init__(self, writes: bool) -> None:
        self.writes = writes
        self.made: dict[int, tuple[Any, Tensor, Any]] = {}

    def inward(self, value: Any) -> Any:
        if base.is_native(value):
            if id(value) not in self.made:
                tensor = adopted(front.before_write(value) if self.writes else value)
                self.made[id(value)] = value, tensor, tensor._native
            return self.made[id(value)][1]
        if type(value) in (list, tuple):
            return type(value)(map(self.inward, value))
        name = front.dtype_named(value)
        return dtypes.BY_NAME[name] if name else value

    def write_back(self) -> None:
        for value, tensor, before in self.made.values():
            if native(tensor) is not before:
                front.assign(value, tensor._native)

    def outward(self, result: Any) -> Any:
        if isinstance(result, Tensor):
            for value, tensor, _ in self.made.values():
                if tensor is result:
                    return value
            return base.as_complex(native(result)) if result._dtype.is_paired else native(result)
        if isinstance(result, list | tuple):
            return getattr(type(result), "_make", type(result))(map(self.outward, result))
        return result


def on_native(function: Callable[..., Any], writes: bool = False) -> Callable[..., Any]:
    @functools.wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        call = _Call(writes)
        result = function(
            *map(call.inward, args), **{key: call.inward(value) for key, value in kwargs.items()}
        )
        call.write_back()
        return call.outward(result)

    return run


def _clipping(function: Callable[..., Any]) -> Callable[..., Any]:
    def on_gradients(gradients: list[Tensor], *args: Any, **kwargs: Any) -> Any:
        holders = [gradient.detach() for gradient in gradients]
        for holder, gradient in zip(holders, gradients, strict=True):
            holder._grad = gradient
        return function(holders, *args, **kwargs)

    @functools.wraps(function)
    def run(parameters: Any, *args: Any, **kwargs: Any) -> Any:
        return on_native(on_gradients)(front.gradients_of(parameters), *args, **kwargs)

    return run


@functools.cache
def offered(name: str) -> Any:
    """What stands for PyTorch's `name` on native tensors."""
    if name not in NAMES:
        raise not_supported(name)
    value = NAMES[name]
    if name in _CLIPPING:
        return recording(False)(_clipping(value))
    if (isinstance(value, type) and name not in _VALUE_CLASSES) or name.rpartition(".")[2].startswith(
        _OF_THE_GRAPH
    ):
        raise not_supported(f"{name} on native tensors", "it needs compat.enable()")
    function: Any = value.fget if isinstance(value, property) else value
    if not inspect.isfunction(function):
        return on_native(value) if name in _VALUE_CLASSES[:2] else value
    if name.startswith("torch.nn.init."):
        return recording(False)(on_native(function))
    last = name.rpartition(".")[2]
    return on_native(
        function, bool(_WRITING.fullmatch(last)) or "inplace" in inspect.signature(function).parameters
    )


def _attribute(prefix: str, name: str) -> Any:
    if name.startswith("__") and f"{prefix}.{name}" not in NAMES:
        raise AttributeError(name)
    return offered(f"{prefix}.{name}")


def fill(module_name: str) -> None:
    """Makes that module stand for `torch`, with `nn.functional` and the other parts below it."""
    root = sys.modules[module_name]
    vars(root).update(__getattr__=functools.partial(_attribute, "torch"), __path__=[])
    for part in _PARTS:
        name = f"{module_name}.{part}"
        module = sys.modules[name] = ModuleType(name)
        module.__spec__, module.__path__ = ModuleSpec(name, None, is_package=True), []
        vars(module)["__getattr__"] = functools.partial(_attribute, f"torch.{part}")
        parent, _, last = name.rpartition(".")
        setattr(sys.modules[parent], last, module)
