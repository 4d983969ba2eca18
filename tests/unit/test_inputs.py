"""The inputs that a case gets: which classes, how repeatable, and how they shrink."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import settings as run_settings

from tensorparity.case import strategies
from tensorparity.case.edges import listed_samples
from tensorparity.case.model import INPUT_CLASSES, Sample
from tensorparity.case.strategies import PROFILES, drawn_samples
from tensorparity.core.values import Tensor
from tensorparity.judge.shrinking import shrink
from tensorparity.suite.parallelism import workers_within


def draws(case, profile, seed):
    strategies._draw.cache_clear()
    samples = drawn_samples(case, "float32", PROFILES[profile], seed)
    return [sample.tensors["x"].array.tobytes() for sample in samples]


def test_an_elementwise_operation_and_a_reduction_meet_every_input_class(catalogue):
    cases = [catalogue.cases[name] for name in ("add", "sum")]
    met = {s.input_class for case in cases for dtype in case.dtypes for s in listed_samples(case, dtype)}
    assert met == set(INPUT_CLASSES)


def test_draws_repeat_with_their_seed_and_change_with_it(catalogue):
    case = catalogue.cases["exp"]
    assert draws(case, "gate", 0) == draws(case, "gate", 0)
    assert draws(case, "deep", 1) == draws(case, "deep", 1) != draws(case, "deep", 2)


def test_drawn_tensors_hold_distinct_values_of_a_useful_size(catalogue):
    for sample in drawn_samples(catalogue.cases["sum"], "float32", PROFILES["full"], 0):
        values = sample.tensors["x"].array.ravel()
        assert len(set(values)) == values.size
        assert ((np.abs(values) >= 0.01) & (np.abs(values) <= 100)).all()


def test_shrinking_finds_the_one_element_that_matters(catalogue):
    def shows(sample):
        return bool((sample.tensors["x"].array > 5).any())

    x = Tensor(np.float32([0.3, -2.7, 7.25, 1.1, 0.9]), "float32")
    smallest = shrink(catalogue.cases["exp"], Sample("ordinary", {"x": x}), shows)
    assert smallest.tensors["x"].array.tolist() == [7]


@settings(max_examples=10)
@given(st.integers(1, 7))
def test_shards_hold_every_item_once(catalogue, count):
    shards = [run_settings("--shard", f"{i}/{count}").items(catalogue) for i in range(1, count + 1)]
    ids = sorted((case.id, dtype) for shard in shards for case, dtype in shard)
    assert ids == sorted((case.id, dtype) for case, dtype in run_settings().items(catalogue))


@given(st.integers(1, 128), st.integers(0, 10**6), st.integers(0, 80_000))
def test_automatic_workers_fit_the_cores_and_the_card(cores, host_mb, card_mb):
    targets = run_settings("--targets", "torch-cuda,paddle-cuda").targets
    count = workers_within(targets, cores, host_mb, {"cuda:0": card_mb})
    assert 1 <= count <= cores
    assert count == 1 or count * len(targets) * 2000 <= card_mb
    assert workers_within(targets, cores, host_mb, {}) == 1


@pytest.mark.parametrize("name", ["add", "sum", "F.layer_norm"])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_only_listed_edges_reach_the_ends_of_the_range(catalogue, name, seed):
    def is_moderate(sample):
        sizes = np.abs(np.concatenate([tensor.array.ravel() for tensor in sample.tensors.values()]))
        return ((sizes == 0) | ~np.isfinite(sizes) | ((sizes > 1e-4) & (sizes < 1e5))).all()

    case = catalogue.cases[name]
    assert all(map(is_moderate, drawn_samples(case, "float32", PROFILES["deep"], seed)))
    far = {sample.input_class for sample in listed_samples(case, "float32") if not is_moderate(sample)}
    assert far == {"extreme", "subnormal"}
