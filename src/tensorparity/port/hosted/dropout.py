"""Switches dropout off for a pass, and lists each that would have run. Two frameworks never draw one mask."""

from __future__ import annotations

import contextlib
import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tensorparity.core.protocols import Driver, Models
from tensorparity.port.hosted.source_lines import calling_line

_FUNCTIONS = (
    "dropout dropout1d dropout2d dropout3d alpha_dropout feature_alpha_dropout droppath "
    "scaled_dot_product_attention"
).split()
_DROPS = re.compile(r"Dropout|DropPath|StochasticDepth")
_HAS_DROPOUT_INSIDE = re.compile(r"(MultiheadAttention|RNNBase|RNN|LSTM|GRU)$", re.IGNORECASE)
_RATE_NAMES = ("p", "drop_prob", "rate", "drop_rate", "dropout_rate", "prob")


class Drop(NamedTuple):
    layer: str
    line: str
    rate: float | None  # None where a user's own layer does not show it
    size: float | None = None  # the norm of what it drops from, which tells two dropouts apart
    whole_channels: bool | None = None


class DropoutWatch:
    def __init__(self, driver: Driver, models: Models, current_layer: Callable[[], str]) -> None:
        self.driver, self.models, self.current_layer = driver, models, current_layer
        self.listing = True
        self.drops: list[Drop] = []
        self._held: dict[int, tuple[float | None, int]] = {}  # by layer: the rate, and how often a call drops

    @contextlib.contextmanager
    def switched_off(self, layers: list[Any], listing: bool = True) -> Iterator[None]:
        self.listing, self._held = listing, {}
        with contextlib.ExitStack() as undo:
            for name in _FUNCTIONS:
                if plain := getattr(self.driver.FUNCTIONAL, name, None):
                    undo.callback(setattr, self.driver.FUNCTIONAL, name, plain)
                    setattr(self.driver.FUNCTIONAL, name, self._without_dropout(name, plain))
            for layer in layers:
                self._switch_off(layer, undo)
            yield

    def layer_runs(self, layer: Any, args: tuple[Any, ...]) -> None:
        rate, times = self._held.get(id(layer), (0.0, 0))
        kind = type(layer).__name__
        for _ in range(times):
            self._list(rate, kind, args[0] if args and _DROPS.search(kind) else None, vars(layer).get("axis"))

    def _switch_off(self, layer: Any, undo: contextlib.ExitStack) -> None:
        kinds, own = [kind.__name__ for kind in type(layer).__mro__], vars(layer)
        training = own.get("is_train", own.get("training", False))
        if any(map(_HAS_DROPOUT_INSIDE.match, kinds)) and isinstance(own.get("dropout"), float):
            self._held[id(layer)] = layer.dropout, (own.get("num_layers", 2) - 1) * training
            undo.callback(setattr, layer, "dropout", layer.dropout)
            layer.dropout = 0.0
        elif training and any(map(_DROPS.search, kinds)) and self._is_bare(layer):
            rates = (own[name] for name in _RATE_NAMES if isinstance(own.get(name), (int, float)))
            self._held[id(layer)] = next(rates, None), 1
            undo.callback(self.models.set_training, layer, True)
            self.models.set_training(layer, False)

    def _is_bare(self, layer: Any) -> bool:
        """A block that only has the word in its name must go on training."""
        return len(self.models.layers(layer)) == 1 and not self.models.own_weights(layer)

    def _without_dropout(self, name: str, plain: Callable[..., Any]) -> Callable[..., Any]:
        def attention(*args: Any, **kwargs: Any) -> Any:
            if kwargs.get("training", True):
                self._list(args[4] if len(args) > 4 else kwargs.get("dropout_p", 0.0), name, None, None)
            if len(args) > 4:
                return plain(*args[:4], 0.0, *args[5:], **kwargs)
            return plain(*args, **kwargs | {"dropout_p": 0.0})

        def dropout(*args: Any, **kwargs: Any) -> Any:
            signature = inspect.signature(plain)
            first = next(iter(signature.parameters))
            bound = signature.bind(*args, **{first if k == "input" else k: v for k, v in kwargs.items()})
            bound.apply_defaults()
            given = bound.arguments
            flag = "is_train" if "is_train" in given else "training"
            if given[flag]:
                self._list(given["p"], name, given[first], given.get("axis"))
                given[flag] = False
            return plain(*bound.args, **bound.kwargs)

        return attention if name.endswith("attention") else dropout

    def _list(self, rate: float | None, kind: str, tensor: Any, axis: Any) -> None:
        if rate == 0 or not self.listing:
            return
        size = channels = None
        if self.driver.is_tensor(tensor):
            size = float(np.linalg.norm(np.asarray(self.driver.read(tensor), "float64")))
            if axis is None and re.fullmatch(r"dropout(\dd)?", kind, re.IGNORECASE):
                channels = kind[-2].isdigit()
        self.drops.append(Drop(self.current_layer(), calling_line(), rate and float(rate), size, channels))
