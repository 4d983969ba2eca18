"""The user's model inside its worker: built once, and then run, read and stepped on request."""

from __future__ import annotations

import collections
import contextlib
import importlib
import inspect
import os
import runpy
import sys
import traceback
import typing
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tensorparity.core.protocols import Driver, WidenedModels
from tensorparity.core.values import cotangent
from tensorparity.engine import weights
from tensorparity.port.places import Arrays, Place, Readings
from tensorparity.worker.library import LibraryDriver
from tensorparity.worker.marshalling import leaves
from tensorparity.worker.runner import library_driver

_hosted: dict[bool, HostedModel] = {}  # by whether it is the float64 twin


def handle(
    driver: Driver, wide: bool, library: str, method: str, arguments: dict[str, Any]
) -> dict[str, Any]:
    """An `answer`, a `misfit` of the weights, or the user's `error` with its traceback."""
    try:
        if method == "build":
            _hosted[wide] = HostedModel(_as_torch(library, driver) if library else driver, wide, **arguments)
            return {"answer": _hosted[wide].optimizer is not None}
        return {"answer": getattr(_hosted[wide], method)(**arguments)}
    except weights.WeightsError as error:
        return {"misfit": str(error)}
    except (Exception, SystemExit) as error:
        ours = str(Path(__file__).parents[1])
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if not frame.filename.startswith((ours, "<"))]
        text = getattr(driver, "describe", str)(error)
        return {
            "error": "".join(traceback.format_list(theirs[-6:])) + f"{type(error).__name__}: {text[:2000]}"
        }


def _as_torch(library: str, native: Any) -> Any:
    driver = library_driver(library, native)
    driver.compat.enable(library)
    return driver


def _import(spec: str) -> Any:
    module, _, name = spec.rpartition(":")
    found = runpy.run_path(module) if module.endswith(".py") else vars(importlib.import_module(module))
    if name not in found:
        raise AttributeError(f"{module} has no {name!r}")
    return found[name]


def _takes_inputs(function: Any) -> bool:
    try:
        inspect.signature(function).bind()
    except (TypeError, ValueError):
        return True
    return False


class HostedModel:
    def __init__(
        self, driver: Driver, wide: bool, spec: str, folder: str, paths: list[str], seed: int
    ) -> None:
        self.driver, self.wide, self.models = driver, wide, weights.models_of(driver)
        os.chdir(folder)
        script = [os.path.dirname(os.path.abspath(spec.rpartition(":")[0]))] * (".py:" in spec)
        sys.path[:0] = [path for path in (*script, *paths) if path not in sys.path]
        self.watchers: list[Callable[[Place], None]] = []
        if driver.MODULE.__name__ == "torch" and not wide and not isinstance(driver, LibraryDriver):
            importlib.import_module("tensorparity.audit.recording.objects").watch_constructors()
        builder = _import(spec)
        np.random.seed(seed)
        self.models.seed(seed)
        built = builder if self.models.is_model(builder) or _takes_inputs(builder) else builder()
        pair: Any = built if isinstance(built, tuple) and len(built) == 2 else (built, None)
        self.model, self.optimizer = pair
        if not callable(self.model):
            raise TypeError(
                f"{spec} must return a model, a function or (model, optimizer), not {built!r:.80}"
            )
        self.layers = self.models.layers(self.model) if self.models.is_model(self.model) else []
        if wide and self.layers:
            typing.cast(WidenedModels, self.models).to_float64(self.model)

    @property
    def slots(self) -> dict[str, weights.Slot]:
        return weights.slots(self.driver, self.model)

    @property
    def trained(self) -> dict[str, weights.Slot]:
        return {name: slot for name, slot in self.slots.items() if self.models.is_trained(slot.tensor)}

    def state(self) -> Arrays:
        return {name: weights.read(self.driver, slot) for name, slot in self.slots.items()}

    def load(self, state: Arrays) -> None:
        weights.load(self.driver, self.model, state)

    def run(self, inputs: Arrays, training: bool, forced: list[tuple[Place, Any]]) -> list[tuple[Place, Any]]:
        """Every place of one pass. A layer goes on from its `forced` value, so errors stay local."""
        if self.layers:
            self.models.set_training(self.model, training)
        for _, layer in self.layers:
            if "Dropout" in type(layer).__name__:
                self.models.set_training(layer, False)
        tensors = {name: self._tensor(array) for name, array in inputs.items()}
        tracked = {name: t for name, t in tensors.items() if training and self._is_float(t)}
        for tensor in tracked.values():
            self.models.track(tensor)
        trained = self.trained
        places: Readings = {}
        with self._watched(places, {Place(*place): value for place, value in forced}):
            given = {name: tensor * 1 if name in tracked else tensor for name, tensor in tensors.items()}
            named = {name: tensor for name, tensor in given.items() if not name.isdigit()}
            result = self.model(*(t for name, t in given.items() if name.isdigit()), **named)
            outputs = self._visit(Place("output", ""), result, places, {})[1]
        if training:
            places |= self._gradients(outputs, trained, tracked)
            kept = {name: slot for name, slot in self.slots.items() if name not in trained}
            places |= {Place("buffer", name): weights.read(self.driver, slot) for name, slot in kept.items()}
        return list(places.items())

    def step(self, gradients: Arrays) -> Arrays:
        """One step of the optimizer on the given gradients, which a linear loss hands to any framework."""
        if self.layers:
            self.models.set_training(self.model, True)
        slots = {id(s.tensor): (s, gradients[n]) for n, s in self.trained.items() if n in gradients}.values()
        terms = [(slot.tensor * weights.like(self.driver, slot, g).detach()).sum() for slot, g in slots]
        self.models.zero_grad(self.optimizer)
        if terms:
            self.driver.backward(sum(terms[1:], terms[0]), self.optimizer)
            self.optimizer.step()
        return self.state()

    def record(
        self, folder: str, inputs: Arrays, training: bool, gradients: Arrays, whole_layers: bool
    ) -> list[Place]:
        """PyTorch only: a pass under `audit`'s recorder, with a scope of calls for each place."""
        from tensorparity.audit.recording import objects, recorder, store

        kept, reached = store.Store(Path(folder)), []

        def reach(place: Place) -> None:
            reached.append(place)
            kept.scope = len(reached)

        self.watchers.append(reach)
        try:
            with objects.recording(recorder.Recorder(kept, whole_layers=whole_layers)):
                self.run(inputs, training, [])
                if gradients:
                    self.step(gradients)
        finally:
            self.watchers.clear()
        kept.save()
        return reached

    def _gradients(
        self, outputs: list[Any], trained: Mapping[str, weights.Slot], inputs: Mapping[str, Any]
    ) -> Readings:
        floats = [output for output in outputs if self._is_float(output)]
        terms = [
            (t * self._like(cotangent(tuple(t.shape), i), t)).sum() if np.prod(t.shape) != 1 else t.sum()
            for i, t in enumerate(floats)
        ]
        # Last layer first: that is the order in which a wrong gradient spreads.
        wanted: dict[Place, tuple[Any, weights.Slot | None]] = {
            Place("gradient", name): (slot.tensor, slot) for name, slot in reversed(list(trained.items()))
        }
        wanted |= {Place("input gradient", name): (tensor, None) for name, tensor in inputs.items()}
        if not terms or not wanted:
            return {}
        distinct = {id(tensor): tensor for tensor, _ in wanted.values()}
        values = self.models.gradients(sum(terms[1:], terms[0]), list(distinct.values()))
        found, places = dict(zip(distinct, values, strict=True)), {}
        for place, (tensor, slot) in wanted.items():
            if (gradient := found[id(tensor)]) is not None:
                places[place] = weights.read(self.driver, slot, gradient) if slot else self._read(gradient)
        return places

    @contextlib.contextmanager
    def _watched(self, places: Readings, forced: Readings) -> Iterator[None]:
        calls: collections.Counter[str] = collections.Counter()
        method = self.models.FORWARD

        def watch(name: str, layer: Any) -> None:
            plain = getattr(layer, method)

            def watched(*args: Any, **kwargs: Any) -> Any:
                calls[name] += 1
                before, after = (Place(kind, name, call=calls[name]) for kind in ("input", "output"))
                if len(args) == 1:
                    args = (self._visit(before, args[0], places, forced)[0],)
                else:
                    args = self._visit(before, args, places, forced)[0]
                return self._visit(after, plain(*args, **kwargs), places, forced)[0]

            vars(layer)[method] = watched

        # A shared layer has several names, and takes the first.
        named = {id(layer): (name, layer) for name, layer in reversed(self.layers) if name}
        own = {key: vars(layer).get(method) for key, (_, layer) in named.items()}
        for name, layer in named.values():
            watch(name, layer)
        try:
            yield
        finally:
            for key, (_, layer) in named.items():
                del vars(layer)[method]
                vars(layer).update({method: own[key]} if own[key] else {})

    def _visit(self, whole: Place, value: Any, places: Readings, forced: Readings) -> tuple[Any, list[Any]]:
        """Reads each tensor in `value`. Returns `value` with the forced numbers in it, and its tensors."""
        found = []

        def visit(part: Any, path: str) -> Any:
            place = whole._replace(path=path)
            if self.driver.is_tensor(part):
                places[place] = self._read(part)
                for watcher in self.watchers:
                    watcher(place)
                found.append(part)
                return self._forced(part, places[place], forced.get(place))
            if type(part) in (tuple, list):
                return type(part)(visit(item, f"{path}[{i}]") for i, item in enumerate(part))
            if type(part) is dict:
                return {key: visit(item, f"{path}[{key!r}]") for key, item in part.items()}
            if isinstance(part, (Mapping, tuple)):  # a kind that cannot be built again is only read
                for inner, leaf in leaves(self.driver.is_tensor, part):
                    visit(leaf, path + inner)
            elif whole.is_result and isinstance(part, (int, float, np.ndarray, np.generic)):
                places[place] = np.asarray(part)
            return part

        return visit(value, ""), found

    def _forced(self, tensor: Any, array: Any, wanted: Any) -> Any:
        fits = (
            wanted is not None
            and wanted.shape == array.shape
            and wanted.dtype.kind == array.dtype.kind == "f"
        )
        if not fits or not np.isfinite(array).all() or np.array_equal(array, wanted):
            return tensor
        return self._like(wanted, tensor) + (tensor - tensor.detach())

    def _like(self, array: Any, tensor: Any) -> Any:
        dtype = self.driver.dtype_of(tensor)
        return self.driver.make(np.array(array, dtype.replace("bfloat16", "float32")), dtype, False).detach()

    def _tensor(self, array: Any) -> Any:
        array = np.array(array, "float64" if self.wide and array.dtype.kind == "f" else None)
        return self.driver.make(array, array.dtype.name, False)

    def _is_float(self, tensor: Any) -> bool:
        return "float" in self.driver.dtype_of(tensor)

    def _read(self, tensor: Any) -> Any:
        return np.array(self.driver.read(tensor))
