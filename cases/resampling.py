"""Padding, resizing and sampling images."""

import numpy as np

from tensorparity import EXACT, FLOATS, FLOORED, SCALED, Domain, operation, record, tensor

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


def pixel_distances(x, grid, padding_mode, align_corners, rounded=False):
    """For each axis of the image, from every point of the grid to every pixel."""
    for coordinate, size in zip(np.moveaxis(grid, -1, 0)[::-1], x.shape[2:], strict=True):
        points = coordinate.reshape(len(x), np.prod(grid.shape[1:-1]))
        position = pixel_position(points, size, padding_mode, align_corners)
        yield abs((np.rint(position) if rounded else position)[..., None] - np.arange(size))


def weighted_pixels(x, grid, weights):
    axes = "dhw"[-len(weights) :]
    rule = f"bc{axes},{','.join('bp' + axis for axis in axes)}->bcp"
    return np.einsum(rule, x, *weights).reshape(*x.shape[:2], *grid.shape[1:-1])


def grid_sample(x, grid, mode="bilinear", padding_mode="zeros", align_corners=None):
    distances = pixel_distances(x, grid, padding_mode, align_corners, rounded=mode == "nearest")
    return weighted_pixels(x, grid, [np.maximum(1 - distance, 0) for distance in distances])


def corner_terms(values, wrt, incoming):
    """The slope between two pixels is their difference, which is taken after each has been weighted."""
    if wrt != "grid":
        return 0.0
    x, grid = values["x"], values["grid"]
    distances = pixel_distances(x, grid, values.get("padding_mode", "zeros"), values.get("align_corners"))
    corners = weighted_pixels(abs(x), grid, [distance <= 1 for distance in distances])
    return (corners * abs(incoming)).sum(1)[..., None] * np.array(x.shape[:1:-1]) / 2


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


def padded(x, widths, mode="constant", value=None):
    """A negative width crops first, unless the padding is a reflection or a copy of the edge."""
    if mode == "circular":
        x, widths = pad(x, np.minimum(widths, 0)), np.maximum(widths, 0)
    return pad(x, widths, mode, value or 0)


def picture(batch):
    return lambda rank: tensor(batch + " ".join("2" + "345"[-rank:]))


def sides(*widths):
    return lambda rank: widths[: 2 * rank]


UNEVEN, CROPPING = sides(1, 2, 0, 1, 2, 1), sides(-1, 1, -2, 1, 0, 1)
for rank in 1, 2, 3:
    record(
        "F.pad",
        lambda x, pad, mode="constant", value=None: padded(x, pad, mode, value),
        ranks=(rank,),
        label="calls" if rank == 2 else f"{rank}d",
        x=[picture("1 "), picture("")],
        pad=[UNEVEN, CROPPING],
        mode=["reflect", "replicate", "circular"],
        value=1.5,
        refuses=lambda mode, value: value and mode != "constant",
        dtypes=(*FLOATS, "bfloat16") if rank == 2 else SINGLE,
        tolerance=EXACT,
    )
record(
    "torch.constant_pad_nd",
    lambda x, pad, value=0: padded(x, pad, value=value),
    x=tensor("3 4"),
    pad=[(1, 2), (-1, 1, 0, 2)],
    value=1.5,
    tolerance=EXACT,
)


def padding_layers(name, reference, **values):
    padding = [UNEVEN, 1, CROPPING]
    record(
        f"torch.nn.{name}Pad{{n}}d(...)(x)",
        reference,
        ranks=(1, 2, 3),
        x=[picture("1 "), picture("")],
        padding=padding,
        tolerance=EXACT,
        views=False,
        **values,
    )


def padding_in(mode):
    return lambda x, padding, *, rank: padded(x, np.broadcast_to(padding, 2 * rank), mode)


for name, mode in dict(
    Zero="constant", Reflection="reflect", Replication="replicate", Circular="circular"
).items():
    padding_layers(name, padding_in(mode))
padding_layers(
    "Constant",
    lambda x, padding, value, *, rank: padded(x, np.broadcast_to(padding, 2 * rank), value=value),
    value=1.5,
)


def filtered_axis(x, axis, count, step, mode):
    """With antialiasing: the filter widens by the step, and its weights inside the image sum to 1."""
    distance = abs(np.arange(x.shape[axis]) + 0.5 - (np.arange(count)[:, None] + 0.5) * step) / max(step, 1)
    near, far = (1.5 * distance - 2.5) * distance**2 + 1, -0.5 * (distance - 1) * (distance - 2) ** 2
    weights = (
        np.maximum(1 - distance, 0)
        if mode == "bilinear"
        else np.select([distance < 1, distance < 2], [near, far])
    )
    return np.moveaxis(np.tensordot(weights / weights.sum(1, keepdims=True), x, (1, axis)), 0, axis)


def resized(
    x,
    size=None,
    scale_factor=None,
    mode="nearest",
    align_corners=None,
    recompute_scale_factor=None,
    antialias=False,
):
    wanted = np.broadcast_to(size or scale_factor, x.ndim - 2)
    for axis, (old, asked) in enumerate(zip(x.shape[2:], wanted, strict=True), 2):
        count = int(asked if size else old * asked)
        step = old / count if size or recompute_scale_factor else 1 / asked
        if mode == "area":
            boxes = [range(i * old // count, -(-(i + 1) * old // count)) for i in range(count)]
            x = np.stack([x.take(box, axis).mean(axis) for box in boxes], axis)
        elif mode == "nearest-exact":
            x = x.take(((np.arange(count) + 0.5) * step).astype(int).clip(0, old - 1), axis)
        elif antialias:
            x = filtered_axis(x, axis, count, step, mode)
        else:
            x = resized_axis(x, axis, count, step, mode, align_corners)
    return x


def is_no_resizing(mode, align_corners, antialias):
    smooth = mode not in ("nearest", "nearest-exact", "area")
    return (align_corners is not None and not smooth) or (
        antialias and (align_corners or mode not in ("bilinear", "bicubic"))
    )


def position_terms(values, wrt, incoming):
    """A pixel's position is rounded as a number up to the image's size, and its weights inherit that."""
    return max(values["x"].shape[2:]) * abs(incoming if wrt else values["x"]).max()


POSITIONS = SCALED.with_terms(position_terms)
LINEAR = ["linear", "bilinear", "trilinear"]
for rank in 1, 2, 3:
    RESIZING = dict(
        ranks=(rank,),
        x=picture("1 "),
        mode=[LINEAR[rank - 1], *["bicubic"] * (rank == 2), "nearest-exact", "area"],
        align_corners=True,
        refuses=is_no_resizing,
        tolerance=POSITIONS,
        forms="torch.nn.Upsample(<size scale_factor mode align_corners recompute_scale_factor>)(x)",
        dtypes=(*FLOATS, "bfloat16") if rank == 2 else SINGLE,
        views=rank == 2,
    )
    record(
        "F.interpolate",
        resized,
        label="calls" if rank == 2 else f"{rank}d",
        size=[(2, 7, 3)[-rank:], 8],
        always="size",
        **RESIZING,
    )
    record(
        "F.interpolate",
        resized,
        label=f"{rank}d-factor",
        scale_factor=[2, (0.75, 2.2, 1.0)[-rank:] if rank > 1 else 1.7],
        recompute_scale_factor=True,
        always="scale_factor",
        **RESIZING | dict(dtypes=SINGLE, views=False),
    )
FACTORS = dict(
    tolerance=POSITIONS,
    x=tensor("1 2 3 4"),
    size=[(5, 7), None],
    scale_factor=2,
    always="size",
    refuses=lambda size, scale_factor: bool(size) == bool(scale_factor),
)
record(
    "F.upsample_nearest",
    lambda x, size=None, scale_factor=None: resized(x, size, scale_factor),
    forms="torch.nn.UpsamplingNearest2d(...)(x)",
    **FACTORS,
)
record(
    "F.upsample_bilinear",
    lambda x, size=None, scale_factor=None: resized(x, size, scale_factor, "bilinear", True),
    forms="torch.nn.UpsamplingBilinear2d(...)(x)",
    **FACTORS,
)
BY_FACTOR = dict(label="factor", x=FACTORS["x"], scale_factor=[2, 1.5], tolerance=POSITIONS, dtypes=SINGLE)
record(
    "torch.nn.UpsamplingNearest2d(...)(x)",
    lambda x, *, scale_factor: resized(x, None, scale_factor),
    **BY_FACTOR,
)
record(
    "torch.nn.UpsamplingBilinear2d(...)(x)",
    lambda x, *, scale_factor: resized(x, None, scale_factor, "bilinear", True),
    **BY_FACTOR,
)
record(
    "F.upsample",
    lambda x, size=None, scale_factor=None, mode="nearest", align_corners=None: resized(
        x, size, scale_factor, mode, align_corners
    ),
    mode="bilinear",
    align_corners=True,
    **FACTORS
    | dict(
        refuses=lambda size, scale_factor, mode, align_corners: (
            bool(size) == bool(scale_factor) or (align_corners and mode == "nearest")
        )
    ),
)


def grid_of(theta, size, align_corners=None):
    centres = [(2 * np.arange(n) + 1 - n) / (n - 1 if align_corners else n) for n in size[2:]]
    points = np.meshgrid(*centres, indexing="ij")[::-1]
    return np.einsum("...k,bik->b...i", np.stack([*points, np.ones(size[2:])], -1), theta)


for rank in 2, 3:
    GRIDS = dict(
        ranks=(rank,), label="calls" if rank == 2 else "3d", align_corners=[True, False], tolerance=FLOORED
    )
    GRIDS |= dict(dtypes=SINGLE) if rank == 3 else {}
    points = tensor("1 2 3 2" if rank == 2 else "1 1 2 3 3", Domain(-1.5, 1.5))
    record(
        "F.grid_sample",
        grid_sample,
        x=picture("1 "),
        grid=points,
        mode="nearest",
        padding_mode=["border", "reflection"],
        gradient=FLOORED.with_terms(corner_terms),
        **GRIDS,
    )
    record(
        "F.affine_grid",
        grid_of,
        theta=tensor(f"2 {rank} {rank + 1}"),
        size=[[2, 1, *(2, 3, 4)[-rank:]]],
        **GRIDS,
    )


def shuffled(x, upscale_factor):
    *batch, c, h, w = x.shape
    pieces = x.reshape(-1, c // upscale_factor**2, upscale_factor, upscale_factor, h, w)
    return pieces.transpose(0, 1, 4, 2, 5, 3).reshape(*batch, -1, h * upscale_factor, w * upscale_factor)


def unshuffled(x, downscale_factor):
    *batch, c, h, w = x.shape
    h, w = h // downscale_factor, w // downscale_factor
    pieces = x.reshape(-1, c, h, downscale_factor, w, downscale_factor)
    return pieces.transpose(0, 1, 3, 5, 2, 4).reshape(*batch, -1, h, w)


MOVES = dict(x=[tensor("1 8 2 4"), tensor("8 2 4")], tolerance=EXACT)
record("F.pixel_shuffle", shuffled, forms="torch.nn.PixelShuffle(...)(x)", upscale_factor=2, **MOVES)
record("F.pixel_unshuffle", unshuffled, forms="torch.nn.PixelUnshuffle(...)(x)", downscale_factor=2, **MOVES)
record(
    "F.channel_shuffle",
    lambda x, groups: x.reshape(len(x), groups, -1, *x.shape[2:]).swapaxes(1, 2).reshape(x.shape),
    forms="torch.nn.ChannelShuffle(...)(x)",
    x=[tensor("1 6 2 2"), tensor("2 6 2")],
    groups=[2, 3],
    tolerance=EXACT,
)
