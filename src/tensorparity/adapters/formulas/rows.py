"""The rows that a reduction or a norm takes one value from."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.core.values import Array


def like_rows(values: Any, x: Array, dim: Any) -> Array:
    """One value for each row, shaped to broadcast against x."""
    return np.reshape(values, x.sum(dim, keepdims=True).shape)


def rows(values: Any, x: Array, api: str, dim: Any) -> Array:
    """The same for a norm, whose rows may be matrices."""
    return like_rows(values, x, (1, 2) if "matrix_norm" in api else dim)


def of_input(values: Any, x: Array, api: str, dim: Any, wrt: str | None) -> Any:
    """For each input element, the marks of the results that it enters."""
    if api != "cdist":
        return rows(values, x, api, dim)
    return values.any(-1)[..., None] if wrt == "x" else values.reshape(-1, values.shape[-1]).any(0)[:, None]


def count(x: Array, dim: Any) -> Any:
    return x.size if dim is None else np.prod(np.take(x.shape, dim))


def deviations(x: Array, dim: Any) -> Any:
    return x - x.sum(dim, keepdims=True) / np.float64(count(x, dim))


def squares(x: Array, dim: Any) -> Any:
    return (deviations(x, dim) ** 2).sum(dim, keepdims=True)


def variance(x: Array, dim: Any) -> Any:
    return squares(x, dim) / np.float64(count(x, dim) - 1)


def squared_lengths(x: Array, y: Array) -> Any:
    return (x**2).sum(-1)[..., None] + (y**2).sum(-1)


def is_softmax(got: Any, shifted: Any, axis: int | None, log: bool, cot: Any, eps: float, bound: Any) -> Any:
    """Or its gradient, over an axis that is not the reference's, whose bound so says little."""
    logs = shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))
    shares = np.exp(logs)
    errors = np.nan_to_num(shares * eps * (16 + 2 * np.abs(logs)))
    if cot is None:
        model, room = (logs, 8 * eps * (1 + np.abs(logs))) if log else (shares, errors)
    elif log:
        model = cot - shares * cot.sum(axis, keepdims=True)
        room = (errors + 8 * eps) * np.abs(cot).sum(axis, keepdims=True)
    else:
        model = shares * (cot - (cot * shares).sum(axis, keepdims=True))
        room = 4 * errors * np.abs(cot).max()
    is_near = np.isfinite(model) & (np.abs(got - model) <= np.fmax(room, bound) + np.finfo("float32").tiny)
    return is_near | (got == model.astype("float32")) | np.isnan(got) & np.isnan(model)
