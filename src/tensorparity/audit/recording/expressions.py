"""Turns a call's real arguments into source text, and the tensors that the text names."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import torch

from tensorparity.core.values import DTYPES, MAX_ELEMENTS

_LITERAL_ITEMS = 10_000


class Unreplayable(Exception):
    """The reason why a call cannot be written down."""


class WrittenArguments:
    def __init__(self) -> None:
        self.tensors: dict[str, Any] = {}
        self._items = 0

    def text(self, value: Any) -> str:
        self._items += 1
        if self._items > _LITERAL_ITEMS:
            raise Unreplayable(f"its arguments hold more than {_LITERAL_ITEMS} Python values")
        if isinstance(value, (torch.Tensor, np.ndarray)):
            return self.name(value)
        if isinstance(value, np.generic):
            return self.text(value.item())
        if isinstance(value, float):
            return repr(float(value)) if math.isfinite(value) else f"float('{value}')"
        if value is None or value is ... or type(value) in (bool, int, complex, str, range):
            return "..." if value is ... else repr(value)
        if isinstance(value, (torch.dtype, torch.memory_format, torch.layout)):
            return str(value)
        if isinstance(value, (tuple, list)):
            items = ", ".join(map(self.text, value))
            return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self.text(k)}: {self.text(v)}" for k, v in value.items()) + "}"
        raise Unreplayable(f"an argument is a {type(value).__name__}")

    def index(self, value: Any) -> str:
        if isinstance(value, tuple) and value:
            return ", ".join(self.text(v) if isinstance(v, tuple) else self.index(v) for v in value) + "," * (
                len(value) == 1
            )
        if isinstance(value, slice):
            parts = [
                "" if part is None else self.text(part) for part in (value.start, value.stop, value.step)
            ]
            return ":".join(parts).removesuffix(":")
        return self.text(value)

    def listed(self, args: Any, kwargs: dict[str, Any]) -> str:
        """Without the device: each target replays the call on its own."""
        placed = [value for value in args if not isinstance(value, torch.device)]
        named = [f"{name}={self.text(value)}" for name, value in kwargs.items() if name != "device"]
        return ", ".join([*map(self.text, placed), *named])

    def name(self, tensor: Any, wanted: str = "") -> str:
        for name, held in self.tensors.items():
            if held is tensor:
                return name
        if dtype_name(tensor).removeprefix("numpy.") not in DTYPES:
            raise Unreplayable(f"no worker takes the dtype {dtype_name(tensor)}")
        if isinstance(tensor, torch.Tensor):
            plain = type(tensor) in (torch.Tensor, torch.nn.Parameter) and not tensor.is_nested
            if not plain or tensor.layout != torch.strided or tensor.is_meta:
                raise Unreplayable("an argument is not a plain dense tensor")
        if math.prod(tensor.shape) > MAX_ELEMENTS:
            raise Unreplayable(f"a tensor is past the limit of {MAX_ELEMENTS} elements")
        name = wanted or f"t{len(self.tensors)}"
        self.tensors[name] = tensor
        return name


def dtype_name(tensor: Any) -> str:
    return f"numpy.{tensor.dtype}" if isinstance(tensor, np.ndarray) else str(tensor.dtype)[len("torch.") :]


def snapshot(tensor: Any) -> Any:
    if isinstance(tensor, np.ndarray):
        return tensor.copy()
    return np.array(
        (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True), order="C"
    )
