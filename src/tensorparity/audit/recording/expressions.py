"""Turns a call's real arguments into source text, and the tensors that the text names."""

from __future__ import annotations

import keyword
import math
import re
from typing import Any

import numpy as np
import torch

from tensorparity.audit.recording.constructors import BUILT, Construction, class_name
from tensorparity.core.values import DTYPES

_LITERAL_ITEMS = 100_000
_DEVICE = re.compile(r"(cpu|cuda|mps|xpu)(:\d+)?")
_PACKED = "torch.nn.utils.rnn.PackedSequence"


class Unreplayable(Exception):
    """The reason why a call cannot be written down."""


class Verbatim(str):
    """Source text in the place of an argument."""


class WrittenArguments:
    def __init__(self) -> None:
        self.tensors: dict[str, Any] = {}
        self.without_dropout = False
        self._items = 0

    def text(self, value: Any) -> str:
        self._items += 1
        if self._items > _LITERAL_ITEMS:
            raise Unreplayable(f"its arguments hold more than {_LITERAL_ITEMS} Python values")
        if isinstance(value, (torch.Tensor, np.ndarray)):
            return self.name(value)
        if isinstance(value, Verbatim):
            return str(value)
        if isinstance(value, np.generic):
            return self.text(value.item())
        if isinstance(value, float):
            return repr(float(value)) if math.isfinite(value) else f"float('{value}')"
        if value is None or value is ... or type(value) in (bool, int, complex, str, range):
            return "..." if value is ... else repr(value)
        if isinstance(value, (torch.dtype, torch.memory_format, torch.layout)):
            return str(value)
        if isinstance(value, torch.nn.utils.rnn.PackedSequence):
            return f"{_PACKED}({self.listed(value, {})})"
        if isinstance(value, (tuple, list)):
            items = ", ".join(map(self.text, value))
            return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self.text(k)}: {self.text(v)}" for k, v in value.items()) + "}"
        if isinstance(value, torch.optim.Optimizer):
            return "optimizer"
        if class_name(type(value)) and value in BUILT:
            return self.constructed(BUILT[value])
        if getattr(torch.nn.functional, name := getattr(value, "__name__", ""), None) is value:
            return f"F.{name}"
        raise Unreplayable(f"an argument is a {type(value).__name__}")

    def constructed(self, built: Construction) -> str:
        if self.without_dropout and "dropout" in built.parameters:
            built = built.changed(dropout=0.0)
        return f"{class_name(built.cls)}({self.listed(built.args, built.kwargs)})"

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
        """Without the device and the generator: each target replays the call on its own."""
        placed = [self.text(value) for value in args if not _is_device(value)]
        named = [
            f"**{{{name!r}: {self.text(value)}}}" if keyword.iskeyword(name) else f"{name}={self.text(value)}"
            for name, value in kwargs.items()
            if name not in ("device", "generator")
        ]
        return ", ".join([*placed, *named])

    def name(self, tensor: Any, wanted: str = "") -> str:
        for name, held in self.tensors.items():
            if held is tensor:
                return name
        if dtype_name(tensor).removeprefix("numpy.") not in DTYPES:
            raise Unreplayable(f"no worker takes the dtype {dtype_name(tensor)}")
        if isinstance(tensor, torch.Tensor):
            plain = type(tensor) in (torch.Tensor, torch.nn.Parameter) and not tensor.is_nested
            if not plain or tensor.layout != torch.strided:
                raise Unreplayable("an argument is not a plain dense tensor")
        name = wanted or f"t{len(self.tensors)}"
        self.tensors[name] = tensor
        return name


def _is_device(value: Any) -> bool:
    return isinstance(value, torch.device) or (isinstance(value, str) and bool(_DEVICE.fullmatch(value)))


def tensors_in(value: Any) -> list[Any]:
    if isinstance(value, (tuple, list, dict)):
        items = value.values() if isinstance(value, dict) else value
        return [tensor for item in items for tensor in tensors_in(item)]
    return [value] if isinstance(value, torch.Tensor) else []


def dtype_name(tensor: Any) -> str:
    return f"numpy.{tensor.dtype}" if isinstance(tensor, np.ndarray) else str(tensor.dtype)[len("torch.") :]


def snapshot(tensor: Any) -> Any:
    return tensor.copy() if isinstance(tensor, np.ndarray) else tensor.detach().to("cpu", copy=True)


def as_array(tensor: Any) -> Any:
    if isinstance(tensor, np.ndarray):
        return tensor
    wide = tensor.detach().float() if tensor.dtype == torch.bfloat16 else tensor
    return np.asarray(wide.numpy(force=True), order="C")


def is_unchanged(before: Any, after: Any) -> bool:
    old, new = as_array(before), as_array(after)
    return old.shape == new.shape and np.array_equal(old, new, equal_nan=old.dtype.kind in "fc")
