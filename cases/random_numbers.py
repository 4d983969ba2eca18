"""Random tensors, judged by their properties. Each bound is six standard errors wide."""

from functools import partial

import numpy as np

from tensorparity import operation

draws = partial(operation, dtypes=("float32",))


def is_uniform(result):
    assert result.min() >= 0, "a value is below 0"
    assert result.max() < 1, "a value is 1 or more"
    assert abs(result.mean() - 0.5) < 6 * np.sqrt(1 / 12 / result.size), "the mean is not 1/2"
    assert abs(result.var() - 1 / 12) < 6 * np.sqrt(1 / 180 / result.size), "the variance is not 1/12"


def is_standard_normal(result):
    assert abs(result.mean()) < 6 * np.sqrt(1 / result.size), "the mean is not 0"
    assert abs(result.var() - 1) < 6 * np.sqrt(2 / result.size), "the variance is not 1"
    assert abs((result**4).mean() - 3) < 6 * np.sqrt(96 / result.size), "the tails are not normal"


def follows_the_seed(results):
    first, following, repeated, other = results
    assert (first == repeated).all(), "the same seed gives other numbers"
    assert (first != following).any(), "two draws in a row are equal"
    assert (first != other).any(), "another seed gives the same numbers"


def seeded(call, name, like):
    draws(
        f"torch.manual_seed(7)\nfirst, following = {call}, {call}\n"
        f"torch.manual_seed(7)\nrepeated = {call}\n"
        f"torch.manual_seed(8)\nfirst, following, repeated, {call}",
        lambda: [like] * 4,
        api="torch.manual_seed",
        name=f"manual_seed-{name}",
        check=follows_the_seed,
    )


draws("torch.rand(200, 100)", lambda: np.zeros((200, 100)), check=is_uniform)
draws("torch.randn(200, 100)", lambda: np.zeros((200, 100)), check=is_standard_normal)
seeded("torch.rand(20)", "rand", np.zeros(20))
seeded("torch.randn(20)", "randn", np.zeros(20))
