"""`nn.Module` and its containers."""

import copy
import pickle
from collections import OrderedDict

import torch
from support_programs import gradients, values
from torch import nn


class Scale(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(values(2))
        self.register_buffer("shift", values(2))
        self.register_buffer("cache", values(2), persistent=False)

    def forward(self, x, times=1.0):
        return x * self.weight * times + self.shift


def tied():
    model = nn.ModuleDict(dict(a=Scale(), b=Scale()))
    model.b.weight, model["again"] = model.a.weight, model.a
    return model


def names(pairs):
    return " ".join(name for name, _ in pairs)


def error_of(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__


def check_walks():
    model = tied()
    return (
        [names(model.named_parameters("top", remove_duplicate=unique)) for unique in (True, False)],
        [names(model.named_modules(remove_duplicate=unique)) for unique in (True, False)],
        [
            names(model.named_children()),
            names(model.named_buffers()),
            names(model.named_buffers(recurse=False)),
        ],
        list(model.state_dict(prefix="top.")),
        [model.get_parameter("b.weight") is model.a.weight, model.get_buffer("a.cache") is model.a.cache],
    )


def check_an_attribute_moves_between_tables():
    module = Scale()
    module.late, module.weight, module.shift = None, None, nn.Parameter(values(2))
    module.late, module.cache = Scale(), values(3)
    module.marked, module.unsaved = nn.Buffer(values(1)), nn.Buffer(values(1), persistent=False)
    del module.late.shift
    module.set_submodule("late.inner", nn.Tanh())
    return module.state_dict(), names(module.named_buffers()), "late" in dir(module), repr(module)


def check_misuse_raises():
    class Early(nn.Module):
        def __init__(self):
            self.child = nn.Tanh()

    module = Scale()
    module.child = Scale()
    actions = [
        Early,
        lambda: module.absent,
        lambda: setattr(module, "weight", values(2)),
        lambda: setattr(module, "shift", 1),
        lambda: setattr(module, "child", print),
        lambda: module.register_buffer("weight", values(2)),
        lambda: module.register_parameter("a.b", None),
        lambda: module.add_module("", nn.Tanh()),
        lambda: module.get_submodule("weight"),
        lambda: module.train("eval"),
        lambda: module.to(torch.int64),
        lambda: module.load_state_dict(module),
        lambda: nn.Module()(1),
        lambda: nn.Sequential([nn.Tanh()]),
        lambda: nn.Sequential()[0],
        lambda: nn.ModuleList([1]),
        lambda: nn.ParameterList(values(2)),
    ]
    return list(map(error_of, actions))


def check_a_failed_load_names_every_cause():
    try:
        Scale().load_state_dict(dict(weight=values(3), other=values(2)))
    except RuntimeError as error:
        return [part in str(error) for part in ('"shift"', '"other"', "size mismatch for weight")]


def check_loading():
    model, given = tied(), values(2).double()
    model.register_load_state_dict_pre_hook(
        lambda _, state, *rest: state.update({"a.shift": state.pop("old")})
    )
    model.register_load_state_dict_post_hook(lambda _, keys: keys.missing_keys.remove("b.shift"))
    state = {
        "old": values(2),
        "a.weight": given,
        "a.cache": values(2),
        "c.weight": values(2),
        "a.weight.x": given,
    }
    keys = model.load_state_dict(state, strict=False)
    assigned = Scale()
    assigned.load_state_dict(dict(weight=given, shift=given), assign=True)
    return repr(keys), list(state), model.state_dict(), assigned.weight, assigned.shift is given


def check_state_is_an_alias_and_can_be_extended():
    class Counted(Scale):
        def get_extra_state(self):
            return 3

        def set_extra_state(self, state):
            self.count = state

    module = Counted()
    module.state_dict()["weight"].mul_(2)
    module.load_state_dict(module.state_dict())
    return module.state_dict(), module.count, module.state_dict(keep_vars=True)["weight"] is module.weight


def check_forward_hooks():
    module, seen = Scale(), []
    module.register_forward_pre_hook(lambda _, args: args[0] * 3.0)
    module.register_forward_pre_hook(
        lambda _, a, k: ((a[0] + a[0] * a[0],), {"times": 5.0}), with_kwargs=True, prepend=True
    )
    module.register_forward_hook(lambda _, a, k, y: seen.append((k, y)), with_kwargs=True, always_call=True)
    with nn.modules.module.register_module_forward_hook(lambda m, a, y: seen.append(type(m).__name__)):
        module(values(2))
    return error_of(lambda: module(values(3))), seen


def check_backward_hooks():
    first, second, seen = Scale(), Scale(), []
    for module in (first, second):
        module.register_full_backward_pre_hook(lambda _, outputs: (outputs[0] * 3.0,))
        module.register_full_backward_hook(lambda _, inputs, outputs: seen.append((inputs, outputs)))
    second.register_full_backward_hook(lambda _, inputs, outputs: (inputs[0] * 5.0, None))
    second(first(values(2)), 7.0).backward(values(2))
    return seen, first.weight.grad, second.weight.grad


def check_older_backward_hooks():
    scale, relu, seen = Scale(), nn.ReLU(inplace=True), []
    scale.register_backward_hook(lambda _, inputs, outputs: seen.append(outputs[0]))
    relu.register_backward_hook(lambda _, inputs, outputs: (inputs[0] * 3.0,))
    x = values(4, 2).requires_grad_()
    return gradients(relu(scale(x) * x), x), seen


def check_conversion_keeps_parameters_and_integers():
    model = tied()
    model.register_buffer("count", torch.tensor([1, 2]))
    weight = model.a.weight
    model.a(values(2)).backward(values(2))
    model.to("cpu", torch.float64)
    wide = copy.deepcopy(model.state_dict()), weight.grad.clone()
    model.float().zero_grad(set_to_none=False)
    return wide, model.b.weight is weight, weight.grad, weight.requires_grad


def check_copies_keep_ties_and_are_independent():
    model = nn.Sequential(nn.Linear(2, 2), nn.LeakyReLU(0.3), nn.Linear(2, 2), nn.BatchNorm1d(2))
    model[0].weight = model[2].weight = nn.Parameter(values(2, 2))
    copies = copy.deepcopy(model), pickle.loads(pickle.dumps(model))
    nn.init.zeros_(model[0].weight)
    return [(repr(other), other[0].weight is other[2].weight, other[2].weight) for other in copies]


def check_sequential():
    model = nn.Sequential(OrderedDict(a=nn.Tanh(), b=nn.ReLU(), c=nn.Sigmoid()))
    parts = repr(model[1:]), repr(model + model[:1]), repr(2 * model[-1:])
    model[0] = nn.GELU()
    model.append(nn.SiLU())
    del model[1]
    model.insert(-1, nn.ELU())
    model += nn.Sequential(nn.Mish())
    return parts, repr(model.pop(0)), repr(model), len(model)


def check_module_list_and_dict():
    layers = nn.ModuleList(nn.Tanh() for _ in range(3))
    layers += [nn.ReLU(), None]
    layers.insert(1, nn.GELU())
    table = nn.ModuleDict([("z", nn.Tanh()), ("a", nn.ReLU())])
    table.update({"m": nn.GELU(), "b": nn.ELU()})
    table.pop("a")
    return (
        repr(layers),
        repr(layers[::-2] + layers[:1]),
        repr(list(reversed(layers))),
        repr(table),
        "z" in table,
    )


def check_parameter_list_and_dict():
    items = nn.ParameterList([values(1), nn.Parameter(values(2))]).append(values(3))
    table = nn.ParameterDict(dict(z=values(1), a=values(2)))
    table["m"] = values(3)
    return items.state_dict(), items[1:][-1].requires_grad, table.state_dict(), list(table), table.pop("a")


def check_what_model_files_import_and_do_not_call():
    import torch.distributed as dist
    from torch.nn.attention import SDPBackend, sdpa_kernel
    from torch.nn.parallel._functions import Broadcast

    class Scripted(torch.jit.ScriptModule):
        @torch.jit.script_method
        def forward(self, x):
            return x + 1

    class Twice(torch.autograd.Function):
        @staticmethod
        @torch.amp.custom_fwd(device_type="cuda", cast_inputs=torch.float32)
        def forward(ctx, x):
            return x * 2

    with sdpa_kernel(SDPBackend.MATH):
        return Scripted()(Twice.apply(values(2))), dist.ReduceOp.SUM.name, Broadcast.__name__
