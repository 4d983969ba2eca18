"""`check_port` on plain functions, and on what users get wrong."""

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import tensorparity, write

from tensorparity import PortMismatch, WeightsError, check_port
from tensorparity.core.errors import InputError

X = np.linspace(-2, 2, 6, dtype="float32").reshape(2, 3)
TORCH = """
    import torch

    def gate(x):
        return torch.tanh(x) * x

    def loss(x):
        return torch.nn.functional.log_softmax(x, -1)

    def noisy(x):
        return x + torch.rand_like(x)

    def layer():
        return torch.nn.Linear(3, 2)
"""
PADDLE = """
    import paddle

    def gate(x):
        return paddle.tanh(x) * x

    def cut_gate(x):
        return paddle.tanh(x) * x.detach()

    def loss(x):
        return paddle.nn.functional.log_softmax(x, -1)

    def layer():
        return paddle.nn.Linear(3, 2)

    def wider():
        return paddle.nn.Linear(3, 4, bias_attr=False)

    def broken():
        return 1 / 0
"""


@pytest.fixture(autouse=True)
def modules(tmp_path, monkeypatch):
    write(tmp_path / "original.py", TORCH)
    write(tmp_path / "ported.py", PADDLE)
    monkeypatch.chdir(tmp_path)


def test_a_right_value_with_a_wrong_gradient_is_caught():
    assert (
        check_port(torch="original:gate", paddle="ported:gate", inputs={"x": X}).compared["paddle-cpu"] == 3
    )
    with pytest.raises(PortMismatch, match="parts at the gradient of input 0"):
        check_port(torch="original:gate", paddle="ported:cut_gate", inputs=X)


def test_a_strategy_finds_what_one_input_misses():
    logits = arrays("float32", (1, 2), elements=st.sampled_from([0.0, 100.0]))
    with pytest.raises(PortMismatch, match="paddle-softmax-floors-logits"):
        check_port(torch="original:loss", paddle="ported:loss", inputs=logits)


def test_weights_that_do_not_fit_are_all_named():
    with pytest.raises(WeightsError, match=r"bias is left over(.|\n)*weight has the shape \(2, 3\)"):
        check_port(torch="original:layer", paddle="ported:wider", inputs=X)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (dict(paddle="ported:broken"), r"ported.py.*line \d+(.|\n)*ZeroDivisionError"),
        (dict(torch="original:noisy"), "two runs on the same input part"),
        (dict(inputs=[[1.0]]), "input 0 is a list"),
        (dict(padle="ported:gate"), "did you mean 'paddle'"),
        (dict(accept=["paddle-relu-drop-nan"]), "did you mean 'paddle-relu-drops-nan'"),
    ],
)
def test_a_mistake_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        check_port(**dict(torch="original:gate", paddle="ported:gate", inputs=X) | changes)


def test_the_command(tmp_path):
    done = tensorparity(
        "check-port", "--torch=original:layer", "--paddle=ported:layer", "--input=4x3", cwd=tmp_path
    )
    assert (done.returncode, done.stdout) == (0, "paddle-cpu agrees with torch-cpu at 5 places\n")
