"""torch.nn.init, and the weights that layers start with."""

import math
from functools import partial

import numpy as np

from tensorparity import EXACT, operation, scenario, tensor

fills = partial(
    operation,
    dtypes=("float32",),
    classes=("ordinary", "non_contiguous"),
    tolerance=EXACT,
    gradient=False,
    writes=True,
)
MATRIX = tensor("m n")

for call, reference in (
    ("constant_(x, 2.5)", lambda x: np.full(x.shape, 2.5)),
    ("zeros_(x)", np.zeros_like),
    ("ones_(x)", np.ones_like),
    ("eye_(x)", lambda x: np.eye(*x.shape)),
):
    fills(f"torch.nn.init.{call}; x", reference, api=f"torch.nn.init.{call.partition('(')[0]}", x=MATRIX)

fills(
    "torch.nn.init.constant_(x[:, 0], 9.0); x",
    lambda x: np.where(np.arange(x.shape[1]) == 0, 9.0, x),
    api="torch.nn.init.constant_",
    name="nn.init.constant_-slice",
    aspect="aliasing",
    x=MATRIX,
)
fills(
    "torch.nn.init.constant_(x, val=2.5) is x",
    lambda: True,
    api="torch.nn.init.constant_",
    name="nn.init.constant_-returns",
    x=MATRIX,
)
FILLING = ("zeros_", "ones_", "eye_", "uniform_", "normal_", "trunc_normal_", "orthogonal_")
for name in (*FILLING, "xavier_uniform_", "xavier_normal_", "kaiming_uniform_", "kaiming_normal_"):
    fills(
        f"torch.nn.init.{name}(x) is x",
        lambda: True,
        api=f"torch.nn.init.{name}",
        name=f"nn.init.{name}-returns",
        x=tensor("2 3"),
    )


def gain_of(nonlinearity, slope):
    return {"tanh": 5 / 3, "relu": 2**0.5, "leaky_relu": (2 / (1 + slope**2)) ** 0.5, "selu": 0.75}.get(
        nonlinearity, 1.0
    )


operation(
    "float(torch.nn.init.calculate_gain(nonlinearity))",
    lambda nonlinearity: gain_of(nonlinearity, 0.01),
    api="torch.nn.init.calculate_gain",
    dtypes=("float32",),
    nonlinearity="relu",
    also=[dict(nonlinearity=name) for name in ("tanh", "leaky_relu", "selu", "sigmoid", "conv2d")],
)


def assert_follows(sample, cdf, mean, std, what="its"):
    """Each bound is one that a right sample passes in all but one run in a billion."""
    sample = np.sort(sample.ravel())
    ratio, noise = sample.std() / std, 1 / math.sqrt(sample.size)
    assert abs(ratio - 1) < 5 * noise, f"{what} spread is {ratio:.1f} times the right one"
    assert abs(sample.mean() - mean) < 7 * noise * std, f"{what} mean is {sample.mean():.2f}"
    points = mean + std * np.linspace(-3, 3, 25)
    gap = np.abs(np.searchsorted(sample, points) / sample.size - [cdf(point) for point in points]).max()
    assert gap < 3.5 * noise, f"{what} distribution has another shape"


def assert_uniform(sample, low, high, what="its"):
    width = high - low
    assert_follows(sample, lambda v: np.clip((v - low) / width, 0, 1), low + width / 2, width / 12**0.5, what)
    assert np.abs(sample - low - width / 2).max() <= width * 0.500001, f"{what} values leave the range"


def normal_cdf(z):
    return (1 + math.erf(z / 2**0.5)) / 2


def assert_normal(sample, mean, std):
    assert_follows(sample, lambda v: normal_cdf((v - mean) / std), mean, std)


def is_uniform(result, options):
    assert_uniform(result, options.get("a", 0), options.get("b", 1))


def is_normal(result, options):
    assert_normal(result, options.get("mean", 0), options.get("std", 1))


def is_truncated_normal(result, options):
    mean, std, low, high = ({"mean": 0, "std": 1, "a": -2, "b": 2} | options).values()
    assert low <= result.min() <= result.max() <= high, "its values leave the range"
    points = np.linspace(max(low, mean - 8 * std), min(high, mean + 8 * std), 2001)
    shares = np.array([normal_cdf((point - mean) / std) for point in points])
    shares = (shares - shares[0]) / (shares[-1] - shares[0])
    quantiles = np.interp((np.arange(10**5) + 0.5) / 10**5, shares, points)
    assert_follows(result, lambda v: np.interp(v, points, shares), quantiles.mean(), quantiles.std())


def fans(shape):
    return {"fan_in": math.prod(shape[1:]), "fan_out": shape[0] * math.prod(shape[2:])}


def xavier_std(shape, options):
    return options.get("gain", 1) * math.sqrt(2 / sum(fans(shape).values()))


def kaiming_std(shape, options):
    gain = gain_of(options.get("nonlinearity", "leaky_relu"), options.get("a", 0))
    return gain / math.sqrt(fans(shape)[options.get("mode", "fan_in")])


def is_xavier_uniform(result, options):
    bound = 3**0.5 * xavier_std(result.shape, options)
    assert_uniform(result, -bound, bound)


def is_xavier_normal(result, options):
    assert_normal(result, 0, xavier_std(result.shape, options))


def is_kaiming_uniform(result, options):
    bound = 3**0.5 * kaiming_std(result.shape, options)
    assert_uniform(result, -bound, bound)


def is_kaiming_normal(result, options):
    assert_normal(result, 0, kaiming_std(result.shape, options))


def is_orthogonal(result, options):
    rows = result.reshape(len(result), -1) / options.get("gain", 1)
    rows = rows if len(rows) <= rows.shape[1] else rows.T
    assert np.allclose(rows @ rows.T, np.eye(len(rows)), atol=1e-5), "its rows are not orthonormal"
    assert np.all(np.count_nonzero(rows, 1) > 1), "its rows are not random"


LINEAR, CONV = (128, 512), (128, 32, 4, 4)


def draws(name, check, *also, shape=LINEAR):
    operation(
        f"weight = torch.zeros(shape); torch.nn.init.{name}(weight, **options); weight",
        lambda shape: np.zeros(shape),
        api=f"torch.nn.init.{name}",
        dtypes=("float32",),
        check=check,
        shape=shape,
        options={},
        also=also,
    )


KAIMING = (
    dict(options=dict(a=5**0.5)),
    dict(options=dict(mode="fan_out", nonlinearity="tanh")),
    dict(shape=CONV),
    dict(shape=CONV, options=dict(mode="fan_out", nonlinearity="relu")),
)
draws("uniform_", is_uniform, dict(options=dict(a=-0.5, b=2.0)))
draws("normal_", is_normal, dict(options=dict(mean=1.0, std=0.02)))
draws(
    "trunc_normal_",
    is_truncated_normal,
    dict(options=dict(std=0.02)),
    dict(options=dict(mean=1.0, std=0.5, a=0.5, b=3.0)),
)
draws("xavier_uniform_", is_xavier_uniform, dict(shape=CONV, options=dict(gain=2.5)))
draws("xavier_normal_", is_xavier_normal, dict(shape=CONV, options=dict(gain=2.5)))
draws("kaiming_uniform_", is_kaiming_uniform, *KAIMING)
draws("kaiming_normal_", is_kaiming_normal, *KAIMING)
draws(
    "orthogonal_",
    is_orthogonal,
    dict(shape=(8, 3), options=dict(gain=2.5)),
    dict(shape=(4, 2, 3)),
    shape=(3, 8),
)


def starts_within_the_fan_in(result):
    weight, bias = result
    bound = fans(weight.shape)["fan_in"] ** -0.5
    assert_uniform(weight, -bound, bound, "the weight's")
    assert_uniform(bias, -bound, bound, "the bias's")


def starts(layer, check, **shapes):
    """A new `layer` has parameters of these `shapes`, whose values pass `check`."""
    api = f"nn.{layer.partition('(')[0]}"
    operation(
        f"layer = torch.nn.{layer}; [{', '.join(f'layer.{name}' for name in shapes)}]",
        lambda: [np.zeros(shape) for shape in shapes.values()],
        api=f"torch.{api}",
        name=f"{api}-initial",
        dtypes=("float32",),
        check=check,
    )


def is_standard_normal(result):
    assert_normal(result, 0, 1)


def starts_within_the_hidden_size(result):
    for parameter in result:
        assert_uniform(parameter, -1 / 8, 1 / 8)


def starts_as_attention_does(result):
    weight, *biases = result
    is_xavier_uniform(weight, {})
    assert not np.concatenate(biases).any(), "a bias is not zero"


def starts_as_the_identity(result):
    assert np.all(result[0] == 1), "the weight is not one"
    assert not result[1].any(), "the bias is not zero"


starts("Linear(512, 128)", starts_within_the_fan_in, weight=LINEAR, bias=128)
starts("Conv1d(128, 128, 4)", starts_within_the_fan_in, weight=(128, 128, 4), bias=128)
starts("Conv2d(32, 128, 4)", starts_within_the_fan_in, weight=CONV, bias=128)
starts("ConvTranspose2d(32, 128, 4)", starts_within_the_fan_in, weight=(32, 128, 4, 4), bias=128)
starts("Embedding(128, 512)", is_standard_normal, weight=LINEAR)
starts("LSTM(16, 64)", starts_within_the_hidden_size, weight_ih_l0=(256, 16), bias_hh_l0=256)
starts("GRU(16, 64)", starts_within_the_hidden_size, weight_ih_l0=(192, 16), bias_hh_l0=192)
starts(
    "MultiheadAttention(64, 2)",
    starts_as_attention_does,
    in_proj_weight=(192, 64),
    in_proj_bias=192,
    **{"out_proj.bias": 64},
)
starts("BatchNorm2d(3)", starts_as_the_identity, weight=3, bias=3)
starts("LayerNorm(3)", starts_as_the_identity, weight=3, bias=3)


@scenario("torch.nn.init.constant_", lambda x: (x * 0 + 2.5, True), x=MATRIX, tolerance=EXACT)
def an_initialised_parameter_stays_trainable(torch, x):
    parameter = torch.nn.Parameter(x)
    torch.nn.init.constant_(parameter, 2.5)
    return parameter, parameter.requires_grad
