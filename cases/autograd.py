"""Recording, stopping and accumulating gradients."""

import numpy as np

from tensorparity import EXACT, constant, scenario, shares_memory, tensor

X = tensor("n")


@scenario("torch.Tensor.backward", lambda x, y: (np.ones_like(x), np.ones_like(y)), x=X, y=X)
def backward_of_a_sum_gives_ones(torch, x, y):
    x.requires_grad_(True)
    y.requires_grad_(True)
    torch.sum(x + y).backward()
    return x.grad, y.grad


@scenario("torch.Tensor.backward", lambda: np.array([4.0]), x=constant([2.0]))
def derivative_of_a_square(torch, x):
    x.requires_grad = True
    (x**2).backward()
    return x.grad


@scenario("torch.Tensor.backward", lambda x, y: 2 * x * y, x=X, y=X)
def backward_takes_weights(torch, x, y):
    x.requires_grad_(True)
    (x * x).backward(y)
    return x.grad


@scenario("torch.Tensor.backward", lambda x: 2 * x, x=tensor("1"), invalid=[dict(x=tensor("2"))])
def backward_needs_a_scalar(torch, x):
    x.requires_grad_(True)
    (x * x).backward()
    return x.grad


@scenario("torch.Tensor.backward", lambda x, y: 2 * x * y + 2 * x, x=X, y=X)
def backward_keeps_the_graph_on_request(torch, x, y):
    x.requires_grad_(True)
    squares = x * x
    squares.backward(gradient=y, retain_graph=True)
    squares.sum().backward()
    return x.grad


@scenario("torch.Tensor.grad", lambda x: 2 * x + 3, x=X)
def gradients_accumulate(torch, x):
    x.requires_grad_(True)
    (x * x).sum().backward()
    (x * 3).sum().backward()
    return x.grad


@scenario("torch.Tensor.grad", lambda: True, x=X)
def grad_starts_as_none(torch, x):
    x.requires_grad_(True)
    return x.grad is None


@scenario("torch.Tensor.grad", lambda x, y: (2 * x, y + 2 * x), x=X, y=X)
def grad_can_be_assigned(torch, x, y):
    x.requires_grad_(True)
    (x * 3).sum().backward()
    x.grad = None
    (x * x).sum().backward()
    fresh = x.grad.clone()
    x.grad = y
    (x * x).sum().backward()
    return fresh, x.grad


@scenario("torch.Tensor.grad", lambda: (False, True), x=X, y=X)
def unused_leaves_get_no_gradient(torch, x, y):
    x.requires_grad_(True)
    y.requires_grad_(True)
    (x * x).sum().backward()
    return x.grad is None, y.grad is None


@scenario("torch.autograd.Variable", lambda x: 2 * x, x=X)
def variable_wraps_a_tensor(torch, x):
    variable = torch.autograd.Variable(x, requires_grad=True)
    (variable * variable).sum().backward()
    return variable.grad


@scenario("torch.Tensor.requires_grad", lambda: False)
def new_tensors_need_no_gradient(torch):
    return torch.ones(2).requires_grad


@scenario("torch.Tensor.requires_grad", lambda: (True, False), x=X, y=X)
def requires_grad_spreads_to_results(torch, x, y):
    x.requires_grad = True
    y.requires_grad = False
    return (x + y).requires_grad, (y + y).requires_grad


@scenario("torch.Tensor.requires_grad_", lambda: (True, False), x=X)
def requires_grad_is_set_in_place(torch, x):
    return x.requires_grad_().requires_grad, x.requires_grad_(False).requires_grad


@scenario("torch.Tensor.grad_fn", lambda: (True, False), x=X)
def only_results_have_a_grad_fn(torch, x):
    x.requires_grad = True
    return x.grad_fn is None, (x * x).grad_fn is None


@scenario("torch.Tensor.data", lambda x: x, x=X, tolerance=EXACT)
def data_is_a_tensor(torch, x):
    x.requires_grad = True
    return x.data


@scenario("torch.Tensor.data", lambda x: x, x=X)
def data_stops_the_gradient(torch, x):
    x.requires_grad_(True)
    (x * x.data).sum().backward()
    return x.grad


@scenario("torch.Tensor.detach", lambda x: x, x=X)
def detach_stops_the_gradient(torch, x):
    x.requires_grad_(True)
    (x * x.detach()).sum().backward()
    return x.grad


@scenario("torch.Tensor.detach", lambda: False, x=X)
def detached_tensors_need_no_gradient(torch, x):
    x.requires_grad = True
    return x.detach().requires_grad


@scenario("torch.no_grad", lambda: (False, True), x=X)
def no_grad_stops_recording(torch, x):
    x.requires_grad = True
    with torch.no_grad():
        inside = x * x
    return inside.requires_grad, (x * x).requires_grad


shares_memory("x.detach()", True, x=X)


@scenario("torch.enable_grad", lambda: (True, False), x=X)
def enable_grad_resumes_recording(torch, x):
    x.requires_grad = True
    with torch.no_grad():
        with torch.enable_grad():
            inside = x * x
        return inside.requires_grad, (x * x).requires_grad


@scenario("torch.set_grad_enabled", lambda on: (on, True), x=X, on=False, also=[dict(on=True)])
def set_grad_enabled_switches_recording(torch, x, on):
    x.requires_grad = True
    with torch.set_grad_enabled(on):
        inside = x * x
    return inside.requires_grad, (x * x).requires_grad


@scenario("torch.is_grad_enabled", lambda: (False, True))
def is_grad_enabled_follows_no_grad(torch):
    with torch.no_grad():
        inside = torch.is_grad_enabled()
    return inside, torch.is_grad_enabled()


@scenario("torch.inference_mode", lambda: (False, True), x=X)
def inference_mode_stops_recording(torch, x):
    x.requires_grad = True
    with torch.inference_mode():
        inside = x * x
    return inside.requires_grad, (x * x).requires_grad


@scenario("torch.Tensor.is_leaf", lambda: (True, False), x=X)
def only_inputs_are_leaves(torch, x):
    x.requires_grad = True
    return x.is_leaf, (x * x).is_leaf


@scenario("torch.Tensor.retain_grad", lambda x, y: (y, 2 * x * y), x=X, y=X)
def retain_grad_keeps_an_inner_gradient(torch, x, y):
    x.requires_grad = True
    squares = x * x
    squares.retain_grad()
    (squares * y).sum().backward()
    return squares.grad, x.grad


@scenario("torch.Tensor.register_hook", lambda x, y: 2 * x * y, x=X, y=X)
def hook_replaces_an_inner_gradient(torch, x, y):
    x.requires_grad = True
    squares = x * x
    squares.register_hook(lambda gradient: gradient * y)
    squares.sum().backward()
    return x.grad


@scenario("torch.Tensor.register_hook", lambda x, y: 2 * x * y + 3, x=X, y=X)
def hook_on_a_leaf_acts_until_removed(torch, x, y):
    x.requires_grad = True
    handle = x.register_hook(lambda gradient: gradient * y)
    (x * x).sum().backward()
    handle.remove()
    (x * 3).sum().backward()
    return x.grad


@scenario("torch.autograd.grad", lambda x, y: ((2 * x * y, x * x), True), x=X, y=X)
def grad_returns_without_accumulating(torch, x, y):
    x.requires_grad = True
    y.requires_grad = True
    return torch.autograd.grad((x * x * y).sum(), [x, y]), x.grad is None


@scenario("torch.autograd.grad", lambda x, y: (2 * x * y,), x=X, y=X)
def grad_takes_weights(torch, x, y):
    x.requires_grad = True
    return torch.autograd.grad(x * x, x, grad_outputs=y)


@scenario("torch.autograd.grad", lambda x: (2 * x,), x=tensor("1"), invalid=[dict(x=tensor("2"))])
def grad_needs_a_scalar(torch, x):
    x.requires_grad = True
    return torch.autograd.grad(x * x, x)


@scenario("torch.autograd.grad", lambda x: (3 * x**2, 6 * x), x=X)
def second_derivative(torch, x):
    x.requires_grad = True
    (first,) = torch.autograd.grad((x * x * x).sum(), x, create_graph=True)
    (second,) = torch.autograd.grad(first.sum(), x)
    return first, second


@scenario("torch.autograd.grad", lambda x, w: 8 * x * x * w, x=X, w=X)
def gradient_penalty_reaches_the_weights(torch, x, w):
    x.requires_grad = True
    w.requires_grad = True
    (slope,) = torch.autograd.grad((x * x * w).sum(), x, create_graph=True)
    (slope * slope).sum().backward()
    return w.grad


@scenario("torch.autograd.Function", lambda x, y: x * y, x=X, y=X, gradient=True)
def custom_function_saves_tensors(torch, x, y):
    class Product(torch.autograd.Function):
        @staticmethod
        def forward(ctx, first, second):
            ctx.save_for_backward(first, second)
            return first * second

        @staticmethod
        def backward(ctx, gradient):
            first, second = ctx.saved_tensors
            return gradient * second, gradient * first

    return Product.apply(x, y)


@scenario("torch.autograd.Function", lambda x, y: -0.25 * y, x=X, y=X)
def custom_function_reverses_the_gradient(torch, x, y):
    class Reversal(torch.autograd.Function):
        @staticmethod
        def forward(ctx, value, strength):
            ctx.strength = strength
            return value.clone()

        @staticmethod
        def backward(ctx, gradient):
            return gradient * -ctx.strength, None

    x.requires_grad = True
    (Reversal.apply(x, 0.25) * y).sum().backward()
    return x.grad
