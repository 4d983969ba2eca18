"""The reference gradient, against derivatives that are known in closed form."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

from tensorparity.core.values import cast, cotangent
from tensorparity.judge.gradients import reference_gradients

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
vectors = st.lists(st.floats(0.1, 4) | st.floats(-4, -0.1), min_size=2, max_size=5).map(np.array)


def gradient(function, x, pytorch=None, elementwise=False):
    weights, given = cotangent(x.shape, 0), {} if pytorch is None else {"x": pytorch}
    return reference_gradients(
        lambda values: function(values["x"]),
        {"x": x},
        ["x"],
        weights,
        np.ones(x.shape, bool),
        given,
        elementwise=elementwise,
    )["x"]


@given(vectors)
def test_finite_differences_give_the_gradient_of_softmax(x):
    weights, p = cotangent(x.shape, 0), softmax(x)
    found = gradient(softmax, x)
    assert found.checked.all()
    np.testing.assert_allclose(found.values, p * (weights - weights @ p), atol=1e-9)


@given(vectors)
def test_a_wrong_pytorch_gradient_is_overruled(x):
    right = cotangent(x.shape, 0) * np.exp(x)
    found = gradient(np.exp, x, pytorch=right * 1.001, elementwise=True)
    np.testing.assert_allclose(found.values, right, rtol=1e-8)


def test_stairs_finer_than_the_step_do_not_overrule_pytorch():
    found = gradient(lambda y: np.floor(1000.5 / y), np.array([0.25055283]), np.zeros(1), elementwise=True)
    assert not (found.checked & (found.values != 0)).any()


@given(st.floats(-36, -31))
def test_a_slope_lost_inside_the_reference_does_not_overrule_pytorch(tiny):
    x = np.array([-22.0, tiny])
    right = cotangent(x.shape, 0).sum() * np.exp(x) / (1 + np.exp(x).sum())
    found = gradient(lambda x: np.full(2, np.log(1 + np.exp(x).sum())), x, right)
    assert not (found.checked & (np.abs(found.values - right) > found.slack)).any()


def test_a_result_that_stands_still_overrules_a_slope_that_it_would_have_shown():
    found = gradient(lambda x: np.full(2, 1e-10), np.array([1.0, 2.0]), pytorch=np.full(2, 1e-8))
    assert found.checked.all()
    assert not found.values.any()
    assert found.slack.max() < 1e-15


def test_at_a_kink_pytorch_chooses_and_without_it_nothing_is_checked():
    x = np.array([0.0, 2.0])
    assert gradient(np.abs, x, elementwise=True).checked.tolist() == [False, True]
    chosen = cotangent(x.shape, 0) * [0.25, 1]
    found = gradient(np.abs, x, pytorch=chosen, elementwise=True)
    assert found.checked.all()
    np.testing.assert_array_equal(found.values, chosen)


@given(st.integers(2, 60), st.integers(0, 3))
def test_weights_are_uneven_never_zero_and_exact_in_every_float(size, position):
    weights = cotangent((size,), position)
    assert len(set(weights)) == size
    assert weights.all()
    for dtype in ("float16", "bfloat16"):
        np.testing.assert_array_equal(cast(weights, dtype), weights)


@given(st.floats(5e-4, 2e-3))
def test_beside_a_pole_a_wrong_pytorch_gradient_is_still_overruled(distance):
    x = np.array([1 + distance])
    right = cotangent(x.shape, 0) / np.sqrt(x * x - 1)
    found = gradient(np.arccosh, x, pytorch=right * 1.001, elementwise=True)
    np.testing.assert_allclose(found.values, right, rtol=1e-6)


def test_a_choice_outside_the_two_slopes_of_a_kink_gets_no_verdict():
    x = np.array([0.0, 2.0])
    found = gradient(np.abs, x, pytorch=cotangent(x.shape, 0) * [1.5, 1], elementwise=True)
    assert found.checked.tolist() == [False, True]


@pytest.mark.parametrize("claim", [[1.0, 1.0], [0.5, 0.5]])
def test_pytorch_alone_settles_nothing_at_a_huge_tie(claim):
    x = np.array([1e20, 1e20])
    found = gradient(
        lambda x: np.full(2, logsumexp(x)), x, pytorch=cotangent(x.shape, 0).sum() * np.array(claim)
    )
    assert not found.checked.any()


@given(st.sampled_from([1e-20, 1e-9, 1e9, 1e20, 1e37]), st.booleans())
def test_far_from_one_only_what_both_say_is_checked(size, elementwise):
    x = np.array([size, 3 * size])
    right = cotangent(x.shape, 0) / x
    assert gradient(np.log, x, right, elementwise).checked.all()
    for wrong in (right * 1.01, right * 0, right * np.nan):
        assert not gradient(np.log, x, wrong, elementwise).checked.any()


def test_an_infinite_gradient_stands_only_at_a_pole():
    x = np.array([0.0])
    infinite = cotangent(x.shape, 0) * np.inf
    assert gradient(np.sqrt, x, infinite, elementwise=True).checked.all()
    assert not gradient(np.sqrt, x, -infinite, elementwise=True).checked.any()
    assert not gradient(np.abs, x, infinite, elementwise=True).checked.any()


@pytest.mark.parametrize("elementwise", [False, True])
def test_a_mask_of_minus_1e9_hides_no_gradient(elementwise):
    x, masked = np.array([0.5, -2.0, 3.0]), np.array([False, True, False])
    right = cotangent(x.shape, 0) * ~masked
    assert gradient(lambda x: np.where(masked, -1e9, x), x, right, elementwise).checked.all()
