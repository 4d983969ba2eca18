import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tensorparity.judge import noise
from tensorparity.judge.measured import update_gap, value_gap

VALUES = arrays("float64", st.integers(1, 20), elements=st.floats(0.5, 4) | st.floats(-4, -0.5))


@given(VALUES)
def test_a_rounding_is_no_gap_and_a_thousandth_is(wide):
    narrow = wide.astype("float32")
    assert value_gap(np.nextafter(narrow, np.float32(9)), narrow, wide) is None
    assert value_gap(narrow * np.float32(1.001), narrow, wide)


@given(VALUES)
def test_a_huge_mask_excuses_no_other_element(wide):
    wide = np.append(np.tile(wide, 2), -1e30)
    got = wide.astype("float32")
    got[0] *= 1.001
    assert value_gap(got, wide.astype("float32"), wide)


@given(VALUES, st.sampled_from([np.nan, np.inf]))
def test_what_is_not_finite_equals_only_itself(wide, special):
    narrow = wide.astype("float32")
    other = np.append(np.float32(special), narrow[1:])
    assert value_gap(other, other, None) is None
    assert value_gap(other, narrow, wide)
    assert value_gap(narrow, other, None)


@given(VALUES)
def test_a_decay_of_1e_5_shows_beside_a_step_of_1e_3(weights):
    before = weights.astype("float32")
    decayed = before.astype("float64") * (1 - 1e-5) - 1e-3
    assert update_gap(before - np.float32(1e-3), decayed.astype("float32"), decayed, before)


@given(*[st.integers(1, 30)] * 3)
def test_terms_are_at_least_those_of_a_matrix_product(m, k, n):
    assert noise.terms(m * n, [m * k, k * n]) >= k - 1e-9


@given(st.integers(2, 3000), st.sampled_from([1, 255]), st.integers(0, 9))
def test_one_flipped_element_excuses_no_other(size, divisor, seed):
    wide = np.random.default_rng(seed).integers(1, 255, size) / divisor
    narrow = wide.astype("float32")
    wide[0] += 1 / divisor
    assert value_gap(wide.astype("float32"), narrow, wide) is None
    got = narrow.copy()
    got[-1] += 0.5 / divisor
    assert value_gap(got, narrow, wide)


@given(st.integers(0, 3 * 2**16 - 1))
def test_an_element_is_found_in_any_chunk(index):
    right = np.ones((3, 2**16), "float32")
    got = right.copy()
    got.flat[index] = 2
    assert f"at {list(divmod(index, 2**16))}; 1 of" in value_gap(got, right, None).detail


@given(st.integers(0, 99), st.booleans())
def test_a_large_row_or_column_has_its_own_noise_and_lends_it_to_no_other(seed, across):
    random = np.random.default_rng(seed)
    scale = np.where(np.arange(300) == 7, 1e5, 1)[:, None]
    scale = scale.T if across else scale
    wide = scale * random.normal(size=(300, 300))
    narrow, got = ((wide + 2e-7 * scale * random.normal(size=wide.shape)).astype("float32") for _ in range(2))
    assert value_gap(got, narrow, wide) is None
    got[100, 100] += 1e-3
    assert value_gap(got, narrow, wide)
