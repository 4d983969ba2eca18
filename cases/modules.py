"""Module, Parameter and the containers: what they hold, save, load and switch."""

import numpy as np

from tensorparity import EXACT, scenario, tensor

X = tensor("n")
HELD = dict(w=X, b=X)


def scaler(torch, w, b):
    class Scaler(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = torch.nn.Parameter(w)
            self.register_buffer("offset", b)

        def forward(self, x):
            return x * self.weight + self.offset

    return Scaler()


def names(pairs):
    return " ".join(name for name, _ in pairs)


@scenario("torch.nn.Module", lambda x, w, b: x * w + b, x=X, **HELD)
def calling_a_module_runs_forward(torch, x, w, b):
    return scaler(torch, w, b)(x)


@scenario("torch.nn.Parameter", lambda x: (x, True, False), x=X, tolerance=EXACT)
def parameters_need_a_gradient(torch, x):
    learned, frozen = torch.nn.Parameter(x), torch.nn.Parameter(x, requires_grad=False)
    return learned, learned.requires_grad, frozen.requires_grad


@scenario("torch.nn.Module.named_parameters", lambda: ("weight", 1), **HELD)
def buffers_are_not_parameters(torch, w, b):
    module = scaler(torch, w, b)
    return names(module.named_parameters()), len(list(module.parameters()))


@scenario("torch.nn.Module.parameters", lambda: 1, x=X, **HELD)
def plain_tensors_are_not_parameters(torch, x, w, b):
    module = scaler(torch, w, b)
    del module.offset
    module.table = x
    return len(list(module.parameters()))


@scenario("torch.nn.Module.register_buffer", lambda: ("weight offset", "offset cache"), x=X, **HELD)
def only_persistent_buffers_are_saved(torch, x, w, b):
    module = scaler(torch, w, b)
    module.register_buffer("cache", x, persistent=False)
    return " ".join(module.state_dict()), names(module.named_buffers())


@scenario("torch.nn.Module.state_dict", lambda w, b: {"weight": w, "offset": b}, **HELD, tolerance=EXACT)
def state_dict_holds_parameters_and_buffers(torch, w, b):
    return scaler(torch, w, b).state_dict()


@scenario("torch.nn.Module.state_dict", lambda: "offset tied weight", **HELD)
def state_dict_lists_tied_weights_twice(torch, w, b):
    module = scaler(torch, w, b)
    module.tied = module.weight
    return " ".join(sorted(module.state_dict()))


@scenario(
    "torch.nn.Module.load_state_dict",
    lambda x: (x, x),
    x=X,
    **HELD,
    keys=("weight", "offset"),
    tolerance=EXACT,
    invalid=[dict(keys=("weight",)), dict(keys=("weight", "offset", "extra")), dict(x=tensor("n+1"))],
)
def load_state_dict_is_strict(torch, x, w, b, keys):
    module = scaler(torch, w, b)
    module.load_state_dict({key: x.clone() for key in keys})
    return module.weight, module.offset


@scenario(
    "torch.nn.Module.load_state_dict", lambda x: (x, ["offset"], ["extra"]), x=X, **HELD, tolerance=EXACT
)
def load_state_dict_can_be_lenient(torch, x, w, b):
    module = scaler(torch, w, b)
    missing, unexpected = module.load_state_dict({"weight": x, "extra": x}, strict=False)
    return module.weight, missing, unexpected


@scenario("torch.nn.Module.eval", lambda: (False, True), **HELD)
def eval_leaves_parameters_trainable(torch, w, b):
    module = scaler(torch, w, b).eval()
    return module.training, module.weight.requires_grad


@scenario("torch.nn.Module.train", lambda: (True, False, True), **HELD)
def train_reaches_children(torch, w, b):
    module = scaler(torch, w, b)
    module.child = scaler(torch, w, b)
    return module.child.training, module.train(False).child.training, module.train().child.training


@scenario("torch.nn.Module.requires_grad_", lambda: False, **HELD)
def requires_grad_freezes_a_module(torch, w, b):
    return scaler(torch, w, b).requires_grad_(False).weight.requires_grad


@scenario("torch.nn.Module.zero_grad", lambda x: (x, True), x=X, **HELD)
def zero_grad_forgets_gradients(torch, x, w, b):
    module = scaler(torch, w, b)
    module(x).sum().backward()
    gradient = module.weight.grad.clone()
    module.zero_grad()
    return gradient, module.weight.grad is None


@scenario("torch.nn.Module.register_forward_hook", lambda x, w, b: ((x * w + b) * x, x * w + b), x=X, **HELD)
def forward_hook_acts_until_removed(torch, x, w, b):
    module = scaler(torch, w, b)
    handle = module.register_forward_hook(lambda _, inputs, output: output * inputs[0])
    hooked = module(x)
    handle.remove()
    return hooked, module(x)


@scenario("torch.nn.Module.apply", lambda: ("child parent", True), **HELD)
def apply_visits_children_first(torch, w, b):
    module, visited = scaler(torch, w, b), []
    module.child = scaler(torch, w, b)
    returned = module.apply(lambda member: visited.append("parent" if member is module else "child"))
    return " ".join(visited), returned is module


@scenario(
    "torch.nn.Sequential",
    lambda x: np.maximum(x, 0).reshape(len(x), -1),
    x=tensor("n 2 c"),
    gradient=True,
    tolerance=EXACT,
)
def sequential_chains_its_layers(torch, x):
    return torch.nn.Sequential(torch.nn.ReLU(), torch.nn.Flatten())(x)


@scenario("torch.nn.Sequential", lambda x: np.maximum(x, 0), x=tensor("n 2 c"), tolerance=EXACT)
def a_slice_of_a_sequential_is_a_module(torch, x):
    return torch.nn.Sequential(torch.nn.ReLU(), torch.nn.Flatten())[:1](x)


@scenario("torch.nn.Sequential", lambda: "0.bias 0.weight 2.bias 2.weight")
def sequential_numbers_its_layers(torch):
    model = torch.nn.Sequential(torch.nn.LayerNorm(2), torch.nn.ReLU(), torch.nn.LayerNorm(2))
    return " ".join(sorted(model.state_dict()))


@scenario("torch.nn.ModuleList", lambda: (2, "0.bias 0.weight 1.bias 1.weight"))
def module_list_registers_its_layers(torch):
    layers = torch.nn.ModuleList([torch.nn.LayerNorm(2)])
    layers.append(torch.nn.LayerNorm(2))
    return len(layers), " ".join(sorted(layers.state_dict()))
