"""Seldom used functions that are a line or two of others."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import api, attribute, export
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.core.views import contiguous_strides


@api("range")
def inclusive_range(start: float, end: float, step: float = 1, **options: Any) -> Tensor:
    count = math.floor((end - start) / step) + 1
    return torch.arange(float(start), start + (count - 0.5) * step, step, **options)


@api("combinations")
def combinations(input: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    choose = itertools.combinations_with_replacement if with_replacement else itertools.combinations
    return input[torch.tensor(list(choose(range(len(input)), r)), dtype=torch.int64).reshape(-1, r)]


@export("unravel_index")
def unravel_index(indices: Tensor, shape: Any) -> tuple[Tensor, ...]:
    sizes = (shape,) if isinstance(shape, int) else tuple(shape)
    return tuple(
        indices // stride % size for stride, size in zip(contiguous_strides(sizes), sizes, strict=True)
    )


@attribute("mH", "H")
@api("adjoint", method=True, aliases=True)
def adjoint(input: Tensor) -> Tensor:
    return input.mT.conj()


@export("Tensor.apply_")
def apply_(self: Tensor, callable: Callable[[Any], Any]) -> Tensor:
    values = list(map(callable, self.flatten().tolist()))
    return self.copy_(torch.tensor(values, dtype=self._dtype).reshape(self._shape))


@export("typename")
def typename(obj: Any, /) -> str:
    if isinstance(obj, Tensor):
        return obj.type()
    named = obj if hasattr(obj, "__qualname__") else type(obj)
    return f"{named.__module__}.{named.__qualname__}".removeprefix("builtins.")


@export("_utils._flatten_dense_tensors")
def flatten_dense_tensors(tensors: Sequence[Tensor]) -> Tensor:
    flat = [tensor.contiguous().view(-1) for tensor in tensors]
    return flat[0] if len(flat) == 1 else torch.cat(flat)


@export("_utils._unflatten_dense_tensors")
def unflatten_dense_tensors(flat: Tensor, tensors: Sequence[Tensor]) -> tuple[Tensor, ...]:
    parts = flat.split([tensor.numel() for tensor in tensors])
    return tuple(part.view_as(tensor) for part, tensor in zip(parts, tensors, strict=True))


def _define_copy(name: str) -> None:
    def copy(input: Tensor, *args: Any, **kwargs: Any) -> Any:
        found = getattr(input, name)(*args, **kwargs)
        return found.clone() if isinstance(found, Tensor) else tuple(part.clone() for part in found)

    export(f"{name}_copy")(copy)


_VIEWS = "as_strided diagonal expand permute select split split_with_sizes squeeze t transpose unbind"
for _name in (*_VIEWS.split(), "unfold", "unsqueeze", "view"):
    _define_copy(_name)


@api("linalg.diagonal", aliases=True)
def diagonal(A: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    return A.diagonal(offset, dim1, dim2)


@api("vander")
def vander(x: Tensor, N: int | None = None, increasing: bool = False) -> Tensor:
    count = x._shape[-1] if N is None else N
    factors = torch.stack([torch.ones_like(x), *[x] * (count - 1)], -1)[..., :count]
    return factors.cumprod(-1) if increasing else factors.cumprod(-1).flip(-1)


@api("linalg.vander")
def increasing_vander(x: Tensor, *, N: int | None = None) -> Tensor:
    return vander(x, N, increasing=True)


@api("linalg.tensorinv", out=True)
def tensorinv(A: Tensor, ind: int = 2) -> Tensor:
    before, after = A._shape[:ind], A._shape[ind:]
    return torch.linalg.inv(A.reshape(math.prod(before), math.prod(after))).reshape(after + before)


@api("nonzero_static", method=True, out=True)
def nonzero_static(input: Tensor, *, size: int, fill_value: int = -1) -> Tensor:
    found = input.nonzero()[:size]
    return torch.cat([found, found.new_full((size - len(found), len(input._shape)), fill_value)])
