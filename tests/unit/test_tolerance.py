"""Rounding passes, and anything larger does not."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorparity import EXACT, FLOATS, ROUNDED, SCALED
from tensorparity.core.values import cast, limits
from tensorparity.judge.sensitivity import sensitivity
from tensorparity.judge.tolerance import error_bound, outside

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
dtypes = st.sampled_from([*FLOATS, "bfloat16"])
moderate = st.floats(0.01, 100) | st.floats(-100, -0.01)


def is_wrong(got, expected, tolerance, dtype, room=0.0):
    expected = np.array([expected], float)
    bound = error_bound(tolerance, dtype, np.abs(expected) + room)
    return bool(outside(cast([got], dtype), expected, bound, dtype)[0])


def room_of(function, x, elementwise=False):
    def evaluate(batch):
        return [{"": np.asarray(function(values["x"]))} for values in batch]

    (results,) = evaluate([{"x": x}])
    return sensitivity(evaluate, {"x": x}, ["x"], results, elementwise=elementwise, costly=False)[""]


@given(st.floats(), dtypes)
def test_the_correctly_rounded_value_always_passes(value, dtype):
    assert not is_wrong(value, value, EXACT, dtype)


@given(moderate, dtypes)
def test_four_units_of_rounding_fail_a_rounded_operation(value, dtype):
    assert is_wrong(value * (1 + 4 * limits(dtype).eps), value, ROUNDED, dtype)


@given(moderate, dtypes, st.sampled_from([np.nan, np.inf, -np.inf]))
def test_no_bound_lets_a_number_stand_for_a_non_finite_one(value, dtype, special):
    assert is_wrong(special, value, SCALED, dtype, room=1e300)
    assert is_wrong(value, special, SCALED, dtype, room=1e300)


@given(st.integers(2**53, 2**63 - 2))
def test_large_integers_are_compared_exactly(value):
    assert outside(np.array([value + 1]), np.array([value]), np.zeros(()), "int64").all()


@given(st.lists(moderate, min_size=2, max_size=20))
def test_the_room_of_a_sum_is_the_sum_of_magnitudes(values):
    x = np.array(values)
    assert room_of(np.sum, x) == pytest.approx(np.abs(x).sum(), rel=1e-4)


@given(st.lists(moderate, min_size=2, max_size=20), st.randoms())
def test_a_float32_sum_passes_in_any_order(values, random):
    x = cast(values, "float32")
    order = random.sample(range(len(x)), len(x))
    exact = x.astype(float)
    assert not is_wrong(np.cumsum(x[order])[-1], exact.sum(), SCALED, "float32", room_of(np.sum, exact))


def test_a_jump_earns_no_room():
    assert room_of(np.floor, np.array([3.0]), elementwise=True) == 0


def test_an_ill_conditioned_element_still_has_a_bound():
    room = room_of(np.sin, np.array([1e8]), elementwise=True)[0]
    assert is_wrong(np.sin(1e8) + 0.01, np.sin(1e8), SCALED, "float32", room)
