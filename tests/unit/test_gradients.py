"""The reference gradient, against derivatives that are known in closed form."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from tensorparity.case.values import cast, cotangent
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
