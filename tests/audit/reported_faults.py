"""Faults that users have reported, as a script. A comment names the framework and the cause of its line."""

import torch
import torch.nn.functional as F
from torch import nn, tensor

L = tensor([[0.5, -1, 2], [1.5, 0.25, -0.5]])
WEIGHT, CLASSES = tensor([0.5, 2, 4]), tensor([0, 2])


def R(*shape):
    return torch.arange(float(torch.Size(shape).numel())).reshape(shape).clone()


def on_paddle():
    x, kernel, rows = R(1, 1, 1, 5), tensor([[[[1.0, 10, 100]]]]), R(2, 3)
    F.conv2d(x, kernel, padding="same", dilation=2)  # same-padding-drops-dilation
    F.cross_entropy(L, CLASSES, weight=WEIGHT, label_smoothing=0.2)  # soft-labels-are-weighted-by-row
    nn.CrossEntropyLoss(weight=WEIGHT)(L, CLASSES)  # same
    F.pad(R(1, 1, 4, 4), (-1, 1, -2, 1), "circular")  # circular-pad-wraps-before-cropping
    nn.BatchNorm1d(1, track_running_stats=False).eval()(R(3, 1))  # lacks-layer-names
    torch.flip(rows, dims=(0,))  # says-axis-for-dim
    torch.kthvalue(rows, 2, dim=0)  # says-axis-for-dim
    torch.searchsorted(R(3), rows, out_int32=False)  # same
    F.silu(R(3), True)  # same
    torch.arange(3.0, requires_grad=True)  # same
    F.avg_pool3d(torch.ones(1, 1, 3, 3, 3), 3, 3, 1)  # average-pool-leaves-out-the-padding
    rows[None, :, tensor([1, 0])]  # new-axis-shifts-an-index
    rows[:, 1:][:, tensor([1, 1, 0])]  # indexes-the-wrong-axis-of-a-view
    b = R(2, 3).requires_grad_() * 2
    b[0][1] = 0  # autograd-misses-writes-to-a-view
    nn.ReLU(inplace=True)(L.clone())  # activations-lack-keywords
    nn.ReLU(True)(L.clone())  # reads-inplace-as-a-name
    chance, target = L.sigmoid().requires_grad_(), L.cos().abs().requires_grad_()
    F.binary_cross_entropy(chance, target)  # targets-get-no-gradient
    F.kl_div(chance.log(), target, reduction="sum")  # targets-get-no-gradient
    R(5).requires_grad_().unfold(0, 3, 1)  # unfold-gradient-drops-overlaps
    frozen = nn.LayerNorm(3).requires_grad_(False)
    frozen.weight.copy_(WEIGHT)
    frozen(L.clone().requires_grad_())  # frozen-layer-norm-drops-its-weight
    q = R(1, 2, 3, 2).sin()
    F.scaled_dot_product_attention(q, q, q)  # attention-has-heads-third
    F.avg_pool1d(R(1, 2, 9), (7,), (3,), (3,), True)  # orders-options-otherwise
    torch.split(R(2, 10), 5, 1)  # split-counts-parts
    F.smooth_l1_loss(tensor([0.1, 2]), torch.zeros(2), reduction="none", beta=0.25)  # smooth-l1-is-huber
    soft = tensor([[0.7, 0.3, 0], [0.1, 0.1, 0.8]])
    F.cross_entropy(L, soft, weight=WEIGHT)  # cross-entropy-takes-other-targets
    nn.LSTM(2, 1, bidirectional=True)(R(3, 2, 2))  # recurrent-layers-lack-keywords
    nn.LSTM(2, 1)(R(3, 2, 2))  # recurrent-layers-are-batch-first
    nn.TransformerEncoderLayer(4, 2, 4)(R(3, 2, 4).sin())  # transformers-are-batch-first
    first, second = nn.Parameter(torch.ones(1)), nn.Parameter(torch.ones(1))
    grouped = torch.optim.SGD([{"params": [first]}, {"params": [second], "lr": 0.01}], 0.1)
    (2 * (first + second)).sum().backward()
    grouped.step()  # has-no-optim
    with torch.autocast("cpu", torch.bfloat16):  # autocast-does-nothing-on-the-cpu
        F.linear(tensor([[1.001, 2.003]]), tensor([[3.01, 0.507]]))
        L @ L.T  # autocast-does-nothing-on-the-cpu
    b = torch.ones(3, requires_grad=True) * 2
    b[0] = 0.0  # same


def on_jittor():
    kernel = tensor([1.0, 10, 100, 1000]).reshape(2, 1, 1, 1, 2)
    F.conv3d(R(1, 2, 1, 1, 4), kernel, groups=2)  # grouped-conv3d-mixes-up-its-axes
    torch.take_along_dim(R(1, 5), tensor([[0, 1]] * 5), 1)  # lacks-scatter-names
    torch.std(tensor([[1.0, 2, 4], [3, 9, 27]]), False)  # orders-options-otherwise
    nn.AvgPool2d(3, 2, 1, count_include_pad=False)(R(1, 1, 4, 4))  # average-pool-divides-by-the-kernel
    nn.UpsamplingBilinear2d(scale_factor=2)(tensor([[[[0.0, 3]]]]))  # bilinear-layer-does-not-align-corners
    logs, target = tensor([[-1, -2, -0.7]]), tensor([[0.25, 0, 0.75]])
    nn.KLDivLoss(reduction="batchmean")(logs, target)  # kl-div-of-a-zero-target
    y = torch.zeros(2, 2)
    y.view(-1)[1] = 5  # has-no-views
    flat = y.view(-1)
    y[0, 0] = 3  # has-no-views
    flat.tolist()
    torch.zeros(2, 2).view(-1)[1] = 5  # same
    row = R(3)
    row[1:] += 1  # same
    nn.ReLU(inplace=True)(L.clone())  # layers-lack-keywords
    with torch.no_grad():
        nn.GRU(2, 1, batch_first=True)(R(2, 3, 2))  # batch-first-output-is-time-first
        nn.Conv1d(1, 2, 1)(R(1, 1, 3))  # same
        nn.LSTM(2, 1, 2, bidirectional=True)(torch.ones(3, 1, 2))  # same
    nn.Embedding(3, 2, padding_idx=2)(CLASSES)  # embedding-layer-trains-padding
    weight = nn.Parameter(torch.ones(2))
    nn.init.constant_(weight, 1.0)  # same
    adam = torch.optim.Adam([weight], lr=0.1)
    for _ in range(2):
        weight.backward(torch.ones(2))  # has-no-backward
    adam.step()  # adam-counts-backward-calls
    model = nn.ModuleList([nn.Linear(1, 1), nn.CrossEntropyLoss(weight=torch.ones(3))])
    torch.optim.SGD(model.parameters(), 0.1)  # every-variable-is-a-parameter
