"""Faults that users have met in joining, indexing and writing through views."""

import pytest
from field_support import ERROR, Row, check_control, check_fault

FAULTS = [
    Row("jittor", "stack", dict(x=[200], y=[1]), [[200], [1]], "jittor-uint8-becomes-int8", "uint8"),
    Row(
        "jittor",
        "Tensor.__getitem__-tensor",
        dict(x=[1, 2, 3], index=[5]),
        ERROR,
        "jittor-does-not-check-indices",
    ),
    Row(
        "jittor",
        "filling_a_column_changes_the_matrix",
        dict(x=[[1, 2], [3, 4]]),
        [[9, 2], [9, 4]],
        "jittor-has-no-views",
    ),
]
CONTROLS = [
    Row("jittor", "cat", dict(x=[], y=[1]), [1]),
    Row("jittor", "Tensor.__setitem__-chained", dict(x=[[1, 2], [3, 4]]), [[1, 2], [0, 4]]),
    Row("jittor", "tensor-transposed-array", dict(x=[[1, 2, 3], [4, 5, 6]]), [[1, 4], [2, 5], [3, 6]]),
]


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_fault(harness, fault):
    check_fault(harness, fault)


@pytest.mark.parametrize("control", CONTROLS, ids=str)
def test_control(harness, control):
    check_control(harness, control)
