import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tensorparity.sampler import RandomIdentitySampler


def items(identities):
    return [(f"{index}.jpg", identity, index % 6) for index, identity in enumerate(identities)]


DATA = items(index % 20 for index in range(200))


@seed(0)
@settings(max_examples=200, deadline=None, database=None)
@given(st.lists(st.integers(-1, 8), min_size=1, max_size=40), st.integers(1, 6), st.integers(0, 99))
def test_an_epoch_gives_each_identity_one_run(identities, num_instances, sampler_seed):
    sampler = RandomIdentitySampler(items(identities), num_instances, sampler_seed)
    indices = list(sampler)
    assert len(indices) == len(sampler) == len(set(identities)) * num_instances
    assert {type(index) for index in indices} == {int}
    runs = [indices[start : start + num_instances] for start in range(0, len(indices), num_instances)]
    assert sorted(identities[run[0]] for run in runs) == sorted(set(identities))
    for run in runs:
        (identity,) = {identities[index] for index in run}
        assert len(set(run)) == num_instances or identities.count(identity) < num_instances


def test_orders_and_items_are_equally_likely():
    sampler = RandomIdentitySampler(items("aaabbbc"), 2, seed=0)
    orders, pairs = Counter(), Counter()
    for epoch in range(6000):
        sampler.set_epoch(epoch)
        indices = list(sampler)
        orders[tuple(index // 3 for index in indices[::2])] += 1
        pairs[tuple(index for index in indices if index < 3)] += 1
    for counts in (orders, pairs):
        assert len(counts) == 6
        assert all(abs(count - 1000) < 4 * 29 for count in counts.values())  # 29 is one standard deviation


def test_a_small_identity_is_drawn_with_replacement():
    draws = {tuple(RandomIdentitySampler(items("aa"), 3, seed=each)) for each in range(100)}
    assert len(draws) == 2**3


def test_epochs_and_seeds_differ_and_repeat():
    def order(sampler_seed, epoch):
        sampler = RandomIdentitySampler(DATA, seed=sampler_seed)
        sampler.set_epoch(epoch)
        assert list(sampler) == list(sampler) == list(pickle.loads(pickle.dumps(sampler)))
        return tuple(sampler)

    assert len({order(sampler_seed, epoch) for sampler_seed in (-1, 0, 1, 11) for epoch in (0, 1, 11)}) == 12
    assert order(3, 0) == tuple(RandomIdentitySampler(DATA, seed=np.int64(3)))


def test_without_a_seed_passes_differ_until_an_epoch_is_set():
    sampler = RandomIdentitySampler(DATA)
    first = list(sampler)
    assert first != list(sampler)
    assert first != list(RandomIdentitySampler(DATA))
    sampler.set_epoch(0)
    assert first == list(sampler) == list(sampler) == list(RandomIdentitySampler(DATA, seed=sampler.seed))


def test_identities_are_compared_by_value():
    assert len(RandomIdentitySampler(items([np.array(1), np.int32(1), 1, np.array([2])]), 1)) == 2


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ([[]], ValueError, "data_source is empty"),
        ([DATA, 0], ValueError, "num_instances must be at least 1, got 0"),
        ([DATA, 2.5], TypeError, "num_instances must be an integer"),
        ([DATA, 4, "x"], TypeError, "seed must be an integer"),
        ([iter(DATA)], TypeError, "needs a length and indexing"),
        ([[DATA[0], ("a.jpg", 1)]], ValueError, r"item 1 is not \(image, identity, camera\)"),
        ([[dict(image=0, identity=1, camera=2)]], ValueError, "item 0 is not .* it is a dict"),
        ([items([[1]])], TypeError, "not hashable"),
        ([items([np.ones(2)])], ValueError, "not a single value"),
        ([items([float("nan")])], ValueError, "is NaN"),
    ],
)
def test_bad_input_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        RandomIdentitySampler(*arguments)


def test_a_bad_epoch_is_named():
    with pytest.raises(ValueError, match="epoch cannot be negative"):
        RandomIdentitySampler(DATA).set_epoch(-1)
