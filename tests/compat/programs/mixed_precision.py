"""Autocast on the CPU, and the scaling of a loss."""

import torch
import torch.nn.functional as F
from support_programs import values
from torch import nn


def check_the_dtype_of_each_kind_of_call():
    x, image = values(3, 3), values(1, 3, 4, 4)
    with torch.autocast("cpu"):
        narrow = x @ x
        results = {
            "products": (narrow, x.mm(narrow), F.linear(x, x, x[0]), torch.einsum("ij,jk->ik", x, x)),
            "convolution": F.conv2d(image, values(2, 3, 1, 1)),
            "losses": (F.mse_loss(narrow, x), F.cross_entropy(narrow, torch.tensor([0, 2, 1]))),
            "left alone": (
                x.exp(),
                narrow.relu(),
                x.double() @ x.double(),
                narrow + x,
                torch.cat([narrow, x]),
            ),
            "built from products": (F.interpolate(image, size=(3, 5), mode="bicubic"), torch.cdist(x, x + 1)),
        }
        with torch.autocast("cpu", enabled=False):
            results["switched off"] = x @ x, torch.is_autocast_enabled("cpu")
        results["on again"] = torch.is_autocast_enabled("cpu"), str(torch.get_autocast_dtype("cpu"))
    return results, x @ x


def check_a_long_product_is_rounded_and_not_cut():
    x, y = values(8, 512).abs().bfloat16(), values(512, 8).abs().bfloat16()
    return bool(((x @ y).double() / (x.double() @ y.double()) - 1).mean().abs() < 1e-3)


def check_an_error_ends_the_block():
    try:
        with torch.autocast("cpu"):
            values(2, 3) @ values(2, 3)
    except RuntimeError:
        return torch.is_autocast_enabled("cpu")


def check_weights_and_their_gradients_stay_in_float32():
    weight = nn.Parameter(values(2, 3))
    with torch.autocast("cpu", torch.float16):
        output = F.linear(values(4, 3), weight)
    output.float().sum().backward()
    return output, str(weight.grad.dtype), weight.grad.half()


def check_the_scale_grows_and_an_overflow_skips_the_step():
    weight, seen = nn.Parameter(values(3)), []
    optimizer, scaler = torch.optim.SGD([weight], 0.1), torch.amp.GradScaler("cpu", 8.0, growth_interval=2)
    for factor in 1.0, 1.0, float("inf"), 1.0:
        optimizer.zero_grad()
        scaler.scale((weight * weight).sum() * factor).backward()
        scaler.step(optimizer)
        scaler.update()
        seen.append((weight.detach().clone(), scaler.get_scale()))
    return seen, scaler.state_dict()
