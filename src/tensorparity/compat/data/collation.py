"""From the items of a dataset to a batch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor


def _names(name: str) -> tuple[str, ...]:
    return tuple(f"utils.data.{place}{name}" for place in ("", "dataloader.", "_utils.collate."))


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufc"


def _like(model: Any, parts: Iterable[Any]) -> Any:
    """A container of the model's kind, where that can be built. A plain tuple becomes a list."""
    plain = dict(zip(model, parts, strict=True)) if isinstance(model, Mapping) else list(parts)
    build: Callable[..., Any] = getattr(
        type(model), "_make", list if isinstance(model, tuple) else type(model)
    )
    try:
        return build(plain)
    except TypeError:
        return plain


@export(*_names("default_convert"))
def default_convert(data: Any) -> Any:
    if _is_numeric(data):
        return torch.as_tensor(data)
    if isinstance(data, Mapping | Sequence) and not isinstance(data, str | bytes):
        return _like(data, map(default_convert, data.values() if isinstance(data, Mapping) else data))
    return data


@export(*_names("default_collate"))
def default_collate(batch: Sequence[Any]) -> Any:
    first = batch[0]
    if isinstance(first, Tensor):
        return torch.stack(list(batch))
    if _is_numeric(first):
        if len(shapes := {np.shape(item) for item in batch}) > 1:
            raise RuntimeError(f"the arrays of a batch must have one shape, not {sorted(shapes)}")
        return torch.as_tensor(np.stack(batch))
    if isinstance(first, int | float):
        return torch.tensor(list(batch), dtype=torch.float64 if isinstance(first, float) else None)
    if isinstance(first, str | bytes):
        return batch
    if isinstance(first, Mapping):
        return _like(first, (default_collate([item[key] for item in batch]) for key in first))
    if isinstance(first, Sequence):
        if any(len(item) != len(first) for item in batch):
            raise RuntimeError("the lists of a batch must be equally long")
        return _like(first, map(default_collate, zip(*batch, strict=True)))
    raise TypeError(
        f"a batch can hold tensors, arrays, numbers, dicts and lists, but no {type(first).__name__}"
    )
