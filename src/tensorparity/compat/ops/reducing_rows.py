"""Values that are reduced into the places of a vector, where several may meet."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.operands import cast, filled
from tensorparity.compat.core.tensor import Tensor, base, call, constant
from tensorparity.compat.ops.creation import counting
from tensorparity.compat.ops.picking import kernel, taken, true_places, with_rows


def _at(vector: Tensor, places: Tensor) -> Tensor:
    return taken(vector, 0, 1, places)


def _put(vector: Tensor, places: Tensor, values: Any, add: bool = False) -> Tensor:
    values = values if isinstance(values, Tensor) else filled(places._shape, values, vector._dtype)
    return with_rows(vector, 0, 1, places, values, add)


def reduced_into(vector: Tensor, places: Tensor, values: Tensor, how: str, include_self: bool) -> Tensor:
    if how not in ("sum", "prod", "mean", "amax", "amin"):
        raise RuntimeError(f"reduce must be sum, prod, mean, amax or amin, not {how!r}")
    if 0 in places._shape:
        return _put(vector, places, values)
    if how in ("amax", "amin"):
        return _extremes(vector, places, values, how == "amax", include_self)
    start = vector if include_self else _put(vector, places, int(how == "prod"))
    if how == "prod":
        return _products(start, places, values)
    total = _put(start, places, values, add=True)
    if how == "sum":
        return total
    counts = _put(filled(vector._shape, int(include_self), dtypes.int64), places, 1, add=True).clamp(min=1)
    return cast(total / counts if total._dtype.kind >= dtypes.FLOATING else total // counts, total._dtype)


def _products(vector: Tensor, places: Tensor, values: Tensor) -> Tensor:
    """One value for each place at a time, so that zeros get their right derivatives."""
    waiting = counting(places._shape[0])
    while waiting._shape[0]:
        targets = _at(places, waiting)
        is_next = _at(_put(filled(vector._shape, 0, dtypes.int64), targets, waiting), targets) == waiting
        chosen, waiting = _at(waiting, true_places(is_next)), _at(waiting, true_places(~is_next))
        targets = _at(places, chosen)
        vector = _put(vector, targets, _at(vector, targets) * _at(values, chosen))
    return vector


def _extremes(vector: Tensor, places: Tensor, values: Tensor, largest: bool, include_self: bool) -> Tensor:
    old, new = constant(vector), constant(values)
    start = old if include_self else _put(old, places, new)
    result: Tensor = call(kernel.extremes, start, places, new, largest)
    if not vector._dtype.is_floating_point:
        return result
    result = result.masked_fill(_put(start.isnan(), places, new.isnan(), add=True), float("nan"))
    if not base.is_recording() or not (vector.requires_grad or values.requires_grad):
        return result
    # Ties share the gradient. PyTorch counts the old value among them even if it is not included.
    old_wins, new_wins = cast(old == result, old._dtype), cast(new == _at(result, places), old._dtype)
    winners = _put(old_wins, places, new_wins, add=True)
    kept = vector * (old_wins / winners)
    shares = _put(
        kept if include_self else _put(kept, places, 0),
        places,
        values * (new_wins / _at(winners, places)),
        add=True,
    )
    tracked: Tensor = call(_with_gradient_of, shares, result)
    return tracked


def _with_gradient_of(carrier: Any, value: Any) -> Any:
    return base.custom([carrier], [value], lambda gradients: gradients)[0]
