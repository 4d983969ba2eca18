"""A model's weights under PyTorch's names and in PyTorch's layouts, whatever its framework."""

from __future__ import annotations

import builtins
import functools
import importlib
import importlib.util
import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np

from tensorparity.adapters import BUILT_IN
from tensorparity.core.errors import InputError, unknown
from tensorparity.core.protocols import Driver, Models
from tensorparity.core.values import Array
from tensorparity.engine.weight_names import Naming, Outline, pair, refuse_misfits
from tensorparity.worker.library import LibraryDriver

_COUNTER = "num_batches_tracked"  # only PyTorch keeps it, and reads it only with momentum=None


@dataclass(frozen=True)
class Slot:
    layer: Any
    own_name: str
    transposed: bool
    tensor: Any

    @property
    def shape(self) -> tuple[int, ...]:
        """In PyTorch's layout."""
        return tuple(map(int, self.tensor.shape))[:: -1 if self.transposed else 1]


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
    """The weight, or a `tensor` laid out like it. It may share their memory."""
    array = np.asarray(driver.read(slot.tensor if tensor is None else tensor))
    return array.T if slot.transposed else array


def like(driver: Driver, slot: Slot, array: Any) -> Any:
    dtype = driver.dtype_of(slot.tensor)
    laid_out = (array.T if slot.transposed else array).reshape(tuple(slot.tensor.shape))
    return driver.make(np.asarray(laid_out, dtype.replace("bfloat16", "float32"), order="C"), dtype, False)


def outlines(found: Mapping[str, Slot]) -> dict[str, Outline]:
    owners = _owners(found, lambda slot: id(slot.tensor))
    return {name: Outline(slot.shape, owners[name]) for name, slot in found.items()}


def _owners(named: Mapping[str, Any], identity: Callable[[Any], Hashable]) -> dict[str, str]:
    first: dict[Hashable, str] = {}
    return {name: first.setdefault(identity(value), name) for name, value in named.items()}


def fitted(
    weights: Mapping[str, Array], model: Mapping[str, Outline], naming: Naming, tie: Mapping[str, str]
) -> dict[str, Array]:
    """`weights` under the names of `model`. `tie` gives names in `weights` that stand for one tensor."""
    arrays = {name: array for name, array in weights.items() if not name.endswith(_COUNTER)}
    for name, other in tie.items():
        if name not in arrays and other not in arrays:
            raise InputError(f"tie: {unknown('weight', other, arrays)}")
        kept = arrays.get(other, arrays.get(name))
        assert kept is not None
        if not np.array_equal(arrays.get(name, kept), kept, equal_nan=True):
            refuse_misfits([f"{name} and {other} are to be tied, but differ"])
        arrays[name] = arrays[other] = kept
    naming.require_used(arrays, model)
    owners = _owners(arrays, lambda array: (array.ctypes.data, array.shape, array.strides))
    pieces = pair({name: Outline(array.shape, owners[name]) for name, array in arrays.items()}, model, naming)
    return {
        name: np.split(arrays[source], parts)[part] if parts > 1 else arrays[source]
        for name, (source, part, parts) in pieces.items()
    }


def load(driver: Driver, found: Mapping[str, Slot], arrays: Mapping[str, Array]) -> None:
    """`arrays` have the names and shapes of `found`."""
    filled: dict[int, str] = {}
    problems = []
    for name in arrays:
        first = filled.setdefault(id(found[name].tensor), name)
        tied = [arrays[n].T if found[n].transposed else arrays[n] for n in (first, name)]
        if first != name and not np.array_equal(tied[0], tied[1], equal_nan=True):
            problems.append(f"{first} and {name} differ, but are one weight in the model")
    refuse_misfits(problems)
    for name in filled.values():
        models_of(driver).assign(found[name].tensor, like(driver, found[name], arrays[name]))


def copy_weights(
    source: Any,
    model: Any,
    *,
    rename: Mapping[str, str] | None = None,
    skip: Iterable[str] = (),
    tie: Mapping[str, str] | None = None,
) -> None:
    """Give `model` the weights of `source`: a model of any framework, or a mapping in PyTorch's form.

    Either may be the path of a safetensors file, which has PyTorch's names and layouts.
    """
    weights, naming = _weights_of(source), Naming.of(rename, skip)
    if isinstance(model, (str, os.PathLike)):
        from tensorparity.engine.checkpoints import write_safetensors

        named = weights | {b: weights[a] for a, b in _both_ways(tie or {}) if a in weights}
        kept = {
            naming.renamed(name): Outline(array.shape, naming.renamed(name))
            for name, array in named.items()
            if not (naming.skips(name) or naming.skips(naming.renamed(name)) or name.endswith(_COUNTER))
        }
        write_safetensors(Path(model).expanduser(), fitted(weights, kept, naming, tie or {}), "torch")
        return
    driver = _model_driver(model, "model")
    found = slots(driver, model)
    load(driver, found, fitted(weights, outlines(found), naming, tie or {}))


def _both_ways(tie: Mapping[str, str]) -> list[tuple[str, str]]:
    return [*tie.items(), *((other, name) for name, other in tie.items())]


def _weights_of(source: Any) -> dict[str, Array]:
    if isinstance(source, (str, os.PathLike)):
        from tensorparity.engine.checkpoints import read_safetensors

        return read_safetensors(Path(source).expanduser())
    if isinstance(source, Mapping):
        return {name: _as_array(value) for name, value in source.items()}
    origin = _model_driver(source, "source")
    found = slots(origin, source)
    held = {id(slot.tensor): np.array(origin.read(slot.tensor)) for slot in found.values()}
    return {name: held[id(s.tensor)].T if s.transposed else held[id(s.tensor)] for name, s in found.items()}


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
