"""Linear maps, convolutions, and the patches that they are made of."""

import numpy as np

from tensorparity import EXACT, FLOATS, operation, tensor

SINGLE = ("float32",)


def per_axis(value, rank):
    return (value,) * rank if isinstance(value, int) else value


def taps(kernel, places, stride, dilation):
    """Each position in the kernel, with the elements of the padded image that it meets."""
    steps = list(zip(places, per_axis(stride, len(kernel)), per_axis(dilation, len(kernel)), strict=True))
    for tap in np.ndindex(*kernel):
        met = [slice(k * d, k * d + (n - 1) * s + 1, s) for k, (n, s, d) in zip(tap, steps, strict=True)]
        yield (..., *tap), (..., *met)


def count_places(sizes, kernel, stride, dilation):
    places = (np.array(sizes) - (np.array(kernel) - 1) * dilation - 1) // stride + 1
    if places.min() < 1:
        raise ValueError("the kernel is larger than the image")
    return tuple(places)


def interior(sizes, before):
    return (..., *[slice(p, p + n) for n, p in zip(sizes, per_axis(before, len(sizes)), strict=True)])


def patches(x, kernel, stride=1, padding=0, dilation=1):
    """[batch, channel, *places, *kernel]"""
    total = (np.array(kernel) - 1) * dilation if padding == "same" else np.multiply(padding, 2)
    padded = np.zeros((*x.shape[:2], *(np.array(x.shape[2:]) + total)))
    padded[interior(x.shape[2:], np.broadcast_to(total // 2, len(kernel)))] = x
    places = count_places(padded.shape[2:], kernel, stride, dilation)
    result = np.empty((*x.shape[:2], *places, *kernel))
    for tap, met in taps(kernel, places, stride, dilation):
        result[tap] = padded[met]
    return result


def overlaid(pieces, sizes, stride, padding, dilation):
    """Adds [batch, channel, *places, *kernel] back into an image."""
    rank = len(sizes)
    image = np.zeros((*pieces.shape[:2], *(np.array(sizes) + np.multiply(padding, 2))))
    for tap, met in taps(pieces.shape[-rank:], pieces.shape[2:-rank], stride, dilation):
        image[met] += pieces[tap]
    return image[interior(sizes, padding)]


def with_bias(y, bias):
    return y + np.reshape(bias, (-1, *[1] * (y.ndim - 2)))


def conv(x, weight, bias=0, stride=1, padding=0, dilation=1, groups=1):
    places, kernel = "xyz"[: x.ndim - 2], "ijk"[: x.ndim - 2]
    inputs = np.split(patches(x, weight.shape[2:], stride, padding, dilation), groups, 1)
    rule = f"bc{places}{kernel},oc{kernel}->bo{places}"
    outputs = [np.einsum(rule, *pair) for pair in zip(inputs, np.split(weight, groups), strict=True)]
    return with_bias(np.concatenate(outputs, 1), bias)


def conv_transpose(x, weight, bias=0, stride=1, padding=0, output_padding=0, groups=1, dilation=1):
    places, kernel = "xyz"[: x.ndim - 2], "ijk"[: x.ndim - 2]
    pairs = zip(np.split(x, groups, 1), np.split(weight, groups), strict=True)
    pieces = [np.einsum(f"bc{places},co{kernel}->bo{places}{kernel}", *pair) for pair in pairs]
    reach = (np.array(x.shape[2:]) - 1) * stride + (np.array(weight.shape[2:]) - 1) * dilation + 1
    sizes = reach - np.multiply(padding, 2) + output_padding
    return with_bias(overlaid(np.concatenate(pieces, 1), sizes, stride, padding, dilation), bias)


def unfold(x, kernel, dilation=1, padding=0, stride=1):
    pieces = patches(x, kernel, stride, padding, dilation).transpose(0, 1, 4, 5, 2, 3)
    return pieces.reshape(len(x), np.prod(pieces.shape[1:4]), np.prod(pieces.shape[4:]))


def fold(x, size, kernel, dilation=1, padding=0, stride=1):
    places = count_places(np.add(size, 2 * padding), kernel, stride, dilation)
    pieces = x.reshape(len(x), x.shape[1] // np.prod(kernel), *kernel, *places)
    return overlaid(pieces.transpose(0, 1, 4, 5, 2, 3), size, stride, padding, dilation)


def parameter(shape):
    """PyTorch does not say whether padding meets an infinite weight, so the edge values go in the image."""
    return tensor(shape, edges=False)


operation(
    "F.linear(x, weight, bias)",
    lambda x, weight, bias: x @ weight.T + bias,
    x=tensor("b i"),
    weight=tensor("o i"),
    bias=parameter("o"),
    also=[dict(x=tensor("a 2 i"))],
    invalid=[dict(x=tensor("2 3"), weight=tensor("3 2"), bias=tensor("2"))],
    dtypes=(*FLOATS, "bfloat16"),
)
operation(
    "F.linear(x, weight)",
    lambda x, weight: x @ weight.T,
    name="F.linear-no-bias",
    x=tensor("b i"),
    weight=tensor("o i"),
    dtypes=SINGLE,
)

operation(
    "F.conv2d(x, weight)",
    lambda x, weight: conv(x, weight),
    x=tensor("b 2 3 w+1"),
    weight=parameter("3 2 2 2"),
    invalid=[dict(x=tensor("1 1 3 3")), dict(x=tensor("1 2 1 3"))],
    dtypes=("float32", "float64"),
)
operation(
    "F.conv2d(x, weight, bias, stride=stride, padding=padding, dilation=dilation, groups=groups)",
    conv,
    name="F.conv2d-options",
    x=tensor("1 2 h w+2"),
    weight=parameter("2 2 3 2"),
    bias=parameter("2"),
    stride=(2, 3),
    padding=1,
    dilation=(1, 2),
    groups=1,
    also=[
        dict(weight=parameter("4 1 3 2"), bias=parameter("4"), groups=2),
        dict(stride=1, padding="same", dilation=1),
    ],
    dtypes=SINGLE,
)
operation(
    "F.conv1d(x, weight)",
    lambda x, weight: conv(x, weight),
    x=tensor("b 2 n+2"),
    weight=parameter("3 2 3"),
    dtypes=SINGLE,
)
operation(
    "F.conv1d(x, weight, bias, stride=2, padding=2, dilation=2, groups=2)",
    lambda x, weight, bias: conv(x, weight, bias, 2, 2, 2, 2),
    name="F.conv1d-options",
    x=tensor("2 4 n"),
    weight=parameter("2 2 3"),
    bias=parameter("2"),
    dtypes=SINGLE,
)
operation(
    "F.conv3d(x, weight, bias)",
    lambda x, weight, bias: conv(x, weight, bias),
    x=tensor("1 2 2 3 w+1"),
    weight=parameter("2 2 1 2 2"),
    bias=parameter("2"),
    dtypes=SINGLE,
)

operation(
    "F.conv_transpose2d(x, weight)",
    lambda x, weight: conv_transpose(x, weight),
    x=tensor("b 2 2 w+1"),
    weight=parameter("2 3 2 2"),
    dtypes=SINGLE,
)
operation(
    "F.conv_transpose2d(x, weight, bias, stride=2, padding=1, output_padding=1, groups=groups)",
    lambda x, weight, bias, groups: conv_transpose(x, weight, bias, 2, 1, 1, groups),
    name="F.conv_transpose2d-options",
    x=tensor("1 2 2 w+1"),
    weight=parameter("2 2 3 2"),
    bias=parameter("2"),
    groups=1,
    also=[dict(bias=parameter("4"), groups=2)],
    dtypes=SINGLE,
)
operation(
    "F.conv_transpose1d(x, weight, bias, stride=2, dilation=2)",
    lambda x, weight, bias: conv_transpose(x, weight, bias, 2, dilation=2),
    x=tensor("b 2 n+1"),
    weight=parameter("2 3 2"),
    bias=parameter("3"),
    dtypes=SINGLE,
)

PATCHES = dict(x=tensor("b 2 3 4"), kernel=(2, 3), dtypes=SINGLE, tolerance=EXACT)
operation("F.unfold(x, kernel)", lambda x, kernel: unfold(x, kernel), **PATCHES)
operation(
    "F.unfold(x, kernel, dilation=1, padding=1, stride=2)",
    lambda x, kernel: unfold(x, kernel, 1, 1, 2),
    name="F.unfold-options",
    **PATCHES,
)
operation(
    "F.fold(x, size, kernel)",
    lambda x, size, kernel: fold(x, size, kernel),
    x=tensor("b 6 4"),
    size=(3, 4),
    kernel=(2, 3),
    invalid=[dict(size=(3, 3))],
    dtypes=SINGLE,
)
