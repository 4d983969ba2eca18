"""Sums, norms and clipping of 10^8 float32 values: the relative error against float64."""

import json

import numpy as np
import torch

values = np.random.default_rng(0).standard_normal(10**8, "float32") + np.float32(0.5)
total, squares = values.sum(dtype="float64"), np.square(values).sum(dtype="float64")
x = torch.from_numpy(values)


def show(name, got, right):
    print(json.dumps({"call": name, "error": float(np.abs(got.numpy() / right - 1).max())}), flush=True)


def clipped(parts):
    parameters = [torch.nn.Parameter(part) for part in x.chunk(parts)]
    for parameter in parameters:
        parameter.grad = parameter.detach().clone()
    norm = torch.nn.utils.clip_grad_norm_(parameters, 1.0)
    show(f"clip_grad_norm_ of {parts}: the norm", norm, squares**0.5)
    show(f"clip_grad_norm_ of {parts}: the result", parameters[0].grad[:9], values[:9] / squares**0.5)


show("sum", x.sum(), total)
show("sum of two columns", x.view(-1, 2).sum(0), values.reshape(-1, 2).sum(0, "float64"))
show("mean", x.mean(), total / 1e8)
show("var", x.var(correction=0), squares / 1e8 - (total / 1e8) ** 2)
show("norm", x.norm(), squares**0.5)
show("norm of order 1", x.norm(1), np.abs(values).sum(dtype="float64"))
clipped(1)
clipped(100)
