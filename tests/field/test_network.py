"""Reported faults of losses, normalisations and pools."""

import numpy as np
import pytest
from field_support import Row, check_fault

WINDOW = dict(kernel=2, stride=2, padding=1)
FAULTS = [
    Row("paddle", "F.cross_entropy", dict(x=[[0, -100]], target=[1]), 100, "paddle-softmax-floors-logits"),
    Row(
        "jittor",
        "nn.CrossEntropyLoss",
        dict(x=[[0, -np.inf]], target=[0]),
        0,
        "jittor-cross-entropy-multiplies-by-a-mask",
    ),
    Row(
        "torch",
        "F.layer_norm",
        dict(x=[[1e30, -1e30]], shape=(2,)),
        [[1, -1]],
        "torch-norm-layers-square-out-of-range",
    ),
    Row(
        "paddle",
        "F.group_norm",
        dict(x=[[[10000, 10001, 10002]]]),
        [[[-1.224736, 0, 1.224736]]],
        "paddle-group-norm-layer-cancels",
    ),
    Row(
        "paddle",
        "F.avg_pool2d-ceil_mode",
        dict(x=[[[[1, 2], [3, 4]]]], kernel=1, stride=2, padding=0, ceil_mode=True),
        [[[[1]]]],
        "paddle-pool-keeps-a-window-past-the-end",
    ),
    Row(
        "paddle",
        "F.avg_pool2d-ceil_mode",
        dict(x=[[[[4]]]], **WINDOW),
        [[[[1]]]],
        "paddle-average-pool-leaves-out-the-padding",
    ),
]


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_fault(harness, fault):
    check_fault(harness, fault)
