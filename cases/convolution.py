"""Linear maps, convolutions, and the patches that they are made of."""

import numpy as np

from tensorparity import EXACT, FLOATS, operation, record, tensor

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


def axes(*sizes):
    return " ".join(str(size) for size in sizes if size)


def uneven(*sizes):
    """A value for each axis, and none the same as the next."""
    return lambda rank: sizes[-rank:]


def images(batch):
    return lambda rank: tensor(axes(batch, 2, *(3, 4, 5)[-rank:]))


def batched(function, x, rank, *arguments):
    return function(x, *arguments) if x.ndim == rank + 2 else function(x[None], *arguments)[0]


def convolved(x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1):
    bias, padding = 0 if bias is None else bias, 0 if padding == "valid" else padding
    return batched(conv, x, weight.ndim - 2, weight, bias, stride, padding, dilation, groups)


def transposed(x, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1):
    rest = 0 if bias is None else bias, stride, padding, output_padding, groups, dilation
    return batched(conv_transpose, x, weight.ndim - 2, weight, *rest)


def conv_layer(
    x,
    w,
    b,
    in_channels,
    out_channels,
    kernel_size,
    stride=1,
    padding=0,
    dilation=1,
    groups=1,
    bias=True,
    padding_mode="zeros",
):
    if padding_mode != "zeros":
        rank = w.ndim - 2
        total = (
            (np.array(kernel_size) - 1) * dilation if padding == "same" else np.multiply(padding, [2] * rank)
        )
        widths = [(0, 0)] * (x.ndim - rank) + [(n // 2, n - n // 2) for n in total]
        x, padding = (
            np.pad(x, widths, dict(replicate="edge", circular="wrap").get(padding_mode, padding_mode)),
            0,
        )
    return convolved(x, w, b, stride, padding, dilation, groups)


def transposed_layer(
    x,
    w,
    b,
    in_channels,
    out_channels,
    kernel_size,
    stride=1,
    padding=0,
    output_padding=0,
    groups=1,
    bias=True,
    dilation=1,
):
    return transposed(x, w, b, stride, padding, output_padding, groups, dilation)


def holding(layer, weight, bias):
    """Plain tensors take the parameters' places, so that their gradients are checked like any input's."""
    del layer.weight
    layer.weight = weight
    if bias is not None:
        del layer.bias
        layer.bias = bias
    return layer


def filters(rank, groups):
    return tensor(axes(4, 2 // groups, *KERNEL[-rank:]))


def transposed_filters(rank, groups):
    return tensor(axes(2, 4 // groups, *KERNEL[-rank:]))


KERNEL = (1, 2, 3)
WINDOWS = dict(ranks=(1, 2, 3), x=[images(2), images(0)], stride=uneven(2, 1, 2), dilation=2, groups=2)
FORWARD = WINDOWS | dict(
    padding=[uneven(1, 2, 1), "same"], refuses=lambda padding, stride: padding == "same" and stride != 1
)
BACKWARD = WINDOWS | dict(
    padding=uneven(0, 2, 1),
    output_padding=uneven(1, 0, 1),
    refuses=lambda output_padding, stride, dilation: output_padding != 0 and stride == dilation == 1,
)
LAYER = dict(
    b=lambda bias: tensor("4") if bias else None,
    in_channels=2,
    out_channels=4,
    kernel_size=uneven(*KERNEL),
    views=False,
)
record("F.conv{n}d", convolved, weight=filters, bias=tensor("4"), **FORWARD)
record("F.conv_transpose{n}d", transposed, weight=transposed_filters, bias=tensor("4"), **BACKWARD)
record(
    "holding(torch.nn.Conv{n}d(...), w, b)(x)",
    conv_layer,
    w=filters,
    padding_mode=["reflect", "replicate", "circular"],
    **FORWARD,
    **LAYER,
)
record(
    "holding(torch.nn.ConvTranspose{n}d(...), w, b)(x)",
    transposed_layer,
    w=transposed_filters,
    **BACKWARD,
    **LAYER,
)

ROWS = dict(x=[tensor("2 3"), tensor("3"), tensor("2 2 3")])
record(
    "F.linear",
    lambda x, weight, bias=None: x @ weight.T + (0 if bias is None else bias),
    weight=[tensor("4 3"), tensor("3 3")],
    bias=lambda weight: tensor(weight.axes[0]),
    **ROWS,
)
record(
    "holding(torch.nn.Linear(...), w, b)(x)",
    lambda x, w, b, in_features, out_features, bias=True: x @ w.T + (b if bias else 0),
    w=tensor("3 3"),
    b=lambda bias: tensor("3") if bias else None,
    in_features=3,
    out_features=3,
    **ROWS,
)


def bilinear(input1, input2, weight, bias=None):
    return np.einsum("...i,oij,...j->...o", input1, weight, input2) + (0 if bias is None else bias)


TWO_INPUTS = dict(input1=tensor("2 3"), input2=tensor("2 2"))
record("F.bilinear", bilinear, weight=tensor("4 3 2"), bias=tensor("4"), **TWO_INPUTS)
record(
    "holding(torch.nn.Bilinear(...), w, b)(input1, input2)",
    lambda input1, input2, w, b, in1_features, in2_features, out_features, bias=True: bilinear(
        input1, input2, w, b
    ),
    w=tensor("4 3 2"),
    b=LAYER["b"],
    in1_features=3,
    in2_features=2,
    out_features=4,
    **TWO_INPUTS,
)

SLIDING = dict(kernel_size=(2, 3), dilation=(2, 1), padding=1, stride=(1, 2))
record(
    "F.unfold",
    lambda x, kernel_size, dilation=1, padding=0, stride=1: batched(
        unfold, x, 2, per_axis(kernel_size, 2), dilation, padding, stride
    ),
    forms="torch.nn.Unfold(...)(x)",
    x=[tensor("2 2 4 5"), tensor("2 4 5")],
    **SLIDING,
)
record(
    "F.fold",
    lambda x, output_size, kernel_size, dilation=1, padding=0, stride=1: fold(
        x, output_size, kernel_size, dilation, padding, stride
    ),
    forms="torch.nn.Fold(...)(x)",
    x=lambda dilation, padding, stride: tensor(
        axes(2, 6, np.prod(count_places(np.add((4, 5), 2 * padding), (2, 3), stride, dilation)))
    ),
    output_size=(4, 5),
    **SLIDING,
)
