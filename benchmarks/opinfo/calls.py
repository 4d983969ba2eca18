"""A call as plain data, and how either `torch` runs it."""

import functools
from typing import NamedTuple

import numpy as np
import torch


class Stored(NamedTuple):
    values: np.ndarray
    dtype: str
    requires_grad: bool = False

    def __repr__(self):
        return f"{self.dtype}{list(self.values.shape)}"


class Named(NamedTuple):
    """A dtype, or another constant of `torch`."""

    name: str


def mapped(function, value):
    if isinstance(value, dict):
        return {key: mapped(function, item) for key, item in value.items()}
    if isinstance(value, list | tuple) and not isinstance(value, Stored | Named):
        return (list if isinstance(value, list) else tuple)(mapped(function, item) for item in value)
    return function(value)


def leaves(value):
    found = []
    mapped(found.append, value)
    return found


def stored(value):
    if isinstance(value, torch.dtype | torch.memory_format):
        return Named(str(value).removeprefix("torch."))
    if not isinstance(value, torch.Tensor):
        return value
    plain = value.detach().float() if value.dtype == torch.bfloat16 else value.detach()
    array = np.array(plain.resolve_conj().resolve_neg().numpy())
    return Stored(array, str(value.dtype).removeprefix("torch."), value.requires_grad)


def revived(value):
    if isinstance(value, Stored):
        return torch.tensor(value.values).to(getattr(torch, value.dtype)).requires_grad_(value.requires_grad)
    return getattr(torch, value.name) if isinstance(value, Named) else value


def run(name, arguments, keywords, with_gradients):
    """The results, and then the gradient of each input that asks for one."""
    arguments, keywords = mapped(revived, (arguments, keywords))
    function = functools.reduce(getattr, name.split("."), torch)
    inputs = [x for x in leaves((arguments, keywords)) if isinstance(x, torch.Tensor) and x.requires_grad]
    results = leaves(function(*arguments, **keywords))
    found = list(map(stored, results))
    tracked = [x for x in results if isinstance(x, torch.Tensor) and x.requires_grad]
    if not (with_gradients and tracked and inputs):
        return found
    weights = [torch.tensor(np.cos(np.arange(x.numel()) + 0.5).reshape(x.shape)).to(x.dtype) for x in tracked]
    return found + list(map(stored, torch.autograd.grad(tracked, inputs, weights, materialize_grads=True)))
