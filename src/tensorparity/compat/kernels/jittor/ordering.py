"""Sorting and searching. `runs` have three axes, and lie along the middle one. NaN is the largest."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor.loops import loop

# Integers that are ordered as the floats are, with one key for all NaNs and one for both zeros.
_FLOAT_KEY = """
    auto bits = bits_of(x0[at]);
    const long long most = sizeof(bits) == 4 ? 0x7fffffffLL : 0x7fffffffffffffffLL;
    long long key = is_nan(x0[at]) ? most : bits < 0 ? -(bits & most) : bits;
"""


def order(runs: Any, descending: bool) -> Any:
    """Jittor's sort is not stable and must not see NaN, so it gets each element's key, then its position."""
    if runs.dtype in ("float64", "int64"):  # too wide to share a key with a position
        runs = _ranks(_keys(runs, "key"))
    positioned = _keys(runs, "(key ^ flip) * 0x100000000LL + j / inner", -descending)
    return jt.argsort(positioned, 1)[0].int64().stop_grad()


def _keys(runs: Any, result: str, flip: int = 0) -> Any:
    key = _FLOAT_KEY if runs.dtype.is_float() else "long long key = x0[at];"
    body = f"long long at = (long long)i * columns + j; {key} y[at] = {result};"
    over = ("in0_shape0", "in0_shape1 * in0_shape2")
    return loop(body, over, [runs], runs.shape, "int64", inner="in0_shape2", flip=str(flip))


def _ranks(keys: Any) -> Any:
    outer, length, inner = keys.shape
    rows = (keys if inner == 1 else keys.transpose(0, 2, 1)).reshape([-1, length])
    ranks = search(jt.argsort(rows, 1)[1], rows, False).int32()
    return (
        ranks.reshape(keys.shape) if inner == 1 else ranks.reshape([outer, inner, length]).transpose(0, 2, 1)
    )


def top(runs: Any, count: int, largest: bool) -> Any:
    return order(runs, largest).reindex([runs.shape[0], count, runs.shape[2]], ["i0", "i1", "i2"])


def search(edges: Any, values: Any, right: bool) -> Any:
    """Row by row."""
    body = f"""
        auto value = x1[(long long)i * columns + j];
        long long low = is_nan(value) ? length : 0, high = length;
        while (low < high) {{
            auto middle = (low + high) / 2;
            auto edge = x0[i * length + middle];
            if (is_nan(edge) || edge {"<=" if right else "<"} value) low = middle + 1; else high = middle;
        }}
        y[(long long)i * columns + j] = low;
    """
    return loop(
        body, ("in1_shape0", "in1_shape1"), [edges, values], values.shape, "int64", length="in0_shape1"
    )


def nonzero(mask: Any) -> Any:
    places = jt.where(mask, dtype="int64")
    if not places[0].shape[0]:
        return jt.zeros([0, mask.ndim], "int64")
    columns = [along.reshape([-1, 1]) for along in places]
    return jt.concat(columns, 1) if len(columns) > 1 else columns[0]
