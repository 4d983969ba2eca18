"""Pooling."""

import itertools
import math

import numpy as np

from tensorparity import EXACT, operation, tensor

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
