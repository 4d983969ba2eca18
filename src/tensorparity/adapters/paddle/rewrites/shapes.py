"""Shapes and views."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite


def promotion_rank(dtype: Any) -> tuple[bool, bool, bool, int]:
    name = str(dtype).removeprefix("paddle.")
    return "complex" in name, "float" in name, "int" in name, int("0" + "".join(filter(str.isdigit, name)))


@rewrite("torch.cat")
def cat(tensors: Any, dim: int = 0) -> Any:
    dtype = max((part.dtype for part in tensors), key=promotion_rank)
    parts = [part for part in tensors if tuple(part.shape) != (0,)] or tensors
    return paddle.concat([part.astype(dtype) for part in parts], dim)
