"""The driver of a rewritten run: `tensorparity.compat` on top of a framework's own driver.

Reproduction scripts carry a copy of it.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np


class LibraryDriver:
    """Tensors are built and read by the framework's driver, so that the library is not its own witness."""

    def __init__(self, framework: str, native: Any) -> None:
        self.native = native
        self.compat = importlib.import_module("tensorparity.compat")
        self.MODULE = importlib.import_module("tensorparity.compat.loading").load(framework)
        self.FUNCTIONAL = self.MODULE.nn.functional
        for name in ("start", "reset", "describe", "is_fault"):
            if hasattr(native, name):
                setattr(self, name, getattr(native, name))

    def is_tensor(self, value: Any) -> bool:
        return isinstance(value, self.MODULE.Tensor)

    def make(self, array: Any, dtype: str, strided: bool) -> Any:
        if strided:
            return self.make(np.stack([array, array], -1), dtype, False)[..., 0].detach()
        if "complex" in dtype:  # Jittor has none of its own
            return self.MODULE.tensor(np.array(array, dtype))
        native = self.native.make(array, dtype, False)
        with self.MODULE.no_grad():  # Jittor tracks every float
            return self.compat.from_native(native, None if array.ndim else ())

    def from_numpy(self, array: Any) -> Any:
        return self.MODULE.from_numpy(array)

    def read(self, tensor: Any) -> Any:
        dtype, shape = self.dtype_of(tensor), tuple(tensor.shape)
        if "complex" in dtype:
            return tensor.detach().cpu().numpy()
        native = self.compat.to_native(tensor)
        array, held = self.native.read(native), self.native.dtype_of(native)
        if held != dtype or array.shape not in (shape, shape or (1,)):
            raise TypeError(f"a tensor of {dtype} {shape} holds a native one of {held} {array.shape}")
        return array.reshape(shape)

    def dtype_of(self, tensor: Any) -> str:
        return str(tensor.dtype).removeprefix("torch.")

    def device_of(self, tensor: Any) -> str:
        if "complex" in self.dtype_of(tensor):
            return str(tensor.device)
        return str(self.native.device_of(self.compat.to_native(tensor)))

    def backward(self, loss: Any, optimizer: Any) -> None:
        loss.backward()

    def gradients(
        self, function: Callable[..., list[Any]], inputs: list[Any], weights: Callable[[list[Any]], list[Any]]
    ) -> Any:
        results = function(*[tensor.requires_grad_() for tensor in inputs])
        tracked = [(results[i], w) for i, w in enumerate(weights(results)) if results[i].requires_grad]
        if not tracked:
            return [None] * len(inputs)
        outputs, cotangents = [pair[0] for pair in tracked], [pair[1] for pair in tracked]
        return self.MODULE.autograd.grad(outputs, inputs, cotangents, allow_unused=True)

    def on_native_tensors(self, rewrite: Callable[..., Any]) -> Callable[..., Any]:
        """An adapter's own rewrite, as a function of the library's tensors."""

        def unwrapped(value: Any) -> Any:
            if isinstance(value, self.MODULE.dtype):
                name = str(value).removeprefix("torch.")
                return self.native.make(np.zeros(1, name.replace("bfloat16", "float32")), name, False).dtype
            return self.compat.to_native(value) if self.is_tensor(value) else value

        def wrapped(value: Any) -> Any:
            return self.compat.from_native(value) if self.native.is_tensor(value) else value

        def call(*arguments: Any, **keywords: Any) -> Any:
            return mapped(wrapped, rewrite(*mapped(unwrapped, arguments), **mapped(unwrapped, keywords)))

        return call


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: mapped(function, item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = [mapped(function, item) for item in value]
        return getattr(value, "_make", type(value))(items)
    return function(value)
