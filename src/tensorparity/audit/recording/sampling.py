"""Cuts a call that is too large to replay down to a part of it that PyTorch still accepts."""

from __future__ import annotations

import ast
import importlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import torch

from tensorparity.audit.quotas import CALL_ELEMENTS, SAMPLE_ELEMENTS
from tensorparity.audit.recording.expressions import Unreplayable, snapshot, tensors_in

Shape = tuple[int, ...]
_HIGHEST_AXIS = 5  # a number up to here may mean an axis, and is never changed


@dataclass(frozen=True)
class Part:
    bodies: list[list[str]]  # programs on the same tensors. The first is tried
    tensors: dict[str, Any]
    results: list[Shape]

    @property
    def largest(self) -> Shape:
        return max([*shapes_of(self.tensors.values()), *self.results], key=math.prod)

    @property
    def is_too_large(self) -> bool:
        return is_too_large(shapes_of(self.tensors.values())) or is_too_large(self.results)

    @property
    def size(self) -> int:
        return sum(map(math.prod, [*shapes_of(self.tensors.values()), *self.results]))


def shapes_of(tensors: Iterable[Any]) -> list[Shape]:
    return [tuple(tensor.shape) for tensor in tensors]


def is_too_large(shapes: Iterable[Shape]) -> bool:
    return sum(map(math.prod, shapes)) > CALL_ELEMENTS


def written(shape: Shape) -> str:
    return "x".join(map(str, shape))


def cut_down(part: Part) -> Part:
    """Leading axes go first, so that a softmax keeps all its classes and a product all its terms."""
    while part.is_too_large:
        smaller = next((one for one in _candidates(part) if one.size < part.size), None)
        if smaller is None:
            raise Unreplayable(
                f"its tensor of {written(part.largest)} is past the limit of {CALL_ELEMENTS} elements, "
                "and the call does not run on a part of it"
            )
        part = smaller
    return part


def _candidates(part: Part) -> Iterator[Part]:
    shape = part.largest
    taken = {size for one in (*shapes_of(part.tensors.values()), *part.results) for size in one}
    for size in dict.fromkeys(shape):
        new = max(2, min(size // 2, size * SAMPLE_ELEMENTS // math.prod(shape)))
        while new in taken:  # two axes of one size would hide a swap
            new += 1
        if new >= size:
            continue
        cut = {
            name: tensor[tuple(slice(new if length == size else None) for length in tensor.shape) or ...]
            for name, tensor in part.tensors.items()
        }
        folded = {name: _folded(tensor, size, new) for name, tensor in cut.items()}
        resized = [[_resized(line, size, new) for line in body] for body in part.bodies]
        for bodies, tensors in ((resized, folded), (part.bodies, cut))[:: 1 if size > 64 else -1]:
            if (results := _run(bodies[0], tensors)) is not None:
                yield Part(bodies, tensors, results)


def _folded(tensor: Any, size: int, new: int) -> Any:
    """What may be indices into the axis that is cut."""
    if isinstance(tensor, torch.Tensor) and tensor.dtype in (torch.int32, torch.int64) and tensor.numel():
        return torch.where(tensor < 0, tensor, tensor % new) if tensor.max() < size else tensor
    return tensor


def _resized(line: str, size: int, new: int) -> str:
    tree = ast.parse(line)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) is int and node.value > _HIGHEST_AXIS:
            node.value = {size: new, size - 1: new - 1}.get(node.value, node.value)
    return ast.unparse(tree)


def _run(body: list[str], tensors: dict[str, Any]) -> list[Shape] | None:
    names = vars(importlib.import_module("tensorparity.audit.runtime")) | {
        "torch": torch,
        "F": torch.nn.functional,
        "own": importlib.import_module("tensorparity.adapters.torch.driver"),
    }
    names |= {name: snapshot(tensor) for name, tensor in tensors.items()}
    try:
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            exec("\n".join(body[:-1]), names)
            return shapes_of(tensors_in(eval(body[-1], names)))
    except Exception:
        return None
