"""The functions on native tensors, the way across and back, and that the framework stays as it was."""

import subprocess
import sys

from support import environment

from tensorparity.adapters import jittor

START = """
import importlib, sys
import numpy as np, pytest
name = sys.argv[1]
own = importlib.import_module(name)

def make(values, trained=False):
    tensor = (own.to_tensor if name == "paddle" else own.array)(np.array(values, "float32"))
    tensor.requires_grad = trained
    return tensor

def gradient(loss, x):
    return own.grad(loss, [x])[0].numpy().tolist()
"""
FUNCTIONS = """
tp = importlib.import_module(f"tensorparity.compat.{name}")
F = importlib.import_module(f"tensorparity.compat.{name}.nn.functional")
assert "torch" not in sys.modules and F is tp.nn.functional

x = make([[[[1, 2], [3, 4]]]], trained=True)
pooled = F.avg_pool2d(x, 2, 2, 1)
assert type(pooled) is type(x) and pooled.numpy().ravel().tolist() == [0.25, 0.5, 0.75, 1]
assert gradient(pooled.sum(), x) == [[[[0.25] * 2] * 2]]
assert tp.max(make([[1, 5, 2]]), dim=1).indices.numpy().tolist() == [1]
assert F.cross_entropy(make([[0, -100]]), tp.tensor([1])).item() == 100
assert tp.zeros(2, dtype=own.int64).dtype == tp.ones(2, dtype=tp.long).dtype == tp.tensor([1]).dtype

y = make([1, -2])
assert F.relu(y, inplace=True) is y and y.numpy().tolist() == [1, 0]
tp.Tensor.__setitem__(y, 1, 7)
assert y.numpy().tolist() == [1, 7]
inner = x * 3
tp.Tensor.mul_(inner, inner)
assert gradient(inner.sum(), x) == [[[[18, 36], [54, 72]]]]

layer = own.nn.Linear(2, 1)
tp.nn.init.constant_(layer.weight, 0.5)
tp.nn.init.zeros_(layer.bias)
loss = layer(make([[2, 2]])).sum() * 10
if name == "paddle":
    optimizer, holder = own.optimizer.SGD(1.0, layer.parameters()), layer.parameters()
    loss.backward()
else:
    optimizer = holder = own.optim.SGD(layer.parameters(), 1.0)
    optimizer.backward(loss)
    with pytest.raises(ValueError, match="keeps gradients in the optimizer"):
        tp.nn.utils.clip_grad_norm_(layer.parameters(), 0.3)
norm = tp.nn.utils.clip_grad_norm_(holder, 0.3).item()
assert norm == pytest.approx(30), norm
optimizer.step()
assert layer.weight.numpy().ravel() == pytest.approx([0.3, 0.3])

with pytest.raises(NotImplementedError, match=r"torch.nn.Linear on native tensors .*<string>:\\d+.*enable"):
    tp.nn.Linear
with pytest.raises(ValueError, match=f"already runs the library on {name}"):
    importlib.import_module("tensorparity.compat." + {"paddle": "jittor", "jittor": "paddle"}[name])
"""
UNTOUCHED = """
def state():
    kinds = [own, own.nn, type(make([1])), own.nn.Linear, getattr(own.nn, "functional", own.nn)]
    flags = own.get_flags(["FLAGS_use_stride_kernel"]) if name == "paddle" else {
        key: getattr(own.flags, key) for key in dir(own.flags) if not key.startswith(("_", "stat_", "exec_"))
    }
    members = [{k: id(v) for k, v in vars(kind).items() if not k.startswith("__warn")} for kind in kinds]
    return *members, {key: repr(value) for key, value in flags.items()}

def native_training():
    (own.seed if name == "paddle" else own.set_seed)(3)
    x, weight = own.randn([4, 3]), make(np.arange(6).reshape(3, 2), trained=True)
    return gradient(((x @ weight).tanh() * 3).sum(), weight), str((x > 0).sum().dtype)

before = native_training(), state()
from tensorparity import compat
compat.enable(name)
import torch
layer = torch.nn.Linear(3, 2)
torch.nn.functional.gelu(layer(torch.randn(4, 3))).sum().backward()
torch.optim.SGD(layer.parameters(), 0.1).step()
after = native_training(), state()
assert after[0] == before[0]
for now, then in zip(after[1], before[1]):
    assert now == then, set(now.items()) ^ set(then.items())
assert not {"pandas", "scipy", "hypothesis"} & (set(sys.modules) - loaded)
"""
CROSSING = """
import torch
from tensorparity.compat import NotSupported, from_native, to_native

w, frozen = torch.tensor([1.0, 2.0], requires_grad=True), torch.ones(2, requires_grad=True)
inner = to_native(w * 3)
loss = from_native((inner * inner).sum(), shape=())
assert loss.shape == () and loss.item() == 45
loss.backward()
assert w.grad.tolist() == [18, 36] and frozen.grad is None

x = make([1, 2], trained=True)
assert gradient(to_native((from_native(x) ** 2).sum()), x) == [2, 4]

with pytest.raises(NotSupported, match=r"torch.nn.functional.no_such \\(used at .*script.py:\\d+"):
    torch.nn.functional.no_such
with pytest.raises(NotSupported, match=r"SGD\\(differentiable=...\\) \\(used at .*script.py:\\d+"):
    torch.optim.SGD([w], differentiable=True)
from torch.distributed import all_reduce
with pytest.raises(NotSupported, match=r"torch.distributed.all_reduce \\(used at .*script.py:\\d+"):
    all_reduce(w)
with pytest.raises(NotSupported, match="on a sparse tensor"):
    torch.eye(2).to_sparse().exp()
assert not hasattr(w, "no_such")
"""
FLAT = """
import gc, sys, torch

def held():
    gc.collect()
    graph = sys.modules["jittor"].liveness_info() if sys.argv[1] == "jittor" else {}
    return sum(isinstance(value, torch.Tensor) for value in gc.get_objects()), graph

class ByHand(torch.optim.Optimizer):
    def __init__(self, parameters, lr):
        super().__init__(parameters, {"lr": lr})

    def step(self):
        for p in self.param_groups[0]["params"]:
            self.state[p]["speed"] = self.state[p].get("speed", 0) * 0.9 + p.grad
            p.data -= 0.01 * self.state[p]["speed"]

state, counts = torch.zeros(4), []
for step in range(21):
    state = state * 0.5 + 1
    state.tanh().sum().item()
    counts += [held()] if step in (10, 20) else []
assert counts[0] == counts[1], counts

for kind in (torch.optim.AdamW, lambda *given: torch.optim.SGD(*given, momentum=0.9), ByHand):
    model = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.BatchNorm1d(4))
    optimizer, total, counts = kind(model.parameters(), 0.01), 0, []
    average = model[0].weight.detach().clone()
    for step in range(41):
        optimizer.zero_grad()
        loss = model(torch.randn(3, 4)).square().mean()
        loss.backward()
        optimizer.step()
        model[0].bias.data = model[0].bias.data.clamp_(-0.5, 0.5)
        average.mul_(0.9).add_(model[0].weight.data, alpha=0.1)
        total += loss.detach()
        counts += [held()] if step in (20, 40) else []
    assert counts[0] == counts[1], counts
"""


def without_exec(framework, source):
    variables = jittor.environment("cpu") | jittor.python_config()
    subprocess.run([sys.executable, "-c", source, framework], env=environment(**variables), check=True)


def test_functions_take_and_give_native_tensors(framework):
    without_exec(framework, START + FUNCTIONS)


def test_native_code_gives_the_same_with_the_library(framework):
    without_exec(framework, START + "loaded = set(sys.modules)" + UNTOUCHED)


def test_gradients_cross_to_native_code_and_back(framework, run_on):
    run_on(framework, START + CROSSING)


def test_training_holds_no_more_after_more_steps(framework, run_on):
    run_on(framework, FLAT)
