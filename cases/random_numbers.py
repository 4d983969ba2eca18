"""Random tensors, judged by their properties. Each bound is six standard errors wide."""

from functools import partial

import numpy as np

from tensorparity import constant, operation, tensor

draws = partial(operation, dtypes=("float32",))
ORDINARY = dict(classes=("ordinary",))


def is_uniform(result):
    assert result.min() >= 0, "a value is below 0"
    assert result.max() <= 1, "a value is above 1"
    assert abs(result.mean() - 0.5) < 6 * np.sqrt(1 / 12 / result.size), "the mean is not 1/2"
    assert abs(result.var() - 1 / 12) < 6 * np.sqrt(1 / 180 / result.size), "the variance is not 1/12"


def is_uniform_below_1(result):
    is_uniform(result)
    assert result.max() < 1, "a value is 1"


def is_standard_normal(result):
    assert abs(result.mean()) < 6 * np.sqrt(1 / result.size), "the mean is not 0"
    assert abs(result.var() - 1) < 6 * np.sqrt(2 / result.size), "the variance is not 1"
    assert abs((result**4).mean() - 3) < 6 * np.sqrt(96 / result.size), "the tails are not normal"


def has_frequencies(draws, weights):
    expected = np.divide(weights, np.sum(weights))
    assert np.isin(draws, np.flatnonzero(expected)).all(), "a value that has no chance is drawn"
    observed = np.bincount(draws.ravel().astype(int), minlength=len(expected)) / draws.size
    bound = 6 * np.sqrt(expected * (1 - expected) / draws.size)
    assert (np.abs(observed - expected) <= bound).all(), "the frequencies do not follow the weights"


def is_uniform_from_2_to_5(result):
    is_uniform((result - 2) / 3)


def is_normal_around_3(result):
    is_standard_normal((result - 3) / 0.5)


def is_shuffled(result):
    assert (np.sort(result) == np.arange(result.size)).all(), "it is not a permutation"
    for other in (np.arange(result.size), np.roll(result, 1)) if result.size > 100 else ():
        assert abs(np.corrcoef(result, other)[0, 1]) < 6 / np.sqrt(result.size), "the order is not random"


def covers_the_range(result, low, high):
    assert ((low <= result) & (result < high)).all(), "a value is out of range"
    has_frequencies((result - low) * 4 // (high - low), np.ones(4))
    has_frequencies(result % 4, np.ones(4))


def is_below_8(result):
    covers_the_range(result, 0, 8)


def follows_each_row(result, weights):
    for draws, row in zip(np.atleast_2d(result), np.atleast_2d(weights), strict=True):
        has_frequencies(draws, row)


def draws_in_turn(result, weights):
    """All rows have the same weights. The second draw is from what the first has left."""
    assert (result[:, 0] != result[:, 1]).all(), "a row draws one value twice"
    chance = weights[0] / weights[0].sum()
    pairs = np.outer(chance / (1 - chance), chance) * (1 - np.eye(len(chance)))
    has_frequencies(result[:, 0] * len(chance) + result[:, 1], pairs.ravel())


def follows_each_chance(result, chances):
    for draws, chance in zip(result.T, chances[0], strict=True):
        has_frequencies(draws, [1 - chance, chance])


def follows_the_seed(results):
    first, following, repeated, other = results
    assert (first == repeated).all(), "the same seed gives other numbers"
    assert (first != following).any(), "two draws in a row are equal"
    assert (first != other).any(), "another seed gives the same numbers"


def seeded(call, name, like, **inputs):
    draws(
        f"torch.manual_seed(7)\nfirst, following = {call}, {call}\n"
        f"torch.manual_seed(7)\nrepeated = {call}\n"
        f"torch.manual_seed(8)\nfirst, following, repeated, {call}",
        lambda: [like] * 4,
        api="torch.manual_seed",
        name=f"manual_seed-{name}",
        check=follows_the_seed,
        **inputs,
    )


draws("torch.rand(200, 100)", lambda: np.zeros((200, 100)), check=is_uniform_below_1)
draws("torch.randn(200, 100)", lambda: np.zeros((200, 100)), check=is_standard_normal)
draws(
    "torch.rand(200, 100, dtype=torch.float64)",
    lambda: np.zeros((200, 100)),
    dtype="float64",
    check=is_uniform_below_1,
)
draws(
    "torch.normal(3.0, 0.5, size=(200, 100))",
    lambda: np.zeros((200, 100)),
    check=is_normal_around_3,
    lives="cpu",  # the default device does not reach it
)
draws(
    "torch.normal(mean, 0.5)",
    np.zeros_like,
    mean=tensor("100 50", then=lambda x: x * 0 + 3),
    check=is_normal_around_3,
    **ORDINARY,
)

like = partial(draws, x=tensor("100 50"), dtypes=("float32", "float64"), **ORDINARY)
like("torch.rand_like(x)", np.zeros_like, check=is_uniform_below_1)
like("torch.randn_like(x)", np.zeros_like, check=is_standard_normal)
fills = partial(like, writes=True, dtypes=("float32",))
fills("x.uniform_()", np.zeros_like, check=is_uniform)
fills(
    "x.uniform_(2, 5); x",
    np.zeros_like,
    api="torch.Tensor.uniform_",
    name="Tensor.uniform_-range",
    check=is_uniform_from_2_to_5,
)
fills("x.normal_()", np.zeros_like, check=is_standard_normal)
fills(
    "x.normal_(mean=3, std=0.5); x",
    np.zeros_like,
    api="torch.Tensor.normal_",
    name="Tensor.normal_-mean-std",
    check=is_normal_around_3,
)

draws(
    "torch.randperm(n)",
    np.arange,
    n=5000,
    also=[dict(n=1), dict(n=0)],
    invalid=[dict(n=-1)],
    check=is_shuffled,
)
draws("torch.randint(8, (200, 100))", lambda: np.zeros((200, 100), int), check=is_below_8)
RANGES = dict(
    low=-3, high=5, also=[dict(low=0, high=2**30), dict(low=0, high=2**40)], invalid=[dict(high=-3)]
)
draws(
    "torch.randint(low, high, (20000,))",
    lambda: np.zeros(20000, int),
    **RANGES,
    name="randint-range",
    check=covers_the_range,
)
draws("torch.randint(0, 8, size=(20000,))", lambda: np.zeros(20000, int), check=is_below_8)

samples = partial(draws, classes=("ordinary", "invalid"))
samples(
    "torch.multinomial(weights, 20000, replacement=True)",
    lambda weights: np.zeros((*weights.shape[:-1], 20000), int),
    weights=constant([[5, 0, 1, 2], [0, 0.1, 0.1, 0.8]]),
    also=[dict(weights=constant([1, 3]))],
    invalid=[dict(weights=constant(row)) for row in ([0, 0], [2, -1], [1, np.nan])],
    check=follows_each_row,
    method=True,
)
samples(
    "torch.multinomial(weights, 2)",
    lambda weights: np.zeros((len(weights), 2), int),
    weights=constant([[5, 0, 1, 2]] * 2000),
    also=[dict(weights=constant([[5e-4, 0, 1e-4, 2e-4]] * 2000))],  # weights need not add up to 1
    invalid=[dict(weights=constant([[1]]))],
    check=draws_in_turn,
    method=True,
)
CHANCES = constant([[0, 0.2, 0.9, 1]] * 2000)
samples("torch.bernoulli(chances)", np.zeros_like, chances=CHANCES, check=follows_each_chance, method=True)

seeded("torch.randperm(20)", "randperm", np.zeros(20, int))
seeded("torch.randint(0, 100, (20,))", "randint", np.zeros(20, int))
for replacement, name in ((True, "multinomial-replacement"), (False, "multinomial")):
    seeded(
        f"torch.multinomial(weights, 20, {replacement})",
        name,
        np.zeros(20, int),
        weights=constant([1] * 40),
        **ORDINARY,
    )
seeded("torch.rand(20)", "rand", np.zeros(20))
seeded("torch.randn(20)", "randn", np.zeros(20))
