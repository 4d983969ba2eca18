"""Stores a share of OpInfo's samples, each with what PyTorch gives and how far its rounding reaches."""

import contextlib
import json
import pickle
import random
import sys
import warnings
from pathlib import Path

import numpy as np
import torch
from calls import Named, Stored, leaves, mapped, run, stored
from torch.testing._internal.common_methods_invocations import op_db

options = json.loads(sys.argv[2])
DTYPE = getattr(torch, options["dtype"])
NOT_FOR_MODELS = ("_", "masked.", "sparse.", "jiterator", "torch.ops", "signal.")
UNSET = "empty empty_like empty_strided empty_permuted new_empty new_empty_strided resize_ resize_as_".split()
# Vectors that are defined only up to a sign or a phase.
UP_TO_A_SIGN = "svd linalg.svd linalg.eig linalg.eigh".split()
PLAIN = (bool, int, float, complex, str, slice, type(None), type(...), Named)


def is_wanted(value):
    if not isinstance(value, Stored):
        return isinstance(value, PLAIN)
    x = value.values
    return x.size <= 20000 and (options["edges"] or bool(x.size and x.ndim and np.isfinite(x).all()))


def widened(value):
    wider = {"float32": "float64", "complex64": "complex128"}
    is_narrow = isinstance(value, Stored) and value.dtype in wider
    return value._replace(dtype=wider[value.dtype]) if is_narrow else value


def recorded(op, name, sample):
    keywords = {key: value for key, value in sample.kwargs.items() if key not in ("device", "requires_grad")}
    call = mapped(stored, ((sample.input, *sample.args), keywords))
    if not all(map(is_wanted, leaves(call))):
        return None
    torch.manual_seed(0)
    untouched, with_gradients = torch.get_rng_state(), op.name not in UP_TO_A_SIGN
    right = run(name, *call, with_gradients)
    is_random = op.name in UNSET or not torch.equal(untouched, torch.get_rng_state())
    exact = right
    with contextlib.suppress(Exception):
        exact = run(name, *mapped(widened, call), with_gradients)
    kind = "layout" if is_random else "values" if with_gradients else "sizes"
    return name, *call, kind, right, exact


warnings.simplefilter("ignore")
chosen = []
for op in op_db:
    if (
        op.name.startswith(NOT_FOR_MODELS)
        or DTYPE not in op.dtypes
        or op.name not in (options["names"] or [op.name])
    ):
        continue
    name = op.name if "." in op.name or callable(getattr(torch, op.name, None)) else f"Tensor.{op.name}"
    torch.manual_seed(options["seed"])
    samples, calls = [], []
    with contextlib.suppress(Exception):  # a sample that PyTorch itself cannot make or run says nothing
        samples = list(
            op.sample_inputs("cpu", DTYPE, requires_grad=op.supports_autograd and DTYPE.is_floating_point)
        )
    random.Random(f"{options['seed']}{op.name}").shuffle(samples)
    for sample in samples:
        if len(calls) < options["samples"]:
            with contextlib.suppress(Exception):
                calls += filter(None, [recorded(op, name, sample)])
    chosen += calls
Path(sys.argv[1]).write_bytes(pickle.dumps(chosen))
