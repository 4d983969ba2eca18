import numpy as np
import pytest

from tensorparity.core.values import Tensor
from tensorparity.engine.targets import parse_target
from tensorparity.worker.process import Limits
from tensorparity.worker.protocol import Program
from tensorparity.worker.supervisor import Call, Worker

PROGRAM = Program("def case(x):\n    return (x.exp() / (x + 9)).sum(1), torch.matmul(x, x)\n")


def answers(monkeypatch: pytest.MonkeyPatch, fast):
    monkeypatch.setenv("TENSORPARITY_JITTOR_FAST", fast)
    x = np.random.default_rng(0).normal(size=(37, 37)).astype("float32")
    worker = Worker(parse_target("jittor-cpu", {}).launch(), Limits())
    try:
        (seen,) = worker.run([Call(PROGRAM, {"x": Tensor(x, "float32")})])
    finally:
        worker.stop()
    assert seen.status == "returned", seen.message
    return [leaf.array.tobytes() for leaf in seen.leaves.values()]


def test_fast_kernels_give_stock_jittors_bits(monkeypatch):
    assert answers(monkeypatch, "1") == answers(monkeypatch, "0")
