"""Reductions, scans, sorts and searches, with the arguments that the catalogue leaves out."""

from math import inf, nan

import torch
from support_programs import gradients, values


def with_gradient(function, x):
    result = function(x.requires_grad_())
    return result, gradients(result, x)


def second_derivative(function, x):
    (slope,) = torch.autograd.grad(function(x.requires_grad_()).square().sum(), x, create_graph=True)
    return gradients(slope, x)


def check_long_sums_do_not_drift():
    x = torch.full((3, 100_003), 0.1)  # a prime, which no block divides
    return x.sum(), x.mean(1), x.view(-1, 3).sum(0), x.view(-1, 1, 3).mean((0, 2), True), x.cumsum(1)[:, -1]


def check_gradient_of_a_sum_in_blocks():
    return [with_gradient(lambda x, dim=dim: x.mean(dim), values(131, 260)) for dim in (0, 1, None)]


def check_rank_zero():
    x = torch.tensor(-2.0)
    return x.sum(0), x.mean(), x.max(0), x.argmin(), x.prod(-1), x.norm(), x.cumsum(0), x.sort(), x.any()


def check_spellings():
    x = values(2, 3)
    return (
        (
            x.sum(axis=1, keepdims=True),
            x.sum([]),
            x.var(False),
            x.var(1, False, True),
            x.var(1, correction=0.5),
        ),
        (x.max(1).indices, torch.min(x, other=-x), x.sum_to_size(1, 3), (x > 0).mean(dtype=torch.float32)),
    )


def check_equal_elements_have_no_spread():
    return with_gradient(lambda x: x.std(1), torch.full((2, 7), 0.1))


def check_masked_rows():
    x = torch.tensor([[-inf, -inf, -inf], [-inf, 100.0, 0.0], [torch.finfo().min] * 3])
    return x[:2].amax(1), x[2:].amax(1), x[:2].max(1), x[:2].logsumexp(1)


def check_second_derivatives():
    x = values(2, 3)
    functions = [torch.var, torch.norm, torch.amax, lambda x: x.cumsum(1), lambda x: x.max(1)[0]]
    return [second_derivative(function, x.clone()) for function in functions]


def check_factors_by_position():
    x, y = values(2, 2), values(2, 2)
    sums = torch.add(x, 2, y), x.clone().sub_(0.5, y), x.subtract(1, 2), torch.rsub(x, 1, 2)
    products = x.clone().addcmul_(0.5, x, y), x.addcdiv(2, x, y), x.clone().addmm_(1, -2, x, y)
    return sums, products, torch.addmm(2, x, 3, x, y), x[0].addmv(2, y, y[0]), torch.norm(x, 1, 0, True, None)


def check_ranks():
    x = torch.tensor([[3.0, 1.0, 3.0, 1.0, 2.0], [nan, 4.0, 0.0, 4.0, 5.0]])
    q = torch.tensor([0.1, 0.5])
    return (
        x[:1].mode(),
        x.nanmedian(1).values,
        x.nanquantile(q, 1),
        x.quantile(q, 1, True, interpolation="higher"),
    )


def check_searches():
    edges, x = torch.tensor([5, 1, 3]), torch.tensor([[3, 3, 7], [0, 3, 3]])
    return (
        torch.searchsorted(edges, x, side="right", sorter=edges.argsort(), out_int32=True),
        (torch.bucketize(2, edges.sort()[0]), torch.isin(x, 3), torch.tensor(1).nonzero(), (x > 9).nonzero()),
        (x.unique(True, True, True, 1), x.unique_consecutive(return_counts=True)),
    )


def check_statistics():
    x = values(2, 9)
    return x.histc(4), x.histogram(3, density=True), x.corrcoef(), torch.trapezoid(x, x[0])


def check_mean_of_integers_raises():
    return torch.arange(3).mean()


def check_max_of_nothing_raises():
    return torch.zeros(0, 2).max(0)


def check_what_pytorchs_own_samples_found():
    x, whole = values(3, 3).requires_grad_(), torch.arange(4).view(2, 2)
    wide = x.detach().double()
    halves = torch.nn.functional.pad(x.bfloat16(), (1, 0), value=2.0)
    counted = x.norm(0).requires_grad, torch.addmm(whole, whole, whole, beta=0.5, alpha=2.5)
    return counted, wide.norm(3), gradients(halves, x), torch.linalg.vander(x[0]), torch.t_copy(x)
