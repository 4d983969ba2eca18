"""Random tensors."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite

RENAMES = {"torch.Tensor.bernoulli": jt.bernoulli}


@rewrite("torch.manual_seed")
def manual_seed(seed: int) -> None:
    jt.sync_all()  # draws are lazy, so earlier ones would otherwise use the new seed
    jt.set_seed(seed)


def draw(size: Any, dtype: Any, kind: str) -> Any:
    """jt.random, and all that is built on it, ignores the dtype."""
    dtype = getattr(dtype, "__name__", str(dtype or "float32"))
    return jt.ops.random(size, "float64" if dtype == "float64" else "float32", kind).cast(dtype).stop_grad()


@rewrite("torch.rand")
def rand(*size: Any, dtype: Any = None, requires_grad: bool = False) -> Any:
    result = draw(size if isinstance(size[0], int) else size[0], dtype, "uniform")
    return result.start_grad() if requires_grad else result


@rewrite("torch.rand_like")
def rand_like(input: Any, dtype: Any = None) -> Any:
    return draw(input.shape, dtype or input.dtype, "uniform")


@rewrite("torch.randn_like")
def randn_like(input: Any, dtype: Any = None) -> Any:
    return draw(input.shape, dtype or input.dtype, "normal")


@rewrite("torch.randperm")
def randperm(n: int, dtype: Any = None) -> Any:
    return jt.randperm(n, dtype or "int64")


@rewrite("torch.randint")
def randint(*bounds: Any, size: Any = None, dtype: Any = None) -> Any:
    *limits, size = bounds if size is None else (*bounds, size)
    low, high = [0, *limits][-2:]
    if low >= high:
        raise ValueError("the range is empty")
    steps = draw(size, "float64", "uniform") * jt.array(high - low, "float64")
    return (steps.int64() + jt.array(low, "int64")).cast(dtype or "int64")


@rewrite("torch.multinomial", "torch.Tensor.multinomial")
def multinomial(input: Any, num_samples: int, replacement: bool = False) -> Any:
    if (input < 0).any() or not input.isfinite().all() or (input.sum(-1) <= 0).any():
        raise ValueError("weights must be finite, not negative, and not all 0")
    if replacement:
        return jt.multinomial(input, num_samples, True).int64()
    if num_samples > input.shape[-1]:
        raise ValueError("more samples than weights")
    waits = -draw(input.shape, "float64", "uniform").log()  # the heaviest tends to arrive first
    return jt.topk(input.float64() / waits, num_samples)[1].int64()
