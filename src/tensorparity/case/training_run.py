"""Trains a model file for a few steps. It is lifted out as text, and runs in a worker as part of the case."""

from __future__ import annotations

import builtins
import contextlib
import functools
import itertools
from collections.abc import Iterator, Mapping
from typing import Any
from unittest import mock

import numpy as np

STEPS = 3
NUDGE = 2.0**-23


def train_and_record(torch: Any, source: str, seed: int, nudge: int) -> dict[str, Any]:
    """With a `nudge` other than 0, the drawn weights move by about one rounding, each time in another way."""
    with _single_precision_widened(torch):
        file = _run_file(torch, source)
        random = np.random.RandomState(seed)
        *batches, held_out = [_tensors(torch, file["make_batch"](random)) for _ in range(STEPS + 1)]
        model, fixed = _started(torch, file["build"], random, nudge)
        record = {"start": fixed}
        weights = _read(torch, dict(model.named_parameters()))
        for step, outputs in enumerate(itertools.islice(file["train"](model, batches), STEPS), 1):
            before, weights = weights, _read(torch, dict(model.named_parameters()))
            record[f"step {step}"] = {
                "output": _read(torch, outputs),
                "gradient": _read(torch, {name: weight.grad for name, weight in model.named_parameters()}),
                "buffer": _read(torch, dict(model.named_buffers())),
                "update": {name: np.asarray(weights[name] - before[name]) for name in weights},
            }
        if len(record) == 1:
            raise ValueError("train() must yield its outputs after each step, and yields nothing")
        model.eval()
        with torch.no_grad():
            outputs = file["predict"](model, *held_out) if "predict" in file else model(held_out[0])
        record["eval"] = {
            "output": _read(torch, outputs),
            "buffer": _read(torch, dict(model.named_buffers())),
        }
        return record


def _run_file(torch: Any, source: str) -> dict[str, Any]:
    """The file's `import torch` gives the module under test, whatever that name means in this process."""

    def import_(name: str, scope: Any = None, local: Any = None, members: Any = (), level: int = 0) -> Any:
        root, *path = name.split(".")
        if root != "torch" or hasattr(torch, "_C"):
            return builtins.__import__(name, scope, local, members, level)
        module = functools.reduce(getattr, path, torch)
        return module if members else torch

    namespace = {"__name__": "__model__", "__builtins__": {**vars(builtins), "__import__": import_}}
    exec(compile(source, "<model>", "exec", dont_inherit=True), namespace)
    return namespace


@contextlib.contextmanager
def _single_precision_widened(torch: Any) -> Iterator[None]:
    """In the reference's run, a model's `x.float()` must not take it out of float64."""
    with contextlib.ExitStack() as patches:
        if torch.get_default_dtype() == torch.float64:
            wide = {"float": torch.float64, "float32": torch.float64, "FloatTensor": torch.DoubleTensor}
            patches.enter_context(mock.patch.multiple(torch, **wide))
            patches.enter_context(mock.patch.object(torch.Tensor, "float", torch.Tensor.double))
        yield


def _started(torch: Any, build: Any, random: Any, nudge: int) -> tuple[Any, dict[str, Any]]:
    """The model, and the start values that it sets itself. What differs between builds is drawn anew."""
    models = [build().to(torch.empty(0).device) for _ in range(3)]  # torch.Tensor(...) is on the CPU
    first, *others = [_read(torch, model.state_dict()) for model in models]
    nudges = np.random.RandomState(nudge)
    fixed, start = {}, {}
    for name, values in first.items():
        is_random = np.any([values != other[name] for other in others], axis=0)
        fixed[name] = start[name] = np.where(is_random, np.zeros_like(values), values)
        if is_random.any() and values.dtype.kind != "f":
            raise ValueError(f"{name} starts with random integers; take them from a seeded NumPy generator")
        if is_random.any():
            reach = np.sqrt(3 * len(values) / values.size) if values.ndim > 1 else 0.3
            drawn = random.uniform(-reach, reach, values.shape).astype("float32")
            moved = drawn * (1 + bool(nudge) * NUDGE * nudges.uniform(-1, 1, values.shape))
            start[name] = np.where(is_random, moved, values).astype(values.dtype)
    models[0].load_state_dict({name: torch.tensor(values) for name, values in start.items()})
    return models[0], fixed


def _tensors(torch: Any, arrays: Any) -> tuple[Any, ...]:
    """Floats are rounded to float32 first, so that the reference gets the very same numbers."""
    if not isinstance(arrays, tuple | list) or not all(isinstance(one, np.ndarray) for one in arrays):
        raise TypeError("make_batch() must return a tuple of NumPy arrays")
    return tuple(
        torch.tensor(one.astype("float32"), dtype=torch.get_default_dtype())
        if one.dtype.kind == "f"
        else torch.tensor(one)
        for one in arrays
    )


def _read(torch: Any, value: Any) -> Any:
    """Copies, since the next step may write to the tensors."""
    if isinstance(value, torch.Tensor):
        return np.array(value.detach().cpu().numpy())
    if isinstance(value, Mapping):
        return {key: _read(torch, item) for key, item in value.items()}
    return [_read(torch, item) for item in value] if isinstance(value, tuple | list) else value
