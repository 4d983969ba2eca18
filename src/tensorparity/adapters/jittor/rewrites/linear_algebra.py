"""Products of vectors and matrices."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite


@rewrite("torch.matmul", "torch.Tensor.matmul", "torch.Tensor.__matmul__")
def matmul(input: Any, other: Any) -> Any:
    """Jittor checks the sizes of matrices only, and folds a batch wrongly around a vector or no elements."""
    left = input.unsqueeze(0) if input.ndim == 1 else input
    right = other.unsqueeze(1) if other.ndim == 1 else other
    if right.ndim == 2 and not left.numel():
        right = right.unsqueeze(0) if left.ndim > 2 else right
    product = jt.matmul(left, right).cast(input.dtype)
    *batch, rows, columns = product.shape
    return product.reshape(batch + [rows] * (input.ndim > 1) + [columns] * (other.ndim > 1) or [1])
