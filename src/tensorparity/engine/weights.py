"""A model's weights under PyTorch's names and in PyTorch's layouts, whatever its framework."""

from __future__ import annotations

import builtins
import functools
import importlib
import importlib.util
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from tensorparity.adapters import BUILT_IN
from tensorparity.core.protocols import Driver, Models
from tensorparity.worker.library import LibraryDriver

_COUNTER = "num_batches_tracked"  # only PyTorch keeps it, and reads it only with momentum=None


class WeightsError(ValueError):
    """The weights do not fit the model. None was changed."""


@dataclass(frozen=True)
class Slot:
    layer: Any
    own_name: str
    transposed: bool
    tensor: Any


@functools.cache
def _models_on(library: LibraryDriver) -> Any:
    """PyTorch's `models.py` again, with the library for its `torch`."""
    spec = importlib.util.find_spec("tensorparity.adapters.torch.models")
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)

    def load(name: str, *rest: Any) -> Any:
        return library.MODULE if name == "torch" else builtins.__import__(name, *rest)

    vars(module)["__builtins__"] = vars(builtins) | {"__import__": load}
    spec.loader.exec_module(module)
    return module


def models_of(driver: Driver) -> Models:
    if isinstance(driver, LibraryDriver):
        return cast(Models, _models_on(driver))
    return importlib.import_module(driver.start.__module__.rpartition(".")[0] + ".models")


def slots(driver: Driver, model: Any) -> dict[str, Slot]:
    models, found = models_of(driver), {}
    for path, layer in models.layers(model) if models.is_model(model) else ():
        for own_name, tensor in models.own_weights(layer).items():
            name, transposed = models.in_pytorch(layer, own_name)
            found[f"{path}.{name}".lstrip(".")] = Slot(layer, own_name, transposed, tensor)
    return {name: slot for name, slot in found.items() if not name.endswith(_COUNTER)}


def read(driver: Driver, slot: Slot, tensor: Any = None) -> Any:
    """A copy of the weight, or of a `tensor` laid out like it."""
    array = np.array(driver.read(slot.tensor if tensor is None else tensor))
    return array.T if slot.transposed else array


def like(driver: Driver, slot: Slot, array: Any) -> Any:
    dtype = driver.dtype_of(slot.tensor)
    laid_out = (array.T if slot.transposed else array).reshape(tuple(slot.tensor.shape))
    return driver.make(np.array(laid_out, dtype.replace("bfloat16", "float32"), order="C"), dtype, False)


def load(driver: Driver, model: Any, weights: Mapping[str, Any]) -> None:
    found = slots(driver, model)
    arrays = {name: np.asarray(value) for name, value in weights.items() if not name.endswith(_COUNTER)}
    problems = [f"{name} is left over: the model has no such weight" for name in arrays if name not in found]
    filled: dict[int, str] = {}
    for name, array in arrays.items():
        if (slot := found.get(name)) is None:
            continue
        shape = tuple(slot.tensor.shape)[:: -1 if slot.transposed else 1]
        if shape != array.shape and {shape, array.shape} != {(), (1,)}:
            problems.append(f"{name} has the shape {array.shape}, and the model's is {shape} in that layout")
        first = filled.setdefault(id(slot.tensor), name)
        tied = [arrays[n].T if found[n].transposed else arrays[n] for n in (first, name)]
        if first != name and not np.array_equal(tied[0], tied[1], equal_nan=True):
            problems.append(f"{first} and {name} differ, but are one weight in the model")
    problems += [
        f"the model's {name} gets no value" for name, s in found.items() if id(s.tensor) not in filled
    ]
    if problems:
        raise WeightsError("the weights do not fit:\n  " + "\n  ".join(problems))
    for name in filled.values():
        models_of(driver).assign(found[name].tensor, like(driver, found[name], arrays[name]))


def copy_weights(source: Any, model: Any) -> None:
    """Give `model` the weights of `source`: a model of any framework, or a mapping in PyTorch's form."""
    if isinstance(source, Mapping):
        weights = {name: _as_array(value) for name, value in source.items()}
    else:
        origin = _model_driver(source, "source")
        weights = {name: read(origin, slot) for name, slot in slots(origin, source).items()}
    load(_model_driver(model, "model"), model, weights)


def _driver_of(value: Any) -> Any:
    roots = (kind.__module__.partition(".")[0].removesuffix("_core") for kind in type(value).__mro__)
    framework = next((root for root in roots if root in BUILT_IN), None)
    return framework and importlib.import_module(f"tensorparity.adapters.{framework}.driver")


def _model_driver(value: Any, role: str) -> Any:
    driver = _driver_of(value)
    if not driver or not models_of(driver).is_model(value):
        raise TypeError(f"the {role} is a {type(value).__name__}, not a PyTorch, Paddle or Jittor model")
    return driver


def _as_array(value: Any) -> Any:
    driver = _driver_of(value)
    return driver.read(value) if driver else np.asarray(value)
