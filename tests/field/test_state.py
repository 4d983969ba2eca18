import pytest
from field_support import Row, check_fault

FAULTS = [
    Row(
        "jittor",
        "optim.Adam",
        dict(x=[0.0], g=[[1e-8]], options=dict(lr=0.01)),
        [-0.005],
        "jittor-adam-adds-epsilon-before-correcting",
    ),
    Row(
        "jittor",
        "nn.init.constant_-slice",
        dict(x=[[1.0, 2.0], [3.0, 4.0]]),
        [[9.0, 2.0], [9.0, 4.0]],
        "jittor-has-no-views",
    ),
    Row(
        "jittor",
        "nn.AdaptiveAvgPool2d",
        dict(x=[[[[0.0, 1.0, 2.0, 3.0, 4.0]]]], size=(1, 3)),
        [[[[0.5, 2.0, 3.5]]]],
        "jittor-adaptive-pool-uses-equal-windows",
    ),
    Row(
        "jittor",
        "nn.BatchNorm1d-statistics",
        dict(x=[[0.0], [2.0]]),
        [[0.1], [1.1]],
        "jittor-running-variance-is-biased",
    ),
    # Paddle has no BatchNorm1d, so as written it never reaches its biased variance.
    Row(
        "paddle",
        "nn.BatchNorm1d-statistics",
        dict(x=[[0.0], [2.0]]),
        [[0.1], [1.1]],
        "paddle-lacks-layer-names",
    ),
]


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_fault(harness, fault):
    check_fault(harness, fault)
