"""Values and gradients across frameworks, on the device that TENSORPARITY_TEST_DEVICE names: cpu, or cuda."""

import numpy as np
import pytest
from bridge.isolation import DEVICE, isolated
from bridge.kits import assert_close, kit, random_array

from tensorparity import bridge
from tensorparity.bridge.backends import load_backend


def on_device(name, array, trainable=False):
    own = kit(name)
    if name == "jittor":
        own.module.flags.use_cuda = int(DEVICE == "cuda")
    elif name == "paddle":
        own.module.set_device(bridge.translate_device(DEVICE, name))
    else:
        own.module.set_default_device(DEVICE)
    return own, own.tensor(array, trainable)


def there_and_back(source, destination):
    values = random_array(2, 3)
    (first, x), (second, weights) = on_device(source, values, True), on_device(destination, values + 2)
    there = second.take(x * x)
    back = first.take(there * weights)
    first.backward(back.sum())
    for own, tensor in ((second, there), (first, back)):
        assert load_backend(own.name).device_of(tensor).is_gpu == (DEVICE == "cuda")
    assert_close(np.array(back.tolist()), values**2 * (values + 2))
    assert_close(first.gradient(x), 2 * values * (values + 2))


@pytest.mark.parametrize("source", ["torch", "paddle"])
@isolated("torch", "paddle")
def test_between_pytorch_and_paddle(source):
    there_and_back(source, "paddle" if source == "torch" else "torch")


@pytest.mark.parametrize("other", ["torch", "paddle"])
@isolated("torch", "jittor", "paddle")
def test_to_and_from_jittor(other):
    there_and_back(other, "jittor")
    there_and_back("jittor", other)


@isolated("torch", "paddle")
def test_to_the_cpu_and_back_to_the_device():
    values = random_array(4)
    _, x = on_device("torch", values, True)
    on_cpu = bridge.torch2paddle(x * 2, device="cpu")
    back = bridge.paddle2torch(on_cpu, device=DEVICE)
    back.sum().backward()
    assert (on_cpu.place.is_cpu_place(), back.device.type, x.grad.device.type) == (True, DEVICE, DEVICE)
    assert x.grad.tolist() == [2] * 4
