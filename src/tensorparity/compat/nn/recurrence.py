"""The steps of recurrent layers, and their run along a batch of sequences."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tensorparity.compat.core.framework import kernels
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.tensor import Tensor, call
from tensorparity.compat.nn.declaring import F

kernel = kernels("recurrent")
State = tuple[Tensor, ...]  # the hidden values, and an LSTM's memory


class Weights(NamedTuple):
    weight_ih: Tensor
    weight_hh: Tensor
    bias_ih: Tensor | None = None
    bias_hh: Tensor | None = None
    weight_hr: Tensor | None = None


def _split(tensor: Tensor, sizes: list[int], axis: int) -> tuple[Tensor, ...]:
    if len(sizes) == 1 or 0 in tensor._shape:
        return tensor.split(sizes, axis)
    return call(kernel.split, tensor, tuple(sizes), axis)


def _gates(tensor: Tensor, count: int) -> tuple[Tensor, ...]:
    return _split(tensor, [tensor._shape[1] // count] * count, 1)


def _tanh_step(fed: Tensor, state: State, weights: Weights) -> State:
    return ((fed + F.linear(state[0], weights.weight_hh)).tanh(),)


def _relu_step(fed: Tensor, state: State, weights: Weights) -> State:
    return ((fed + F.linear(state[0], weights.weight_hh)).relu(),)


def _lstm_step(fed: Tensor, state: State, weights: Weights) -> State:
    admit, keep, new, show = _gates(fed + F.linear(state[0], weights.weight_hh), 4)
    memory = keep.sigmoid() * state[1] + admit.sigmoid() * new.tanh()
    hidden = show.sigmoid() * memory.tanh()
    return hidden if weights.weight_hr is None else F.linear(hidden, weights.weight_hr), memory


def _gru_step(fed: Tensor, state: State, weights: Weights) -> State:
    reset, keep, new = _gates(fed, 3)
    held = _gates(F.linear(state[0], weights.weight_hh, weights.bias_hh), 3)
    new = (new + (reset + held[0]).sigmoid() * held[2]).tanh()
    return (new + (keep + held[1]).sigmoid() * (state[0] - new),)


STEPS: dict[str, Callable[[Tensor, State, Weights], State]] = {
    "RNN_TANH": _tanh_step,
    "RNN_RELU": _relu_step,
    "LSTM": _lstm_step,
    "GRU": _gru_step,
}


def projected(mode: str, input: Tensor, weights: Weights) -> Tensor:
    """All that the gates get apart from the state. A GRU's second bias is behind its reset gate."""
    bias = weights.bias_ih
    if bias is not None and mode != "GRU":
        bias = bias + weights.bias_hh
    return F.linear(input, weights.weight_ih, bias)


def unroll(
    mode: str, data: Tensor, batch_sizes: list[int], first: State, weights: Weights, backwards: bool
) -> tuple[Tensor, State]:
    """`data` has the rows of one step after another, with the longest sequences first, as when packed."""
    direction, step = -1 if backwards else 1, STEPS[mode]
    feeds = _split(projected(mode, data, weights), batch_sizes, 0)[::direction]
    count = feeds[0]._shape[0]
    state = first if count == batch_sizes[0] else tuple(part[:count] for part in first)
    outputs: list[Tensor] = []
    ended: list[State] = []
    for fed in feeds:
        before, count = count, fed._shape[0]
        if count < before:
            ended.append(tuple(part[count:] for part in state))
            state = tuple(part[:count] for part in state)
        elif count > before:
            state = tuple(torch.cat([a, b[before:count]]) for a, b in zip(state, first, strict=True))
        state = step(fed, state, weights)
        outputs.append(state[0])
    if ended:
        state = tuple(torch.cat(parts) for parts in zip(state, *ended[::-1], strict=True))
    return torch.cat(outputs[::direction]), state
