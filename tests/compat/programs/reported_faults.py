"""Calls that the frameworks, or simple mends of them, are known to get wrong."""

import numpy as np
import torch
import torch.nn.functional as F
from support_programs import gradients, values
from torch import nn, tensor

L = tensor([[0.5, -1, 2], [1.5, 0.25, -0.5]])
WEIGHT = tensor([0.5, 2, 4])


def R(*shape):
    return torch.arange(float(torch.Size(shape).numel())).view(shape)


def check_two_arguments_together():
    return (
        F.conv2d(R(1, 1, 1, 5), tensor([[[[1.0, 10, 100]]]]), padding="same", dilation=2),
        F.cross_entropy(L, tensor([0, 2]), weight=WEIGHT, label_smoothing=0.2),
        F.cross_entropy(L, tensor([[0.7, 0.3, 0], [0.1, 0.1, 0.8]]), weight=WEIGHT),
        F.pad(R(1, 1, 4, 4), (-1, 1, -2, 1), "circular"),
        F.avg_pool1d(R(1, 2, 9), (7,), (3,), (3,), True),
    )


def check_seldom_set_arguments():
    return (
        F.conv3d(R(1, 2, 1, 1, 4), tensor([1.0, 10, 100, 1000]).view(2, 1, 1, 1, 2), groups=2),
        nn.BatchNorm1d(1, track_running_stats=False).eval()(tensor([[1.0], [2], [6]])),
        torch.take_along_dim(R(1, 5), torch.arange(10).view(5, 2) % 5, 1),
        F.smooth_l1_loss(tensor([0.1, 2]), torch.zeros(2), reduction="none", beta=0.25),
    )


def check_by_position_and_by_keyword():
    x = tensor([[1.0, 2, 4], [3, 9, 27]])
    named = (
        torch.flip(x, dims=(0,)),
        torch.kthvalue(x, 2, dim=0),
        torch.searchsorted(x[0], x, out_int32=False),
    )
    return torch.std(x, False), named, F.silu(x, True), torch.arange(3.0, requires_grad=True).requires_grad


def check_variants():
    return (
        F.avg_pool3d(torch.ones(1, 1, 3, 3, 3), 3, 3, 1),
        nn.AvgPool2d(3, 2, 1, count_include_pad=False)(R(1, 1, 4, 4)),
        nn.UpsamplingBilinear2d(scale_factor=2)(tensor([[[[0.0, 3]]]])),
        nn.KLDivLoss(reduction="batchmean")(tensor([[-1, -2, -0.7]]), tensor([[0.25, 0, 0.75]])),
    )


def check_indices_and_views():
    x, y, z = R(2, 3).requires_grad_(), torch.zeros(2, 2), L.clone()
    doubled = x * 2
    doubled[0][1] = 0
    y.view(-1)[1] = 5
    nn.ReLU(inplace=True)(z)
    picked = R(2, 3)[None, :, tensor([1, 0])], R(2, 3)[:, 1:][:, tensor([1, 1, 0])]
    return picked, gradients(doubled, x), y, z, gradients(x.flatten().unfold(0, 3, 1), x)


def check_the_gradient_of_a_target():
    x, target = values(3).sigmoid().requires_grad_(), values(3).sigmoid().requires_grad_()
    losses = F.binary_cross_entropy(x, target), F.kl_div(x.log(), target, reduction="sum")
    return [gradients(loss, x, target) for loss in losses]


def check_state_across_calls():
    first, second, third = (nn.Parameter(torch.ones(1)) for _ in range(3))
    grouped = torch.optim.SGD([{"params": [first]}, {"params": [second], "lr": 0.01}], 0.1)
    adam = torch.optim.Adam([third], 0.1)
    for _ in range(2):
        (first + second + third).sum().backward()
    grouped.step()
    adam.step()
    return first, second, third, list(nn.CrossEntropyLoss(weight=WEIGHT).parameters())


def check_the_reported_values():
    conv, smoothed, soft, *_ = check_two_arguments_together()
    grouped, normalised, _, smooth = check_seldom_set_arguments()
    pool3d, pool2d, upsampled, divergence = check_variants()
    (mixed, of_a_view), (cleared,), written, *_ = check_indices_and_views()
    _, slowed, accumulated, _ = check_state_across_calls()
    row = R(5).requires_grad_()
    with torch.autocast("cpu", torch.bfloat16):
        narrow = F.linear(tensor([[1.001, 2.003]]), tensor([[3.01, 0.507]]))
    for got, right in [
        (conv, [200, 310, 420, 31, 42]),
        (smoothed, 2.139967),
        (soft, 5.20924),
        (grouped, [10, 21, 32, 5400, 6500, 7600]),
        (normalised, [-0.9258, -0.4629, 1.3887]),
        (smooth, [0.02, 1.875]),
        (check_by_position_and_by_keyword()[0], 9.0123),
        (pool3d, 0.2962963),
        (pool2d, [2.5, 4, 8.5, 10]),
        (upsampled, [0, 1, 2, 3] * 2),
        (divergence, 0.2126648),
        (mixed, [1, 0, 4, 3]),
        (of_a_view, [2, 2, 1, 5, 5, 4]),
        (cleared[0, 1], 0),
        (written, [0, 5, 0, 0]),
        (torch.autograd.grad(row.unfold(0, 3, 1).sum(), row)[0], [1, 2, 3, 2, 1]),
        (slowed, 0.98),
        (accumulated, 0.9),
        (narrow, 4.03125),
        (F.interpolate(R(1, 1, 3), scale_factor=2.2), [0, 0, 0, 1, 1, 2]),
    ]:
        np.testing.assert_allclose(got.detach().float().numpy().ravel(), np.ravel(right), rtol=1e-4)
