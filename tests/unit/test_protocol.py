"""What is sent to a worker, or stored as a literal, comes back bit for bit."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from tensorparity.case.literals import from_literal, to_literal
from tensorparity.core.values import DTYPES, MAX_ELEMENTS, MAX_NESTING, Tensor, cast
from tensorparity.worker.protocol import HEADER, decode, encode, pack


@st.composite
def tensors(draw):
    dtype = draw(st.sampled_from(DTYPES))
    shapes = array_shapes(min_dims=0, min_side=0, max_side=3)
    array = cast(draw(arrays("float32" if dtype == "bfloat16" else dtype, shapes)), dtype)
    return Tensor(array, dtype, draw(st.booleans()))


plain_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.complex_numbers() | st.text(),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple),
    max_leaves=8,
)


def sent(value):
    data = encode(pack(value))
    middle = HEADER.size + HEADER.unpack_from(data)[0]
    return decode(data[HEADER.size : middle], data[middle:])


def form(tensor):
    return tensor.dtype, tensor.strided, tensor.array.shape, tensor.array.dtype


@given(st.lists(tensors(), max_size=3))
def test_tensors_cross_the_channel_intact(originals):
    for original, arrived in zip(originals, sent(originals), strict=True):
        assert form(arrived) == form(original)
        assert arrived.array.tobytes() == original.array.tobytes()


@given(plain_values)
def test_python_values_keep_their_types(value):
    assert repr(sent({"x": value})) == repr({"x": value})


@given(tensors())
def test_a_literal_is_strict_json_and_reads_back(original):
    read = from_literal(json.loads(json.dumps(to_literal(original), allow_nan=False)))
    assert form(read) == form(original)
    np.testing.assert_array_equal(read.array, original.array)


def test_a_long_repeating_tensor_stores_its_pattern_once():
    array = np.tile(np.float32([1, 0.1, 0.7]), 1000)
    literal = to_literal(Tensor(array, "float32"))
    assert literal["values"] == [1, 0.1, 0.7]
    np.testing.assert_array_equal(from_literal(literal).array, array)


def test_past_the_limits_is_refused():
    nested = []
    for _ in range(MAX_NESTING + 1):
        nested = [nested]
    with pytest.raises(ValueError, match="nested past the limit"):
        pack(nested)
    with pytest.raises(ValueError, match="past the limit"):
        from_literal({"dtype": "float32", "shape": [MAX_ELEMENTS, 2], "values": [1]})


@given(st.floats(-(2.0**100), 2.0**100, width=32))
def test_bfloat16_rounds_to_the_nearest(value):
    rounded = cast([value], "bfloat16")
    bits = int(rounded.view(np.uint32)[0])
    assert bits & 0xFFFF == 0
    neighbours = np.array([bits + 0x10000, bits - 0x10000 if bits & 0x7FFF0000 else bits], np.uint32)
    distances = np.abs(neighbours.view(np.float32).astype(float) - value)
    assert abs(float(rounded[0]) - value) <= distances.min()
