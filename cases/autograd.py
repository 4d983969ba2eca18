"""Recording, stopping and accumulating gradients."""

import numpy as np

from tensorparity import EXACT, scenario, shares_memory, tensor

X = tensor("n")


@scenario("torch.Tensor.backward", lambda x, y: (np.ones_like(x), np.ones_like(y)), x=X, y=X)
def backward_of_a_sum_gives_ones(torch, x, y):
    x.requires_grad_(True)
    y.requires_grad_(True)
    torch.sum(x + y).backward()
    return x.grad, y.grad


@scenario("torch.Tensor.backward", lambda: np.array([4.0]))
def derivative_of_a_square(torch):
    x = torch.tensor([2.0], requires_grad=True)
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
    x.requires_grad_(True)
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
