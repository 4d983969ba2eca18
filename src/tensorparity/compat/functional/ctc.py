"""Connectionist temporal classification."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.operands import cast, from_array
from tensorparity.compat.core.registry import api
from tensorparity.compat.core.tensor import Tensor, constant
from tensorparity.compat.functional.arguments import require_floating, require_indices
from tensorparity.compat.functional.reduction import reduced

_NEVER = -1e30  # the logarithm of 0, but with a gradient that is not NaN


def _lengths(name: str, lengths: Any, batch: int, most: float) -> Any:
    """On the host, as in PyTorch: they decide the number of steps."""
    values = np.array(lengths.tolist() if isinstance(lengths, Tensor) else lengths).reshape(-1)
    if values.dtype.kind not in "iu" or len(values) != batch or values.min() < 0 or values.max() > most:
        raise RuntimeError(f"{name} must be {batch} integers from 0 to {most}, not {values.tolist()}")
    return values.astype("int64")


def _states(targets: Tensor, lengths: Any, blank: int, classes: int) -> Any:
    """[sample, state]: the labels, with a blank before, between and after them."""
    is_padded = len(targets._shape) == 2
    if not is_padded and targets._shape != (lengths.sum(),):
        raise RuntimeError(f"the target lengths add up to {lengths.sum()}, not to {targets.numel()}")
    starts = np.arange(len(lengths)) * targets._shape[1] if is_padded else lengths.cumsum() - lengths
    states = np.arange(2 * lengths.max() + 1)
    is_label = (states % 2 == 1) & (states // 2 < lengths[:, None])
    places = np.where(is_label, starts[:, None] + states // 2, targets.numel())
    listed = torch.nn.functional.pad(cast(targets, dtypes.int64).flatten(), (0, 1), value=blank)
    labels = listed[from_array(places, dtypes.int64)]
    require_indices("a label or the blank", labels, classes)
    return labels


def _log_sum(*terms: Any) -> Any:
    peak = constant(terms[0])
    for term in terms[1:]:
        peak = torch.maximum(peak, constant(term))
    first, *others = ((term - peak).exp() for term in terms)
    return sum(others, first).log() + peak


def _log_likelihoods(log_probs: Any, labels: Any, steps: Any, lengths: Any, is_running: Any) -> Any:
    pad, (batch, count) = torch.nn.functional.pad, labels._shape
    emitted = log_probs.gather(2, labels.expand(len(log_probs), batch, count)).clamp_min(_NEVER)
    may_not_skip = labels == pad(labels, (2, 0))[:, :count]  # a blank, or a label that repeats
    reached: Any = from_array(np.tile([0] + [_NEVER] * (count - 1), (batch, 1)), log_probs._dtype)
    for now, running in list(zip(emitted.unbind(), is_running.unbind(), strict=True))[: steps.max()]:
        earlier = pad(reached, (2, 0), value=_NEVER)
        ways = reached, earlier[:, 1:-1], earlier[:, :-2].masked_fill(may_not_skip, _NEVER)
        reached = torch.where(running, (_log_sum(*ways) + now).clamp_min(_NEVER), reached)
    ends = from_array(2 * lengths[:, None] + np.arange(2), dtypes.int64)
    return _log_sum(*pad(reached, (1, 0), value=_NEVER).gather(1, ends).unbind(1))


@api("nn.functional.ctc_loss")
def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Any,
    target_lengths: Any,
    blank: int = 0,
    reduction: str = "mean",
    zero_infinity: bool = False,
) -> Tensor:
    require_floating("ctc_loss", log_probs)
    if len(log_probs._shape) not in (2, 3) or 0 in log_probs._shape or len(targets._shape) not in (1, 2):
        shapes = f"{list(log_probs._shape)} and {list(targets._shape)}"
        raise RuntimeError(f"ctc_loss needs [time, sample, class] and 1 or 2 axes of targets, not {shapes}")
    x = log_probs.unsqueeze(1) if len(log_probs._shape) == 2 else log_probs
    time, batch, classes = x._shape
    steps = _lengths("input_lengths", input_lengths, batch, time)
    lengths = _lengths("target_lengths", target_lengths, batch, targets._shape[-1])
    is_running = from_array((np.arange(time)[:, None] < steps)[..., None], dtypes.bool_)
    losses = -_log_likelihoods(x, _states(targets, lengths, blank, classes), steps, lengths, is_running)
    is_impossible = losses > -_NEVER / 2
    if x.requires_grad:  # PyTorch adds the probabilities to the gradient, which a log_softmax takes out again
        mass = x.masked_fill(~is_running, -math.inf).exp().sum((0, 2))
        losses = losses + (mass - constant(mass))
    if zero_infinity:
        losses = losses.masked_fill(is_impossible, 0)
    else:
        losses = losses * torch.ones_like(losses).masked_fill(is_impossible, math.inf)
    if reduction == "mean":
        losses = losses / from_array(lengths.clip(1), x._dtype)
    return reduced(losses if x is log_probs else losses.squeeze(0), reduction)
