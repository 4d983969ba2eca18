"""Padding, resizing and sampling images."""

import numpy as np

from tensorparity import EXACT, SCALED, Domain, operation, tensor

SINGLE = ("float32",)
# PyTorch does not say whether a NaN or an infinity reaches a result in which its weight is 0.
FINITE = ("ordinary", "wide", "subnormal", "ties", "empty", "non_contiguous", "long", "invalid")
NUMPY_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def pad(x, widths, mode="constant", value=0):
    pairs = np.array([(0, 0)] * (x.ndim - len(widths) // 2) + list(np.reshape(widths, (-1, 2)))[::-1])
    fill = {"constant_values": value} if mode == "constant" else {}
    padded = np.pad(x, pairs.clip(0), NUMPY_MODES[mode], **fill)
    return padded[tuple(slice(before, -after or None) for before, after in (-pairs).clip(0))]


def cubic(distance):
    near, far = (1.25 * distance - 2.25) * distance**2 + 1, -0.75 * (distance - 1) * (distance - 2) ** 2
    return np.where(distance < 1, near, far)


def resized_axis(x, axis, count, step, mode, align_corners):
    size, places = x.shape[axis], np.arange(count)
    if mode == "nearest":
        return x.take((places * step).astype(int), axis)
    source = places * (size - 1) / max(count - 1, 1) if align_corners else (places + 0.5) * step - 0.5
    taps = np.floor(source)[:, None] + ([-1, 0, 1, 2] if mode == "bicubic" else [0, 1])
    distance = abs(taps - source[:, None])
    weights = cubic(distance) if mode == "bicubic" else 1 - distance
    near = np.moveaxis(x, axis, -1)[..., taps.astype(int).clip(0, size - 1)]
    return np.moveaxis((near * weights).sum(-1), -1, axis)


def interpolate(x, size=None, scale=None, mode="nearest", align_corners=False):
    for axis, old in enumerate(x.shape[2:], 2):
        count = size[axis - 2] if size else int(old * scale)
        x = resized_axis(x, axis, count, old / count if size else 1 / scale, mode, align_corners)
    return x


def pixel_position(coordinate, size, padding_mode, align_corners):
    low, span = (0, size - 1) if align_corners else (-0.5, size)
    share = (coordinate + 1) / 2
    if padding_mode == "reflection":
        share = 1 - abs(share % 2 - 1)
    return low + share * span if padding_mode == "zeros" else np.clip(low + share * span, 0, size - 1)


def grid_sample(x, grid, mode="bilinear", padding_mode="zeros", align_corners=False):
    weights = []
    for coordinate, size in (grid[..., 1], x.shape[2]), (grid[..., 0], x.shape[3]):
        position = pixel_position(coordinate, size, padding_mode, align_corners)
        position = np.rint(position) if mode == "nearest" else position
        weights.append(np.maximum(1 - abs(position[..., None] - np.arange(size)), 0))
    return np.einsum("bchw,bijh,bijw->bcij", x, *weights)


def corner_terms(values, wrt, incoming):
    """The slope between two pixels is their difference, which is taken after each has been weighted."""
    if wrt != "grid":
        return 0.0
    x, grid, near = values["x"], values["grid"], []
    for coordinate, size in (grid[..., 1], x.shape[2]), (grid[..., 0], x.shape[3]):
        position = pixel_position(
            coordinate, size, values.get("padding_mode", "zeros"), values.get("align_corners", False)
        )
        near.append(abs(position[..., None] - np.arange(size)) <= 1)
    corners = np.einsum("bchw,bijh,bijw,bcij->bij", abs(x), *near, abs(incoming))
    return corners[..., None] * np.array([x.shape[3], x.shape[2]]) / 2


def affine_grid(theta, size, align_corners=False):
    def centres(n):
        return (2 * np.arange(n) + 1 - n) / (max(n - 1, 1) if align_corners else n)

    points = np.stack(np.broadcast_arrays(centres(size[3]), centres(size[2])[:, None], 1), -1)
    return np.einsum("hwk,bik->bhwi", points, theta)


def pixel_shuffle(x):
    b, c, h, w = x.shape
    return x.reshape(b, c // 4, 2, 2, h, w).transpose(0, 1, 4, 2, 5, 3).reshape(b, c // 4, 2 * h, 2 * w)


def pixel_unshuffle(x):
    b, c, h, w = x.shape
    return x.reshape(b, c, h // 2, 2, w // 2, 2).transpose(0, 1, 3, 5, 2, 4).reshape(b, 4 * c, h // 2, w // 2)


operation(
    "F.pad(x, widths)",
    lambda x, widths: pad(x, widths),
    x=tensor("m n"),
    widths=(1, 2),
    also=[
        dict(widths=(0, 1, 2, 0)),
        dict(x=tensor("b 2 h w"), widths=(0, 1, 0, 1)),
        dict(x=tensor("m n+1"), widths=(-1, 2)),
    ],
    invalid=[dict(widths=(1, 1, 1, 1, 1, 1))],
    dtypes=("float32", "float16", "int64", "bool"),
    tolerance=EXACT,
)
operation(
    "F.pad(x, (0, 1), value=-100)",
    lambda x: pad(x, (0, 1), value=-100),
    x=tensor("m n"),
    dtypes=("float32", "int64"),
    tolerance=EXACT,
)
operation(
    "F.pad(x, widths, mode=mode)",
    lambda x, widths, mode: pad(x, widths, mode),
    x=tensor("b 2 3 4"),
    widths=(1, 3, 2, 0),
    mode="reflect",
    also=[dict(mode="replicate"), dict(mode="circular"), dict(x=tensor("2 4"), widths=(2, 1))],
    invalid=[dict(widths=(4, 0, 0, 0))],
    dtypes=SINGLE,
    tolerance=EXACT,
)

# These sizes and factors make every position a binary fraction, so that no weight is rounded.
IMAGES = dict(x=tensor("b 1 h+1 w+1"), dtypes=SINGLE)
operation("F.interpolate(x, scale_factor=2)", lambda x: interpolate(x, scale=2), tolerance=EXACT, **IMAGES)
operation(
    "F.interpolate(x, size=size, mode=mode)",
    lambda x, size, mode: interpolate(x, size, mode=mode),
    size=(4, 2),
    mode="bilinear",
    also=[
        dict(mode="nearest"),
        dict(mode="bicubic"),
        dict(size=(1, 1)),
        dict(x=tensor("b 2 n+1"), size=(4,), mode="linear"),
    ],
    classes=FINITE,
    **IMAGES,
)
operation(
    "F.interpolate(x, size=(5, 3), mode='bilinear', align_corners=True)",
    lambda x: interpolate(x, (5, 3), None, "bilinear", True),
    classes=FINITE,
    **IMAGES,
)
operation(
    "F.interpolate(x, scale_factor=1.6, mode='bilinear')",
    lambda x: interpolate(x, None, 1.6, "bilinear"),
    classes=FINITE,
    **IMAGES,
)

# In sixteenths, so that points fall on pixels, midway between them, and outside the image.
POINTS = tensor("b 2 n+1 2", Domain(-1.5, 1.5), then=lambda grid: np.round(grid * 16) / 16)
SAMPLED = dict(
    x=tensor("b 1 3 5"), grid=POINTS, gradient=SCALED.with_terms(corner_terms), dtypes=SINGLE, classes=FINITE
)
operation("F.grid_sample(x, grid)", lambda x, grid: grid_sample(x, grid), **SAMPLED)
operation(
    "F.grid_sample(x, grid, mode=mode, padding_mode=padding_mode, align_corners=align_corners)",
    grid_sample,
    name="F.grid_sample-options",
    mode="bilinear",
    padding_mode="border",
    align_corners=True,
    also=[dict(padding_mode="reflection", align_corners=False), dict(mode="nearest", padding_mode="zeros")],
    **SAMPLED,
)
AFFINE = dict(theta=tensor("2 2 3"), size=[2, 1, 2, 4], also=[dict(size=[2, 1, 1, 2])], dtypes=SINGLE)
operation("F.affine_grid(theta, size)", lambda theta, size: affine_grid(theta, size), **AFFINE)

SHUFFLED = dict(dtypes=SINGLE, tolerance=EXACT, invalid=[dict(x=tensor("1 3 3 3"))])
operation("F.pixel_shuffle(x, 2)", pixel_shuffle, x=tensor("b 8 2 w+1"), **SHUFFLED)
operation("F.pixel_unshuffle(x, 2)", pixel_unshuffle, x=tensor("b 2 4 2*w+2"), **SHUFFLED)
