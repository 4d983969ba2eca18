"""Activations whose float32 formula leaves the range before the result does."""

from __future__ import annotations

from typing import Any

import torch.nn.functional as F

from tensorparity import rewrite


@rewrite("torch.nn.functional.gelu")
def gelu(input: Any, approximate: str = "none") -> Any:
    return F.gelu(input.double(), approximate=approximate).to(input.dtype)


@rewrite("torch.nn.functional.hardswish")
def hardswish(input: Any, inplace: bool = False) -> Any:
    result = F.hardswish(input.double()).to(input.dtype)
    return input.copy_(result) if inplace else result
