"""Reading and writing by index."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite


def axes_taken(part: Any) -> int:
    if isinstance(part, jt.Var) and part.dtype == "bool":
        return int(part.ndim)
    return 0 if part is None or part is ... else 1


def in_range(index: Any, size: int) -> Any:
    """Checked indices that count from the start. Jittor checks none, and writes negative ones astray."""
    if index.numel() and ((index < -size) | (index >= size)).any():
        raise IndexError(f"an index is out of range for size {size}")
    return jt.ternary(index < 0, index + size, index)


def checked(input: Any, index: Any) -> tuple[Any, ...]:
    parts = [
        jt.array(p) if isinstance(p, list) else p for p in (index if isinstance(index, tuple) else [index])
    ]
    result: list[Any] = []
    sizes = list(input.shape)
    for part in parts:
        if part is ...:
            skipped = input.ndim - sum(map(axes_taken, parts))
            result, sizes = result + [slice(None)] * skipped, sizes[skipped:]
            continue
        if isinstance(part, slice) and part != slice(None):
            start, stop, step = part.indices(sizes[0])
            result.append(slice(start, stop, step) if start < stop else slice(0, 0))
        elif isinstance(part, jt.Var) and part.dtype == "bool":
            if list(part.shape) != sizes[: part.ndim]:
                raise IndexError("the mask does not match the axes that it selects from")
            result += part.where()
        else:
            result.append(in_range(part, sizes[0]) if isinstance(part, jt.Var) else part)
        sizes = sizes[axes_taken(part) :]
    return tuple(result)


@rewrite("torch.Tensor.__getitem__")
def getitem(input: Any, index: Any) -> Any:
    parts = checked(input, index)
    result, kept = input[parts], [part for part in parts if not isinstance(part, int)]
    at = [position for position, part in enumerate(kept) if isinstance(part, jt.Var)]
    if not at or at[-1] - at[0] < len(at):
        return result
    first = range(at[0], at[0] + max(kept[position].ndim for position in at))  # indices that stand apart
    return result.transpose([*first, *(axis for axis in range(result.ndim) if axis not in first)])


@rewrite("torch.Tensor.__setitem__")
def setitem(input: Any, index: Any, value: Any) -> None:
    parts = checked(input, index)
    if isinstance(value, jt.Var):
        value = value.broadcast(input[parts])  # else its gradient is not summed back to its shape
    input[parts] = value
