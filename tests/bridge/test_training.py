import ctypes
import gc

import numpy as np
import psutil
import pytest
from bridge.kits import PAIRS, assert_close, kit, random_array, with_frameworks

from tensorparity import bridge
from tensorparity.bridge.crossing import Crossing

pairs = pytest.mark.parametrize(("first", "second"), PAIRS)
STEPS = 20


def train(a, b, style):
    """Two layers, the first in `a` and the second in `b`. Returns the losses and the final weights."""
    lower = a.linear(random_array(5, 4, seed=1), random_array(5, seed=2))
    upper = b.linear(random_array(2, 5, seed=3), random_array(2, seed=4))
    optimizers = [(a, a.optimizer(lower.parameters(), 0.125)), (b, b.optimizer(upper.parameters(), 0.125))]
    owner = a if style == "wrap the second" else b

    def hidden(x):
        return a.module.tanh(lower(x))

    losses = []
    for step in range(STEPS):
        x, y = random_array(8, 4, seed=10 + step % 2), random_array(8, 2, seed=20 + step % 2)
        if style == "convert":
            prediction = upper(b.take(hidden(a.tensor(x))))
        elif style == "wrap the first":
            prediction = upper(bridge.wrap(hidden, guest=a.name, host=b.name)(b.tensor(x)))
        else:
            prediction = bridge.wrap(upper, guest=b.name, host=a.name)(hidden(a.tensor(x)))
        error = prediction - owner.tensor(y)
        loss = (error * error).sum() * owner.tensor(np.array([1 / 16]))
        losses.append(owner.numpy(loss).item())
        if owner.name == "jittor":
            dict(optimizers)[owner].backward(loss)
        else:
            loss.backward()
        for each, optimizer in optimizers:
            each.step(optimizer)
    return np.array(losses), a.weight(lower), b.weight(upper)


@pairs
@pytest.mark.parametrize("style", ["convert", "wrap the first", "wrap the second"])
@with_frameworks
def test_two_layers_in_two_frameworks_train_as_in_pytorch(first, second, style):
    expected = train(kit("torch"), kit("torch"), "convert")
    assert expected[0][-1] < expected[0][1] / 2
    for actual, reference in zip(train(kit(first), kit(second), style), expected, strict=True):
        assert_close(actual, reference)


@pairs
@with_frameworks
def test_a_training_loop_does_not_grow(first, second):
    import jittor as jt

    a, b = kit(first), kit(second)
    size = 2**17  # 1 MiB a tensor, so one kept per step would show in the process's size
    x, w = a.tensor(random_array(size), trainable=True), b.tensor(random_array(size), trainable=True)
    optimizers = {a: a.optimizer([x], 2**-10), b: b.optimizer([w], 2**-10)}
    a.watches = b.watches = []

    def run(steps):
        for _ in range(steps):
            h = x * x
            loss = (h + a.take(b.take(h) * w) + bridge.wrap(lambda p: p * w, second, first)(h)).sum()
            optimizers[a].backward(loss) if first == "jittor" else loss.backward()
            for each, optimizer in optimizers.items():
                each.step(optimizer)
        del h, loss
        jt.sync_all()
        ctypes.CDLL(None).malloc_trim(0)  # else the size includes freed memory that malloc keeps
        crossings = sum(type(each) is Crossing for each in gc.get_objects())
        return crossings, jt.liveness_info(), psutil.Process().memory_info().rss

    gc.disable()  # nothing may wait for the cycle collector
    try:
        (*counts_before, size_before), (*counts_after, size_after) = run(10), run(30)
    finally:
        gc.enable()
    assert counts_after == counts_before, (counts_before, counts_after)
    assert size_after - size_before < 15 * 2**20, (size_before, size_after)
