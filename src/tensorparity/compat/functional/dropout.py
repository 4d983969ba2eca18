"""Dropout and its kin."""

from __future__ import annotations

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast, update
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.functional.arguments import require_floating

_SELU_FLOOR = -1.7580993408473766  # what alpha dropout writes in place of 0


def _drop(
    input: Tensor, shape: Shape, p: float, training: bool, inplace: bool, alpha: bool = False
) -> Tensor:
    """`shape` has an element for each draw."""
    if not 0 <= p <= 1:
        raise ValueError(f"the dropout probability must lie between 0 and 1, not {p}")
    if not training or p == 0 or 0 in input._shape:
        return input
    require_floating("dropout", input)
    if p == 1:
        output = input * 0
    else:
        kept = cast(torch.rand(shape, dtype=dtypes.float32) >= p, input._dtype)
        if alpha:  # keeps the mean at 0 and the variance at 1
            scale = ((1 - p) * (1 + p * _SELU_FLOOR**2)) ** -0.5
            output = input * (kept * scale) + (1 - p - kept) * (_SELU_FLOOR * scale)
        else:
            output = input * (kept * (1 / (1 - p)))
    return update(input, output) if inplace else output


def _channels(input: Tensor, leading: int = 2) -> Shape:
    if len(input._shape) < leading:
        raise RuntimeError(f"dropping channels needs {leading} dimensions or more, not {len(input._shape)}")
    return input._shape[:leading] + (1,) * (len(input._shape) - leading)


@api("nn.functional.dropout")
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    return _drop(input, input._shape, p, training, inplace)


@api("nn.functional.dropout1d")
def dropout1d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    if len(input._shape) not in (2, 3):
        raise RuntimeError(f"dropout1d needs 2 or 3 dimensions, not {len(input._shape)}")
    return _drop(input, _channels(input, len(input._shape) - 1), p, training, inplace)


@api("nn.functional.dropout2d")
def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    return _drop(input, _channels(input), p, training, inplace)


@api("nn.functional.dropout3d")
def dropout3d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    return _drop(input, _channels(input, 2 if len(input._shape) == 5 else 1), p, training, inplace)


@api("nn.functional.alpha_dropout")
def alpha_dropout(input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False) -> Tensor:
    return _drop(input, input._shape, p, training, inplace, alpha=True)


@api("nn.functional.feature_alpha_dropout")
def feature_alpha_dropout(
    input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False
) -> Tensor:
    return _drop(input, _channels(input) if training and p else (), p, training, inplace, alpha=True)
