"""Answers the checker's requests. A worker hosts a model for each role, such as the float64 twin."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tensorparity.core.protocols import Driver
from tensorparity.engine import weights
from tensorparity.engine.weight_names import WeightsError
from tensorparity.port.hosted import builders
from tensorparity.port.hosted.failures import describe_failure
from tensorparity.port.hosted.literal import Conversation, literal_mode
from tensorparity.port.hosted.model import HostedModel
from tensorparity.port.hosted.training import HostedTraining
from tensorparity.port.places import Place, Shelved
from tensorparity.port.shelf import Refusal, Shelf, stored_by_name
from tensorparity.worker.runner import library_driver

_LARGE_MODEL = 2**22  # elements
_hosts: dict[str, Host] = {}


def handle(driver: Driver, role: str, library: str, method: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """An `answer`, a `misfit` of the weights, a `refusal`, or the user's `error` with its traceback."""
    try:
        if method == "build":
            release(driver, role)
            if library:
                driver = _on_library(library, driver)
                importlib.import_module("tensorparity.compat").enable(library)
            _hosts[role] = Host(HostedModel(driver, role == "wide", **arguments))
            method, arguments = "describe", {}
        host = _hosts[role]
        owner = next(part for part in (host, host.training, host.model) if hasattr(part, method))
        answer = getattr(owner, method)(**arguments)
        if host.is_large:
            _return_memory()
        return {"answer": answer}
    except WeightsError as error:
        return {"misfit": str(error)}
    except Refusal as error:
        return {"refusal": str(error)}
    except (Exception, SystemExit) as error:
        return {"error": describe_failure(driver, error)}


def _on_library(library: str, native: Any) -> Any:
    return library_driver(library, native)


def release(driver: Driver, role: str | None = None) -> None:
    """Drop one role's model, or all that a check has left."""
    if any([_hosts.pop(name).is_large for name in list(_hosts) if role in (name, None)]):  # noqa: C419
        gc.collect()
        _return_memory()
    if role is None:
        builders.leave()


def _return_memory() -> None:
    """Or else each worker would keep its peak, and they take turns."""
    with contextlib.suppress(AttributeError, OSError):
        ctypes.CDLL(None).malloc_trim(0)


class Host:
    def __init__(self, model: HostedModel) -> None:
        self.model, self.training = model, HostedTraining(model)
        self.is_large = sum(np.prod(slot.shape) for slot in model.slots.values()) > _LARGE_MODEL
        self._conversation: Conversation | None = None

    def batches(self, file: str, spec: str, folder: str, paths: list[str], count: int) -> list[Shelved]:
        """The first batches of the user's loader."""
        builders.enter(spec, folder, paths)
        source, driver, shelf = builders.imported(spec), self.model.driver, Shelf(file)
        found = []
        for batch in itertools.islice(source() if callable(source) else source, count):
            listed = batch if isinstance(batch, (tuple, list)) else [batch]
            named = batch if isinstance(batch, Mapping) else dict(enumerate(listed))
            for name, value in named.items():
                if not (driver.is_tensor(value) or isinstance(value, np.ndarray)):
                    raise Refusal(f"input {name} of {spec} is a {type(value).__name__}, and not a tensor")
            arrays = {str(n): driver.read(v) if driver.is_tensor(v) else v for n, v in named.items()}
            found.append({name: shelf.put(array) for name, array in arrays.items()})
        return found

    def record(self, folder: str, run: Any = None, update: Any = None) -> list[Place]:
        """PyTorch only: a pass or an update under `audit`'s recorder, with a scope for each place."""
        from tensorparity.audit.recording import objects, recorder, store

        kept, reached = store.Store(Path(folder)), []

        def reach(place: Place) -> None:
            reached.append(place)
            kept.scope = len(reached)

        # Functions, not layers, are what a prediction can hand to the other framework.
        with objects.recording(recorder.Recorder(kept, whole_layers=False)):
            if run:
                self.model.run(**run, on_place=reach)
            if update:
                self.training.update(**update)
        kept.save()
        return reached

    def predict(self, calls: list[tuple[str, str]], spelled_out: bool, run: dict[str, Any]) -> dict[str, Any]:
        def work(ask: Any) -> Any:
            with literal_mode(self.model.driver, calls, spelled_out, ask):
                return self.model.run(**run)

        self._conversation = Conversation(work)
        return self._conversation.turns.get()

    def resume(self, answer: Any) -> dict[str, Any]:
        assert self._conversation is not None
        return self._conversation.reply(answer)

    def optimizer_history(self) -> list[list[dict[str, Any]]]:
        return self.training.history

    def read_checkpoint(self, file: str, path: str, library: str) -> Shelved:
        """A `.pt` file, through the library's reader, which needs no PyTorch and runs no code."""
        driver = _on_library(library, self.model.driver)
        loaded = driver.MODULE.load(path, map_location="cpu")
        for key in ("state_dict", "model_state_dict", "model"):
            if isinstance(loaded, Mapping) and isinstance(loaded.get(key), Mapping):
                loaded = loaded[key]
        if not isinstance(loaded, Mapping) or not all(map(driver.is_tensor, loaded.values())):
            raise Refusal(f"{path} holds no state_dict, at its top or under 'state_dict' or 'model'")
        shelf = Shelf(file)
        return {name: shelf.put(driver.read(tensor)) for name, tensor in loaded.items()}

    def convert(self, file: str, state: Mapping[str, Any]) -> Shelved:
        """`state` under the model's own names, and in its own layouts and dtypes."""
        model, shelf = self.model, Shelf(file)
        weights.load(model.driver, model.slots, {n: s.load() for n, s in stored_by_name(state).items()})
        filled = {id(model.slots[name].tensor) for name in state}
        return {
            f"{name.rpartition('.')[0]}.{slot.own_name}".lstrip("."): shelf.put(
                model.driver.read(slot.tensor)
            )
            for name, slot in model.slots.items()
            if id(slot.tensor) in filled
        }
