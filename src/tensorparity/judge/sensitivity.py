"""|Jacobian| times |input|: how far rounding the inputs could move each result."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tensorparity.core.values import Array

Evaluate = Callable[[Sequence[Mapping[str, Any]]], list[dict[str, Array]]]

_STEP = 2.0**-30
_ONE_BY_ONE_UP_TO = 300
_GROUPS = 8
# sin(1e20) is so sensitive that any answer would pass. An elementwise result gets at most this much room.
_ELEMENTWISE_CAP = 1024


def sensitivity(
    evaluate: Evaluate,
    values: Mapping[str, Any],
    names: Sequence[str],
    results: Mapping[str, Array],
    *,
    elementwise: bool,
    costly: bool,
) -> dict[str, Array]:
    """For large or `costly` inputs, elements move in groups. That can only underestimate, so it is safe."""
    inexact = {path: result for path, result in results.items() if result.dtype.kind in "fc"}
    totals: dict[str, Array] = {path: np.zeros(result.shape) for path, result in inexact.items()}
    for name in names:
        x = values[name]
        if not x.size:
            continue
        step = np.where(np.isfinite(x), x, 0) * _STEP
        estimates = [
            _response(evaluate, values, name, list(moves), inexact)
            for moves in _moves(step, elementwise, costly)
        ]
        for path in totals:
            totals[path] = totals[path] + np.max([estimate[path] for estimate in estimates], axis=0)
    if elementwise:
        caps = {path: _ELEMENTWISE_CAP * np.maximum(np.abs(result), 1) for path, result in inexact.items()}
        return {path: np.fmin(total, caps[path]) for path, total in totals.items()}
    return totals


def _moves(step: Array, elementwise: bool, costly: bool) -> Iterator[Iterator[Array]]:
    """Each item is one way to split the input into parts that move separately."""
    index = np.arange(step.size).reshape(step.shape)
    if elementwise:
        yield iter([step])
    elif step.size <= (_GROUPS if costly else _ONE_BY_ONE_UP_TO):
        yield (step * (index == i) for i in range(step.size))
    else:
        yield iter([np.abs(step)])
        yield iter([step])
        if step.size <= 10**5:
            random = np.random.RandomState(0)
            signed, group = step * random.choice([-1, 1], step.shape), random.randint(0, _GROUPS, step.shape)
            yield (signed * (group == i) for i in range(_GROUPS))


def _response(
    evaluate: Evaluate, values: Mapping[str, Any], name: str, moves: list[Array], results: Mapping[str, Array]
) -> dict[str, Array]:
    moved = evaluate([{**values, name: values[name] + sign * move} for move in moves for sign in (1, -1)])
    response = {}
    for path, result in results.items():
        nearby = [m[path] if path in m and m[path].shape == result.shape else result for m in moved]
        change = np.abs(np.array(nearby) - result) / _STEP
        # The gentler side: across a jump, the steeper one would excuse any answer.
        slope = np.minimum(change[0::2], change[1::2])
        response[path] = np.where(np.isfinite(slope), slope, 0).sum(axis=0)
    return response
