"""Faults that users have met in reductions, scans, sorting and determinants."""

from math import inf, nan

import numpy as np
import pytest
from field_support import Row, check_control, check_fault

TWO_ROWS = dict(x=[[0, 2, 1], [5, 4, 3]], dim=1)
WITH_A_ZERO = dict(x=[2, 0, 3])
SINGULAR, COFACTORS = dict(x=[[1, 2], [2, 4]]), [[4, -2], [-2, 1]]

FAULTS = [
    Row("jittor", "std", dict(x=[1, 1]), 0, "jittor-std-has-a-floor"),
    Row("jittor", "var", dict(x=[1, 3]), 2, "jittor-var-is-biased"),
    Row("jittor", "max", dict(x=[1, nan, 2]), nan, "jittor-max-drops-nan"),
    Row("jittor", "Tensor.logsumexp", dict(x=[100, 100]), 100.6931, "jittor-logsumexp-is-not-shifted"),
    Row("jittor", "mean", dict(x=np.ones((1000, 1000))), 1, "jittor-sums-in-sequence"),
    Row("jittor", "mean", dict(x=[]), nan, "jittor-mean-of-nothing-is-zero"),
    Row(
        "jittor", "cumprod", dict(x=[2, -1, 3], dim=0), [2, -2, -6], "jittor-cumprod-goes-through-logarithms"
    ),
    Row(
        "jittor",
        "median-dim",
        dict(x=[[0, 1, 2], [3, 4, 5]], dim=1),
        [[1, 4], [1, 1]],
        "jittor-median-slices-the-wrong-axis",
    ),
    Row("paddle", "median", dict(x=[1, 2, 3, 4]), 2, "paddle-median-averages"),
    Row(
        "jittor",
        "max",
        dict(x=[1, 2, 2]),
        [0, 0.5, 0.5],
        "jittor-max-gives-each-tie-the-gradient",
        gradient_of="x",
    ),
    *(
        Row(name, "Tensor.max-dim", TWO_ROWS, [[2, 5], [1, 0]], f"{name}-max-returns-no-indices")
        for name in ("paddle", "jittor")
    ),
    *(
        Row(
            name, "prod", WITH_A_ZERO, [0, 6, 0], f"{name}-prod-gradient-divides-the-product", gradient_of="x"
        )
        for name in ("paddle", "jittor")
    ),
    *(
        Row(
            name,
            "linalg.det",
            SINGULAR,
            COFACTORS,
            f"{name}-det-gradient-of-singular-matrix",
            gradient_of="x",
        )
        for name in ("torch", "paddle", "jittor")
    ),
]
CONTROLS = [
    Row("paddle", "mean-dim", dict(x=np.zeros((3, 0, 2)), dim=-1), np.zeros((3, 0))),
    Row("paddle", "topk", dict(x=[-inf, 0, -inf], k=3), [[0, -inf, -inf], [1, 0, 2]]),
]


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_fault(harness, fault):
    check_fault(harness, fault)


@pytest.mark.parametrize("control", CONTROLS, ids=str)
def test_control(harness, control):
    check_control(harness, control)
