"""The formulas of options.toml."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup
from tensorparity.adapters.formulas.pooling import pooled_means, rank_of
from tensorparity.core.values import Array, cotangent

_STEPS = 6  # that the records of the optimizers take


def with_the_channel_counts_swapped(call: Any, like: Lookup) -> Any:
    """As one group, with the weights where Jittor applies them."""
    name = "weight" if hasattr(call, "weight") else "w"
    weight = getattr(call, name)
    read, written = weight.shape[1], len(weight) // call.groups
    dense = np.zeros((len(weight), read * call.groups, *weight.shape[2:]))
    for group, source, target in itertools.product(range(call.groups), range(read), range(written)):
        if group * read + source < len(weight) and target < read:
            dense[group * read + source, group * written + target] += weight[group * read + source, target]
    x, (height, width) = np.zeros(call.x.shape), like().shape[-2:]
    # It walks the input only as far as the result goes.
    x[..., :height, :width] = call.x[..., :height, :width]
    return like(x=x, groups=1, **{name: dense})


def as_average_pool(call: Any, api: str) -> Any:
    counts_the_image = call.ceil_mode and not (call.count_include_pad and call.padding != 0)
    return pooled_means(call, rank_of(api), call.ceil_mode, "image" if counts_the_image else "kernel")


def as_adaptive_pool(call: Any, api: str) -> Any:
    rank, x = rank_of(api), call.x
    sizes, wanted = x.shape[-rank:], np.broadcast_to(call.output_size, rank)
    counts = np.array([count or size for count, size in zip(wanted, sizes, strict=True)])
    strides = sizes // counts

    def windows(values: Array) -> Any:
        widths = (*[1] * (x.ndim - rank), *(sizes - (counts - 1) * strides))
        every = np.lib.stride_tricks.sliding_window_view(values, widths)
        taken = every[(..., *(slice(None, None, stride) for stride in strides), *[slice(None)] * x.ndim)]
        return taken.reshape(*taken.shape[: x.ndim], -1)

    if "Avg" in api:
        return windows(x).mean(-1)
    places = windows(np.broadcast_to(np.arange(np.prod(sizes)).reshape(sizes), x.shape))
    indices = np.take_along_axis(places, windows(x).argmax(-1)[..., None], -1)[..., 0]
    return (windows(x).max(-1), indices) if call.return_indices else windows(x).max(-1)


def as_unpooling(call: Any) -> Any:
    x, indices = call.x, call.indices
    for axis, width in enumerate(np.broadcast_to(call.kernel_size, x.ndim - 2), 2):
        x, indices = x.repeat(width, axis), indices.repeat(width, axis)
    return x * (indices == np.arange(x[0, 0].size).reshape(x.shape[2:]))


def as_bilinear_between_centres(call: Any) -> Any:
    x = call.x
    for axis in 2, 3:
        old, new = x.shape[axis], int(x.shape[axis] * call.scale_factor)
        places = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
        shares = np.maximum(1 - abs(places - np.arange(old)[:, None]), 0)
        x = (x.swapaxes(axis, -1) @ shares).swapaxes(axis, -1)
    return x


def as_unsigned_svd_gradient(call: Any, ref: Array) -> Any:
    u, s, vh = np.linalg.svd(call.A)
    incoming = cotangent(vh.shape, 2) * np.sign(vh)
    surplus = vh @ (incoming - incoming.T)
    return ref + u @ (s[:, None] * (surplus - surplus.T) / (s**2 - s[:, None] ** 2 + np.eye(len(s)))) @ vh


def _groups(call: Any) -> Iterator[tuple[Array, float, float]]:
    """Each weight of an optimizer's record, its rate, and the constant in its gradient."""
    groups = call.params if isinstance(call.params[0], dict) else [{"params": call.params}]
    rated = [(w, group.get("lr", call.lr)) for group in groups for w in group["params"]]
    yield from ((w, lr, pull) for (w, lr), pull in zip(rated, (-2, 2), strict=True))


def with_the_kernels_axes_rotated(call: Any, like: Lookup) -> Any:
    """The windows are (depth, height, width) and the weights (height, width, depth). Sizes of 1 broadcast."""
    name = "weight" if hasattr(call, "weight") else "w"
    weight, places = getattr(call, name), like().shape[2:]
    window, rotated = weight.shape[2:], (*weight.shape[3:], weight.shape[2])
    used = np.zeros(weight.shape)
    for tap in np.ndindex(*np.broadcast_shapes(window, rotated)):
        met, read = (tuple(i if n > 1 else 0 for i, n in zip(tap, s, strict=True)) for s in (window, rotated))
        if all(i < size for i, size in zip(read, window, strict=True)):
            used[..., *met] += weight[..., *read]
    np.broadcast_shapes(places, (*places[1:], places[0]))  # or else it raises
    return like(**{name: used})


def as_adam(call: Any, api: str, given: set[str]) -> Any:
    results, (first, second) = [], call.betas
    decay, decoupled = call.weight_decay * ("weight_decay" in given), api == "optim.AdamW"
    for w, lr, pull in _groups(call):
        mean = square = np.zeros(w.shape)
        for count in np.arange(1, _STEPS + 1) * call.passes:
            slope = (2 * w + pull) * call.passes + (0 if decoupled else decay * w)
            mean, square = first * mean + (1 - first) * slope, second * square + (1 - second) * slope**2
            seen = np.sqrt(1 - second**count)
            step = (
                mean / (1 - first**count) * seen / (np.sqrt(square) + call.eps * (seen if decoupled else 1))
            )
            w = w * (1 - lr * decay * decoupled) - lr * step
        results.append(w)
    return results


def as_sgd(call: Any, by_position: list[str]) -> Any:
    """By position, weight decay comes before dampening."""
    results, dampening, decay = [], call.dampening, call.weight_decay
    if "dampening" in by_position:
        dampening, decay = decay, dampening
    for w, lr, pull in _groups(call):
        speed = np.zeros(w.shape)
        for _ in range(_STEPS):
            slope = (2 * w + pull) * call.passes + decay * w
            speed = call.momentum * speed + (1 - dampening) * slope
            w = w - lr * (slope + call.momentum * speed if call.nesterov else speed)
        results.append(w)
    return results


def summed_as_bits(x: Array, dim: int) -> Any:
    bits = (x.astype("float32").view("uint32") >> 16).astype("uint16")
    return (bits.cumsum(dim, "uint16").astype("uint32") << 16).view("float32")
