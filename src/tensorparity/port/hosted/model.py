"""The user's model inside its worker: built once, and then described, loaded and run on request."""

from __future__ import annotations

import importlib
import math
import random
import typing
import weakref
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tensorparity.core.protocols import Driver, PortModels
from tensorparity.core.values import cotangent, tiled
from tensorparity.engine import weights
from tensorparity.port.hosted import builders, source_lines
from tensorparity.port.hosted.failures import describe_failure
from tensorparity.port.hosted.watching import LayerWatch, like, nudged
from tensorparity.port.places import Place, Shelved
from tensorparity.port.shelf import Refusal, Shelf, Stored, require_within_limit, stored_by_name
from tensorparity.worker.library import LibraryDriver

_EPS_NAMES = ("eps", "epsilon", "_epsilon", "_eps", "variance_epsilon")
_COTANGENT_PERIOD = 61
_handed_out: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


class HostedModel:
    def __init__(
        self, driver: Driver, wide: bool, spec: str, folder: str, paths: list[str], seed: int
    ) -> None:
        self.driver, self.wide = driver, wide
        self.models = typing.cast(PortModels, weights.models_of(driver))
        builders.enter(spec, folder, paths)
        if driver.MODULE.__name__ == "torch" and not isinstance(driver, LibraryDriver):
            importlib.import_module("tensorparity.audit.recording.objects").watch_constructors()
        for afresh in (False, True):  # a module may hand out the same model each time
            builder = builders.imported(spec, afresh)
            for seed_with in (random.seed, np.random.seed, self.models.seed):
                seed_with(seed)
            self.parts = builders.parts_from(builder, self.models.is_model)
            if id(self.parts.model) not in _handed_out:
                break
        self.model, self.line = self.parts.model, source_lines.definition(builder)
        named = self.models.layers(self.model) if self.models.is_model(self.model) else []
        first: dict[int, str] = {}  # a shared layer has several names, and takes the first
        self.layers = {name: layer for name, layer in named if first.setdefault(id(layer), name) == name}
        self._kept_in_eval = self._layers_in_eval()
        if self.layers:
            _handed_out[id(self.model)] = self.model
        if wide and self.layers:
            self.models.to_float64(self.model)

    @property
    def slots(self) -> dict[str, weights.Slot]:
        return weights.slots(self.driver, self.model)

    @property
    def trained(self) -> dict[str, weights.Slot]:
        return {name: slot for name, slot in self.slots.items() if self.models.is_trained(slot.tensor)}

    def describe(self) -> dict[str, Any]:
        for name, slot in self.slots.items():
            require_within_limit(f"weight {name}", slot.shape)
        forward = source_lines.definition(self.parts.forward or self.model)
        layers = {"": ("", False, self.line, forward, None)}
        for name, layer in self.layers.items():
            eps = next((vars(layer)[n] for n in _EPS_NAMES if isinstance(vars(layer).get(n), float)), None)
            built = source_lines.construction(name, self.layers) or self.line
            defined = source_lines.definition(getattr(layer, self.models.FORWARD, None))
            is_leaf = len(self.models.layers(layer)) == 1
            layers[name] = type(layer).__name__, is_leaf, built, defined if name else forward or defined, eps
        return {
            "weights": weights.outlines(self.slots),
            "trained": list(self.trained),
            "layers": layers,
            "has_optimizer": self.parts.optimizer is not None,
            "has_scheduler": self.parts.scheduler is not None,
            "update_line": source_lines.definition(self.parts.update) or self.line,
        }

    def state(self, file: str) -> Shelved:
        found = self.slots
        return self._shelve(Shelf(file), found, {id(slot.tensor): slot.tensor for slot in found.values()})

    def load(self, state: Mapping[str, Any]) -> None:
        found = self.slots
        for name, stored in stored_by_name(state).items():
            self.models.assign(found[name].tensor, weights.like(self.driver, found[name], stored.load()))

    def run(
        self,
        file: str,
        inputs: Mapping[str, Any],
        training: bool,
        forced: list[Any],
        keys: list[Any],
        nudge: int = 0,
        on_place: Callable[[Place], None] | None = None,
    ) -> dict[str, Any]:
        """Every place of one pass, or those that came before its `error`."""
        shelf, error = Shelf(file), ""
        given = {Place(*place): Stored(*stored) for place, stored in forced}
        watch = LayerWatch(self.driver, self.models, shelf, given, {Place(*p): k for p, k in keys}, nudge)
        watch.on_place = on_place or watch.on_place
        try:
            self._run(watch, self.tensors(inputs, nudge), training)
        except Refusal:
            raise
        except (Exception, SystemExit) as failure:
            error = describe_failure(self.driver, failure)
        return {
            "readings": list(watch.readings.items()),
            "keys": list(watch.keys.items()),
            "lines": list(watch.lines.items()),
            "drops": watch.dropout.drops,
            "opaque": watch.opaque,
            "error": error,
        }

    def set_training(self, training: bool) -> None:
        if self.layers:
            self.models.set_training(self.model, training)
        for layer in self._kept_in_eval:
            self.models.set_training(layer, False)

    def tensors(self, inputs: Mapping[str, Any], nudge: int = 0) -> dict[str, Any]:
        made = {}
        for name, stored in stored_by_name(inputs).items():
            array = nudged(stored.load(), stored.dtype, nudge)
            array = np.asarray(array, "float64" if self.wide and array.dtype.kind == "f" else None)
            made[name] = self.driver.make(array, array.dtype.name, False)
        return made

    def call(self, tensors: Mapping[str, Any]) -> Any:
        """Positional inputs are named by their position."""
        named = {name: tensor for name, tensor in tensors.items() if not name.isdigit()}
        return (self.parts.forward or self.model)(*(t for n, t in tensors.items() if n.isdigit()), **named)

    def is_float(self, tensor: Any) -> bool:
        return "float" in self.driver.dtype_of(tensor)

    def _run(self, watch: LayerWatch, tensors: Mapping[str, Any], training: bool) -> None:
        self.set_training(training)
        tracked = {name: tensor for name, tensor in tensors.items() if training and self.is_float(tensor)}
        for tensor in tracked.values():
            self.models.track(tensor)
        trained = self.trained
        outputs: dict[str, Any] = {}
        with watch.watching(self.layers):
            result = self.call({name: t * 1 if name in tracked else t for name, t in tensors.items()})
            watch.visit(Place("output", ""), result, outputs)
        if not training:
            return
        # By name, so that the order of a dict does not count.
        floats = [outputs[path] for path in sorted(outputs) if self.is_float(outputs[path])]
        terms = [self._weighted_sum(tensor, position) for position, tensor in enumerate(floats)]
        wanted = {id(t): t for t in (*(slot.tensor for slot in trained.values()), *tracked.values())}
        if terms and wanted:
            with watch.dropout.switched_off(
                list(self.layers.values()), listing=False
            ):  # for a recomputed layer
                gradients = self.models.gradients(sum(terms[1:], terms[0]), list(wanted.values()))
            found = {key: g for key, g in zip(wanted, gradients, strict=True) if g is not None}
            # Last layer first: that is the order in which a wrong gradient spreads.
            for name, stored in reversed(self._shelve(watch.shelf, trained, found).items()):
                watch.readings[Place("gradient", name)] = stored
            for name, tensor in tracked.items():
                if id(tensor) in found:
                    stored = watch.shelf.put(
                        self.driver.read(found[id(tensor)]), self.driver.dtype_of(tensor)
                    )
                    watch.readings[Place("input gradient", name)] = stored
        buffers = {name: slot for name, slot in self.slots.items() if name not in trained}
        held = self._shelve(watch.shelf, buffers, {id(slot.tensor): slot.tensor for slot in buffers.values()})
        watch.readings |= {Place("buffer", name): stored for name, stored in held.items()}

    def _weighted_sum(self, tensor: Any, position: int) -> Any:
        """The weights have a norm near 1, so that large logits do not drown a loss beside them."""
        shape = tuple(map(int, tensor.shape))
        if math.prod(shape) <= 1:
            return tensor.sum()
        pattern = cotangent((_COTANGENT_PERIOD,), position) / 2 ** (math.prod(shape).bit_length() // 2)
        return (tensor * like(self.driver, tiled(pattern.astype("float32"), shape), tensor)).sum()

    def _shelve(self, shelf: Shelf, slots: Mapping[str, weights.Slot], values: Mapping[int, Any]) -> Shelved:
        """`values` are by the identity of a weight. One that has several names is written once."""
        written: dict[tuple[int, bool], Stored] = {}
        found = {}
        for name, slot in slots.items():
            key = id(slot.tensor), slot.transposed
            if key[0] in values:
                if key not in written:
                    array = weights.read(self.driver, slot, values[key[0]])
                    written[key] = shelf.put(array, self.driver.dtype_of(slot.tensor))
                found[name] = written[key]
        return found

    def _layers_in_eval(self) -> list[Any]:
        """Those that the builder has taken out of training, such as a frozen batch norm."""
        if not self.layers or vars(self.model).get("training") is False:
            return []
        with_weights = [layer for layer in self.layers.values() if self.models.own_weights(layer)]
        out = [x for x in with_weights if vars(x).get("is_train", vars(x).get("training")) is False]
        # Not a pretrained part, which comes in eval mode as a whole until its user calls `train`.
        return out if all("Norm" in type(layer).__name__ for layer in out) else []
