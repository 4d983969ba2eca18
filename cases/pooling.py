"""Pooling."""

import itertools
import math

import numpy as np

from tensorparity import EXACT, Domain, operation, record, tensor

SINGLE = ("float32",)


def sliding(size, kernel, stride, padding, dilation, ceil_mode):
    """The positions in each window of one axis, the padding's included."""
    stride, span = stride or kernel, (kernel - 1) * dilation + 1
    count = (math.ceil if ceil_mode else math.floor)((size + 2 * padding - span) / stride) + 1
    starts = range(-padding, min(count * stride - padding, size), stride)
    return [range(start, min(start + span, size + padding), dilation) for start in starts]


def adaptive(size, count):
    return [range(i * size // count, -(-(i + 1) * size // count)) for i in range(count)]


def inside(windows, size):
    return [[position for position in window if 0 <= position < size] for window in windows]


def pooled(x, reduce, windows):
    """A maximum or a sum over a box is one along each axis in turn."""
    for axis, along in enumerate(windows, 2):
        x = np.stack([reduce(x.take(window, axis), axis) for window in inside(along, x.shape[axis])], axis)
    return x


def max_pool(x, kernel, stride=None, padding=0, dilation=1, ceil_mode=False):
    windows = [sliding(size, kernel, stride, padding, dilation, ceil_mode) for size in x.shape[2:]]
    return pooled(x, np.maximum.reduce, windows)


def max_pool_with_indices(x):
    height, width = x.shape[2:]
    corners = itertools.product(range(0, height - 1, 2), range(0, width - 1, 2))
    boxes = np.array([row * width + column + np.array([0, 1, width, width + 1]) for row, column in corners])
    best = x.reshape(*x.shape[:2], height * width)[..., boxes].argmax(-1)
    values = max_pool(x, 2)
    return values, boxes[np.arange(len(boxes)), best].reshape(values.shape)


def avg_pool(x, kernel, stride=None, padding=0, ceil_mode=False, count_include_pad=True):
    windows = [sliding(size, kernel, stride, padding, 1, ceil_mode) for size in x.shape[2:]]
    counted = windows if count_include_pad else map(inside, windows, x.shape[2:])
    return pooled(x, np.add.reduce, windows) / math.prod(np.ix_(*[list(map(len, w)) for w in counted]))


def adaptive_pool(x, reduce, size):
    counts = np.broadcast_to(size, x.ndim - 2)
    return pooled(x, reduce, list(map(adaptive, x.shape[2:], counts)))


# Sizes start at the kernel's, and are odd as often as even.
IMAGES = dict(x=tensor("b 1 h+1 w+1"), dtypes=SINGLE)
SIGNALS = dict(x=tensor("b 2 n+1"), dtypes=SINGLE)
WINDOW = dict(x=tensor("1 2 h+1 w+1"), kernel=3, stride=2, padding=1, ceil_mode=False, dtypes=SINGLE)
WINDOW_EDGES = [
    dict(ceil_mode=True),
    dict(kernel=2, ceil_mode=True),  # the last window would start in the padding
    dict(kernel=1, padding=0, ceil_mode=True),  # or past the end
]
TOO_SMALL = [dict(x=tensor("1 1 1 3"))]

operation("F.max_pool2d(x, 2)", lambda x: max_pool(x, 2), invalid=TOO_SMALL, tolerance=EXACT, **IMAGES)
operation(
    "F.max_pool2d(x, kernel, stride, padding, ceil_mode=ceil_mode)",
    lambda x, kernel, stride, padding, ceil_mode: max_pool(x, kernel, stride, padding, 1, ceil_mode),
    also=WINDOW_EDGES,
    tolerance=EXACT,
    **WINDOW,
)
operation(
    "F.max_pool2d(x, 2, stride=1, dilation=2)",
    lambda x: max_pool(x, 2, 1, 0, 2),
    x=tensor("1 1 h+2 w+2"),
    dtypes=SINGLE,
    tolerance=EXACT,
)
operation(
    "F.max_pool2d(x, 2, return_indices=True)",
    max_pool_with_indices,
    # PyTorch does not say which of several NaNs it points to.
    classes=("ordinary", "wide", "ties", "non_contiguous", "long"),
    tolerance=EXACT,
    **IMAGES,
)
operation("F.max_pool1d(x, 2)", lambda x: max_pool(x, 2), tolerance=EXACT, **SIGNALS)
operation(
    "F.max_pool1d(x, 2, 2, 1, ceil_mode=True)",
    lambda x: max_pool(x, 2, 2, 1, 1, True),
    tolerance=EXACT,
    **SIGNALS,
)

operation("F.avg_pool2d(x, 2)", lambda x: avg_pool(x, 2), invalid=TOO_SMALL, **IMAGES)
operation(
    "F.avg_pool2d(x, kernel, stride, padding, ceil_mode=ceil_mode)",
    lambda x, kernel, stride, padding, ceil_mode: avg_pool(x, kernel, stride, padding, ceil_mode),
    also=WINDOW_EDGES,
    **WINDOW,
)
operation(
    "F.avg_pool2d(x, 3, 2, 1, count_include_pad=False)",
    lambda x: avg_pool(x, 3, 2, 1, False, False),
    **IMAGES,
)
operation("F.avg_pool1d(x, 2)", lambda x: avg_pool(x, 2), **SIGNALS)
operation("F.avg_pool1d(x, 2, 2, 1, ceil_mode=True)", lambda x: avg_pool(x, 2, 2, 1, True), **SIGNALS)

ADAPTIVE = dict(size=(2, 3), also=[dict(size=1)], **IMAGES)
operation("F.adaptive_avg_pool2d(x, size)", lambda x, size: adaptive_pool(x, np.mean, size), **ADAPTIVE)
operation(
    "F.adaptive_max_pool2d(x, size)",
    lambda x, size: adaptive_pool(x, np.max, size),
    tolerance=EXACT,
    **ADAPTIVE,
)
operation("F.adaptive_avg_pool1d(x, 3)", lambda x: adaptive_pool(x, np.mean, 3), **SIGNALS)


def each_axis(rank, *options):
    return zip(*(np.broadcast_to(option, rank).tolist() for option in options), strict=True)


def boxes(x, rank, kernel, stride, padding=0, dilation=1, ceil_mode=False):
    options = each_axis(rank, kernel, stride or kernel, padding, dilation)
    return [sliding(size, *along, ceil_mode) for size, along in zip(x.shape[-rank:], options, strict=True)]


def reduced(x, reduce, windows):
    """With or without a batch axis."""
    rank = len(windows)
    result = pooled(x.reshape(1, -1, *x.shape[-rank:]), reduce, windows)
    return result.reshape(*x.shape[:-rank], *result.shape[2:])


def maxima(x, windows, return_indices):
    values, rank = reduced(x, np.maximum.reduce, windows), len(windows)
    if not return_indices:
        return values
    flat = x.reshape(*x.shape[:-rank], *[1] * rank, -1)  # no two elements are equal
    return values, (flat == values[..., None]).argmax(-1)


def max_pooled(
    x, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False, *, rank
):
    return maxima(x, boxes(x, rank, kernel_size, stride, padding, dilation, ceil_mode), return_indices)


def averaged(
    x,
    kernel_size,
    stride=None,
    padding=0,
    ceil_mode=False,
    count_include_pad=True,
    divisor_override=None,
    *,
    rank,
):
    windows = boxes(x, rank, kernel_size, stride, padding, 1, ceil_mode)
    counted = windows if count_include_pad else map(inside, windows, x.shape[-rank:])
    counts = math.prod(np.ix_(*[list(map(len, along)) for along in counted]))
    return reduced(x, np.add.reduce, windows) / (divisor_override or counts)


def power_pooled(x, norm_type, kernel_size, stride=None, ceil_mode=False, *, rank):
    mean = averaged(x**norm_type, kernel_size, stride, 0, ceil_mode, rank=rank)
    return (mean * np.prod(np.broadcast_to(kernel_size, rank))) ** (1 / norm_type)


def even_boxes(x, rank, output_size):
    counts = np.broadcast_to(np.array(output_size, object), rank)
    return [adaptive(size, count or size) for size, count in zip(x.shape[-rank:], counts, strict=True)]


def unpooled(x, indices, kernel_size, stride=None, padding=0, output_size=None, *, rank):
    options = each_axis(rank, x.shape[-rank:], kernel_size, stride or kernel_size, padding)
    sizes = output_size or [(n - 1) * step - 2 * pad + kernel for n, kernel, step, pad in options]
    flat = np.zeros((*x.shape[:-rank], math.prod(sizes[-rank:])))
    np.put_along_axis(flat, indices.reshape(*flat.shape[:-1], -1), x.reshape(*flat.shape[:-1], -1), -1)
    return flat.reshape(*x.shape[:-rank], *sizes[-rank:])


def image(batch, *domain):
    """Under 96 elements, so that all differ."""
    return lambda rank: tensor(batch + ["2 7", "2 5 7", "1 4 4 5"][rank - 1], *domain)


def uneven(*sizes):
    return lambda rank: sizes[-rank:]


RANKS = dict(ranks=(1, 2, 3), x=[image("1 "), image("")])
SLIDING = dict(kernel_size=[3, uneven(2, 3, 2)], stride=2, **RANKS)
record(
    "F.max_pool{n}d",
    max_pooled,
    forms="torch.nn.MaxPool{n}d(<kernel_size stride padding dilation return_indices ceil_mode>)(x)",
    padding=1,
    dilation=uneven(1, 1, 2),
    **SLIDING,
)
AVERAGES = dict(forms="torch.nn.AvgPool{n}d(...)(x)", padding=1, **SLIDING)
WIDE_IN_3D = dict(ranks=(3,), dtypes=("float32", "float64"))
for ranks in dict(ranks=(2,)), WIDE_IN_3D:
    record("F.avg_pool{n}d", averaged, divisor_override=5, **AVERAGES | ranks)
record(
    "F.avg_pool{n}d",
    lambda x, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True: averaged(
        x, kernel_size, stride, padding, ceil_mode, count_include_pad, rank=1
    ),
    **AVERAGES | dict(ranks=(1,)),
)
for ranks in dict(ranks=(1, 2)), WIDE_IN_3D:
    record(
        "F.lp_pool{n}d",
        power_pooled,
        forms="torch.nn.LPPool{n}d(...)(x)",
        norm_type=[2, 1.5],
        **SLIDING | ranks | dict(x=image("1 ", Domain(0.25, 4)), kernel_size=3),
    )
OUTPUTS = dict(output_size=[3, 1, lambda rank: (2, None, 4)[-rank:]], **RANKS)
record(
    "F.adaptive_avg_pool{n}d",
    lambda x, output_size, *, rank: reduced(x, np.mean, even_boxes(x, rank, output_size)),
    forms="torch.nn.AdaptiveAvgPool{n}d(...)(x)",
    **OUTPUTS,
)
record(
    "F.adaptive_max_pool{n}d",
    lambda x, output_size, return_indices=False, *, rank: maxima(
        x, even_boxes(x, rank, output_size), return_indices
    ),
    forms="torch.nn.AdaptiveMaxPool{n}d(...)(x)",
    **OUTPUTS,
)
record(
    "F.max_unpool{n}d",
    unpooled,
    forms="torch.nn.MaxUnpool{n}d(<kernel_size stride padding>)(x, indices)",
    ranks=(1, 2, 3),
    x=lambda rank: tensor("1 2" + " 2" * rank),
    indices=lambda rank: tensor(
        "1 2" + " 2" * rank, dtype="int64", then=lambda x: np.arange(x.size)[::-1].reshape(x.shape) % 3**rank
    ),
    kernel_size=3,
    stride=2,
    padding=1,
    output_size=lambda rank, stride, padding: [(stride or 3) + 4 - 2 * padding] * rank,
)
