"""Memory that PyTorch and Paddle share: under threads, and when its owner changes."""

import pytest
from bridge.isolation import isolated, run_script

THREADS = """
import faulthandler, threading, torch, paddle
from tensorparity.bridge import paddle2torch, torch2paddle

def to_paddle():
    x = torch.ones(3, requires_grad=True)
    (torch2paddle(x * 2) * 3).sum().backward()
    return x.grad.tolist()

def shared_with_paddle():
    weight = paddle.to_tensor([1.0] * 3, stop_gradient=False)
    (torch2paddle(torch.full((3,), 6.0)) * weight).sum().backward()
    return weight.grad.tolist()

def to_torch():
    x = paddle.to_tensor([1.0] * 3, stop_gradient=False)
    (paddle2torch(x * 2) * 3).sum().backward()
    return x.grad.tolist()

right = []
def work():
    for step in (to_paddle, shared_with_paddle, to_torch):
        right.extend([step() == [6, 6, 6] for _ in range(150)])

faulthandler.dump_traceback_later(200, exit=True)
threads = [threading.Thread(target=work) for _ in range(3)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
print(sum(right))
"""


def test_three_threads_convert_and_differentiate():
    assert run_script("-c", THREADS).split()[-1] == "1350"


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int64"])
@isolated("torch", "paddle")
def test_shared_memory_is_not_freed_under_paddle(dtype):
    import torch

    from tensorparity.bridge import torch2paddle

    source = torch.ones(4, dtype=getattr(torch, dtype))
    shared = torch2paddle(source)
    with pytest.raises(RuntimeError, match="not resizable"):
        source.resize_(1000)
    assert shared.data_ptr() == source.data_ptr()
    del source
    others = [torch.zeros(4) for _ in range(100)]
    assert (shared.astype("float32").tolist(), len(others)) == ([1] * 4, 100)
