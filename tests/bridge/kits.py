"""Each framework's own way to build, read and differentiate tensors, behind one interface."""

import ctypes
import importlib
import itertools

import numpy as np
from bridge.isolation import isolated

from tensorparity import bridge

FRAMEWORKS = ("torch", "jittor", "paddle")
PAIRS = list(itertools.permutations(FRAMEWORKS, 2))
with_frameworks = isolated(*FRAMEWORKS)


def kit(name):
    return {"torch": TorchKit, "paddle": PaddleKit, "jittor": JittorKit}[name](name)


def random_array(*shape, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, shape)


def assert_close(actual, expected):
    """Float64 throughout, so that only rounding may differ."""
    assert actual is not None
    assert actual.shape == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=1e-12, atol=1e-14)


class Kit:
    def __init__(self, name):
        self.name = name
        self.module = importlib.import_module(name)

    def take(self, batch, **options):
        return bridge.convert(batch, self.name, **options)

    def numpy(self, tensor):
        return np.array((tensor if self.name == "jittor" else tensor.cpu()).detach().numpy())

    def dtype(self, tensor):
        return str(tensor.dtype).rpartition(".")[2]

    def gradient(self, tensor):
        return None if tensor.grad is None else self.numpy(tensor.grad)

    def backward(self, loss, retain_graph=False):
        loss.backward(retain_graph=retain_graph)

    def step(self, optimizer):
        optimizer.step()
        optimizer.zero_grad()


class TorchKit(Kit):
    def tensor(self, array, trainable=False):
        return self.module.tensor(array, requires_grad=trainable)

    def from_bytes(self, raw, dtype, shape):
        torch = self.module
        if not raw:
            return torch.empty(shape, dtype=getattr(torch, dtype))
        return torch.frombuffer(bytearray(raw), dtype=getattr(torch, dtype)).reshape(shape)

    def to_bytes(self, tensor):
        flat = tensor.detach().clone(memory_format=self.module.contiguous_format).reshape(-1)
        return flat.view(self.module.uint8).numpy().tobytes() if flat.numel() else b""

    def requires_gradient(self, tensor):
        return tensor.requires_grad

    def differentiate(self, loss, target, again=False):
        return self.module.autograd.grad(loss, target, create_graph=again)[0]

    def linear(self, weight, bias):
        layer = self.module.nn.Linear(*weight.shape[::-1]).double()
        layer.load_state_dict({"weight": self.tensor(weight), "bias": self.tensor(bias)})
        return layer

    def weight(self, layer):
        return self.numpy(layer.weight)

    def optimizer(self, parameters, rate):
        return self.module.optim.SGD(parameters, rate)


class PaddleKit(Kit):
    def tensor(self, array, trainable=False):
        return self.module.to_tensor(array, stop_gradient=not trainable)

    def from_bytes(self, raw, dtype, shape):
        return self.tensor(np.frombuffer(raw, "uint16" if dtype == "bfloat16" else dtype).reshape(shape))

    def to_bytes(self, tensor):
        return tensor.numpy().tobytes()

    def requires_gradient(self, tensor):
        return not tensor.stop_gradient

    def differentiate(self, loss, target, again=False):
        return self.module.grad(loss, target, create_graph=again)[0]

    def linear(self, weight, bias):
        layer = self.module.nn.Linear(*weight.shape[::-1]).to(dtype="float64")
        layer.set_state_dict({"weight": weight.T.copy(), "bias": bias})
        return layer

    def weight(self, layer):
        return self.numpy(layer.weight).T

    def optimizer(self, parameters, rate):
        return self.module.optimizer.SGD(rate, parameters)

    def step(self, optimizer):
        optimizer.step()
        optimizer.clear_grad()


class JittorKit(Kit):
    def __init__(self, name):
        super().__init__(name)
        self.watches = []

    def tensor(self, array, trainable=False):
        variable = self.module.array(array, dtype=str(array.dtype))
        if not trainable:
            return variable.stop_grad()
        self.watches.append(bridge.Watch(variable))
        return variable

    def from_bytes(self, raw, dtype, shape):
        if dtype != "bfloat16":
            return self.module.reuse_np_array(np.frombuffer(raw, dtype).reshape(shape).copy()).stop_grad()
        variable = self.module.empty(shape or (1,), dtype).stop_grad()
        ctypes.memmove(variable.raw_ptr, raw, len(raw))
        return variable

    def to_bytes(self, tensor):
        if tensor.dtype == "bfloat16":  # .numpy() would widen it
            return ctypes.string_at(tensor.raw_ptr, tensor.nbytes)
        return tensor.numpy().tobytes()

    def requires_gradient(self, tensor):
        return not tensor.is_stop_grad()

    def gradient(self, tensor):
        (watch,) = [each for each in self.watches if each.variables[0] is tensor]
        return None if watch.gradients[0] is None else self.numpy(watch.gradients[0])

    def backward(self, loss, retain_graph=False):
        gradients = bridge.jittor_grad(loss, [watch.variables[0] for watch in self.watches])
        for watch, gradient in zip(self.watches, gradients, strict=True):
            (total,) = watch.gradients
            watch.gradients[0] = (gradient if total is None else total + gradient).stop_grad()

    def differentiate(self, loss, target, again=False):
        return self.module.grad(loss, target)

    def linear(self, weight, bias):
        layer = self.module.nn.Linear(*weight.shape[::-1])
        layer.weight, layer.bias = self.module.array64(weight), self.module.array64(bias)
        return layer

    def weight(self, layer):
        return self.numpy(layer.weight)

    def optimizer(self, parameters, rate):
        return bridge.attach(self.module.optim.SGD(parameters, rate))
