"""Finding, counting and binning."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite


@rewrite("torch.unique", "torch.Tensor.unique")
def unique(
    input: Any,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    result = paddle.compat.unique(
        input.flatten() if dim is None else input, sorted, return_inverse, return_counts, dim
    )
    if return_inverse and dim is None:
        return result[0], result[1].reshape(input.shape), *result[2:]
    return result


@rewrite("torch.searchsorted")
def searchsorted(sorted_sequence: Any, input: Any, *, right: bool = False) -> Any:
    """Paddle puts both infinities last, so the largest finite numbers stand in for them."""
    if input.is_floating_point():
        limit = paddle.finfo(paddle.float64).max
        sorted_sequence, input = (x.astype("float64").clip(-limit, limit) for x in (sorted_sequence, input))
    return paddle.searchsorted(sorted_sequence, input, right=right)


@rewrite("torch.bucketize")
def bucketize(input: Any, boundaries: Any, *, right: bool = False) -> Any:
    return searchsorted(boundaries, input, right=right)


@rewrite("torch.isin")
def isin(elements: Any, test_elements: Any, *, assume_unique: bool = False, invert: bool = False) -> Any:
    """Paddle's own uses `==`, which on the CPU holds for floats within 1e-8 of each other."""
    each, tests = elements.unsqueeze(-1), test_elements.flatten()
    found = ((each <= tests) & (each >= tests)).any(-1)
    return ~found if invert else found


@rewrite("torch.histc", "torch.Tensor.histc")
def histc(input: Any, bins: int = 100, min: float = 0, max: float = 0) -> Any:
    if min >= max:
        raise ValueError("this rewrite needs the range: pass min and max")
    inside = input[(input >= min) & (input <= max)]
    positions = ((inside - min) * bins / (max - min)).floor().clip(max=bins - 1)
    return positions.astype("int64").bincount(minlength=bins).astype(input.dtype)
