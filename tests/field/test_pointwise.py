"""Faults that users have met in arithmetic, elementwise functions and activations."""

from math import inf, nan

import pytest
from field_support import Row, check_control, check_fault

LOWEST_OVER_MINUS_ONE = dict(x=[-(2**31)], y=[-1])
FAULTS = [
    Row("paddle", "F.log_softmax", dict(x=[[0, -100]]), [[0, -100]], "paddle-softmax-floors-logits"),
    Row("paddle", "F.relu", dict(x=[nan, 1]), [nan, 1], "paddle-relu-drops-nan"),
    Row("jittor", "F.relu", dict(x=[nan, 1]), [nan, 1], "jittor-relu-drops-nan"),
    Row("paddle", "F.logsigmoid", dict(x=[-inf]), [-inf], "paddle-activations-spoil-infinity"),
    Row("jittor", "F.elu", dict(x=[100]), [1], "jittor-elu-gradient-overflows", gradient_of="x"),
    Row(
        "torch",
        "fmod",
        dict(x=[3e38] * 64, y=[0.25] * 64),
        [0] * 64,
        "torch-remainder-overflows-in-vector-loops",
    ),
    Row(
        "paddle",
        "Tensor.__add__-large-number",
        dict(x=[0]),
        [2**53 + 1],
        "paddle-passes-numbers-as-doubles",
        "int64",
    ),
    Row("jittor", "round", dict(x=[0.5, 1.5, 2.5]), [0, 2, 2], "jittor-rounds-halves-away-from-zero"),
    Row(
        "jittor",
        "Tensor.__floordiv__",
        dict(x=[-7], y=[4]),
        [-2],
        "jittor-integer-division-truncates",
        "int32",
    ),
    Row(
        "paddle", "remainder", LOWEST_OVER_MINUS_ONE, [0], "paddle-dies-dividing-the-lowest-integer", "int32"
    ),
    Row(
        "torch",
        "div-trunc",
        LOWEST_OVER_MINUS_ONE,
        [2**31],
        "torch-dies-truncating-the-lowest-integer",
        "int32",
    ),
]
CONTROLS = [
    Row("paddle", "pow", dict(x=[0], y=[0]), [0], gradient_of="x"),
    Row("jittor", "atan", dict(x=[1]), [0.785398], dtype="int32"),
]


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_fault(harness, fault):
    check_fault(harness, fault)


@pytest.mark.parametrize("control", CONTROLS, ids=str)
def test_control(harness, control):
    check_control(harness, control)


def test_integer_division_by_zero_shows_as_a_crash_and_the_run_goes_on(harness):
    checked = harness.check(harness.catalogue.cases["Tensor.__floordiv__"], "int32")
    (cell,) = [cell for cell in checked.item["cells"] if cell["target"] == "jittor-cpu"]
    assert cell["classes"]["invalid"]["as_written"] == "crashes"
    assert [
        finding
        for finding in cell["findings"]
        if (finding["inputs"], finding["known"]) == ("invalid", "jittor-dies-in-integer-division")
        and not finding["witness_only"]
    ]
    # The rewritten calls come after the crash.
    assert cell["rewritten"] == "same"
    assert not checked.failure
