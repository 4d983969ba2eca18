"""Reading and writing by index."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite


def has_tensor(index: Any) -> bool:
    return any(isinstance(p, (list, paddle.Tensor)) for p in (index if isinstance(index, tuple) else [index]))


@rewrite("torch.Tensor.__getitem__")
def getitem(input: Any, index: Any) -> Any:
    if not has_tensor(index):
        return input[index]
    *before, last = index if isinstance(index, tuple) else [index]
    whole_axes = all(isinstance(part, slice) and part == slice(None) for part in before)
    if whole_axes and isinstance(last, paddle.Tensor) and last.dtype != paddle.bool:
        size = input.shape[len(before)]
        if last.size and (last.min() < -size or last.max() >= size):
            raise IndexError(f"an index is out of range for size {size}")
        if before and last.shape == [0]:
            return input[(*before, slice(0))]
    return input.clone().contiguous()[index]


@rewrite("torch.Tensor.__setitem__")
def setitem(input: Any, index: Any, value: Any) -> None:
    if has_tensor(index) and not input.is_contiguous():
        copy = input.clone().contiguous()
        copy[index] = value
        index, value = ..., copy
    input[index] = value
