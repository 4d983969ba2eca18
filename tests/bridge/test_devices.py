import numpy as np
import pytest
from bridge.kits import with_frameworks
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tensorparity.bridge import translate_device


@pytest.mark.parametrize(
    ("device", "expected"),
    [
        ("cpu", ["cpu", "cpu", "cpu"]),
        ("cpu:0", ["cpu", "cpu", "cpu"]),
        ("cuda", ["cuda", "gpu:0", "cuda"]),
        ("gpu", ["cuda:0", "gpu:0", "cuda"]),
        ("cuda:0", ["cuda:0", "gpu:0", "cuda"]),
        (0, ["cuda:0", "gpu:0", "cuda"]),
        (np.int64(0), ["cuda:0", "gpu:0", "cuda"]),
    ],
)
def test_spellings(device, expected):
    assert [translate_device(device, to) for to in ("torch", "paddle", "jittor")] == expected


@seed(0)
@settings(max_examples=30, deadline=None, database=None)
@given(st.integers(1, 127))
def test_a_cards_number_is_kept_or_refused(index):
    for device in (index, f"cuda:{index}", f"gpu:{index}"):
        assert translate_device(device, "torch") == f"cuda:{index}"
        assert translate_device(device, "paddle") == f"gpu:{index}"
        with pytest.raises(ValueError, match=f"CUDA_VISIBLE_DEVICES={index}"):
            translate_device(device, "jittor")


@pytest.mark.parametrize(
    ("device", "error", "message"),
    [
        (-1, ValueError, "cannot be negative"),
        ("cuda:-1", ValueError, "unsupported device 'cuda:-1'"),
        ("cuda:", ValueError, "unsupported device"),
        ("mps", ValueError, "unsupported device 'mps'"),
        (True, TypeError, "not bool"),
        (1.0, TypeError, "not float"),
        (None, TypeError, "not NoneType"),
    ],
)
def test_bad_devices_are_named(device, error, message):
    with pytest.raises(error, match=message):
        translate_device(device, "torch")


@with_frameworks
def test_the_frameworks_own_objects():
    import paddle
    import torch

    assert translate_device(torch.device("cuda"), "paddle") == "gpu:0"
    assert translate_device(torch.device("cuda", index=2), paddle) == "gpu:2"
    assert translate_device(paddle.device("cuda:3"), "torch") == "cuda:3"
    for cpu in (torch.device("cpu"), paddle.CPUPlace(), paddle.ones([1]).cpu().place):
        assert translate_device(cpu, "jittor") == "cpu"
    assert torch.device(translate_device("gpu:1", "torch")) == torch.device("cuda", 1)
    assert paddle.device(translate_device("cuda:1", "paddle")).index == 1


@with_frameworks
def test_where_the_published_mapping_is_not_equivalent():
    import paddle
    import torch

    assert hasattr(torch.cuda.device, "__enter__")
    assert not hasattr(paddle.CUDAPlace, "__enter__")
    assert hasattr(paddle.cuda.device, "__enter__")
    assert (torch.device("cuda").index, paddle.device("cuda").index) == (None, 0)
