"""Reads what goes into and out of every layer during one pass."""

from __future__ import annotations

import collections
import contextlib
import enum
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from tensorparity.core.protocols import Driver, Models
from tensorparity.core.values import Array, limits
from tensorparity.port.hosted import nesting
from tensorparity.port.hosted.dropout import DropoutWatch
from tensorparity.port.hosted.source_lines import calling_line
from tensorparity.port.places import Place, Readings
from tensorparity.port.shelf import Shelf, require_within_limit

_NUDGE = 32  # epsilons


class LayerWatch:
    """A layer goes on from its `forced` value, so that errors stay where they arise."""

    def __init__(
        self,
        driver: Driver,
        models: Models,
        shelf: Shelf,
        forced: Readings,
        keys: Mapping[Place, list[Any]],
        nudge: int,
    ) -> None:
        """`keys` are the first model's names for the items of its tuples."""
        self.driver, self.models, self.shelf, self.forced, self.nudge = driver, models, shelf, forced, nudge
        self.keys = dict(keys)
        self.readings: Readings = {}
        self.lines: dict[Place, str] = {}  # of the calls that lead to an input
        self.opaque: list[str] = []
        self.on_place: Callable[[Place], None] = lambda _: None
        self._running = [""]
        self.dropout = DropoutWatch(driver, models, lambda: self._running[-1])

    @contextlib.contextmanager
    def watching(self, layers: Mapping[str, Any]) -> Iterator[None]:
        method, calls = self.models.FORWARD, collections.Counter[str]()

        def watched(name: str, layer: Any, plain: Callable[..., Any]) -> Callable[..., Any]:
            def call(*args: Any, **kwargs: Any) -> Any:
                calls[name] += 1
                before, after = (Place(kind, name, call=calls[name]) for kind in ("input", "output"))
                self.lines[before] = calling_line()
                args = (self.visit(before, args[0]),) if len(args) == 1 else self.visit(before, args)
                self._running.append(name)
                try:
                    self.dropout.layer_runs(layer, args)
                    result = plain(*args, **kwargs)
                finally:
                    self._running.pop()
                return self.visit(after, result)

            call.__wrapped__ = plain  # type: ignore[attr-defined]
            return call

        with contextlib.ExitStack() as undo:
            undo.enter_context(self.dropout.switched_off(list(layers.values())))
            for name, layer in layers.items():
                if not name:
                    continue
                own = vars(layer)
                if method in own:
                    undo.callback(own.__setitem__, method, own[method])
                else:
                    undo.callback(own.pop, method)
                own[method] = watched(name, layer, getattr(layer, method))
            yield

    def visit(self, whole: Place, value: Any, tensors: dict[str, Any] | None = None) -> Any:
        """Returns `value` with the forced numbers in it, and puts its own tensors in `tensors`."""

        def leaf(part: Any, path: str) -> Any:
            place = whole._replace(path=path)
            if self.driver.is_tensor(part):
                require_within_limit(str(place), tuple(part.shape))
                array = self.driver.read(part)
                self.readings[place] = self.shelf.put(array, self.driver.dtype_of(part))
                self.on_place(place)
                if tensors is not None:
                    tensors[path] = part
                return part if whole.is_result else self._forced(place, part, array)
            if whole.is_result and part is not None:
                self._read_plain(place, part.name if isinstance(part, enum.Enum) else part)
            return part

        def tuple_keys(path: str, own: list[Any]) -> list[Any]:
            first = self.keys.setdefault(whole._replace(path=path), own)
            by_name = all(isinstance(key, str) for key in (*first, *own))
            return own if by_name or len(first) != len(own) else first

        def is_leaf(part: Any) -> bool:
            if self.driver.is_tensor(part) or isinstance(part, enum.Enum):
                return True
            holds_more = (
                whole.is_result
                and not callable(part)
                and any(not name.startswith("_") for name in getattr(part, "__dict__", ()))
            )
            return not (nesting.is_container(part) or holds_more)

        return nesting.walk(value, leaf, tuple_keys, is_leaf)

    def _read_plain(self, place: Place, value: Any) -> None:
        if isinstance(value, str):
            self.readings[place] = self.shelf.put(np.frombuffer(value.encode(errors="replace"), "uint8"))
        elif (
            isinstance(value, (int, float, np.ndarray, np.generic))
            and np.asarray(value).dtype.kind in "biufc"
        ):
            self.readings[place] = self.shelf.put(np.asarray(value))
        else:
            self.opaque.append(f"the {place} is a {type(value).__name__}, which cannot be compared")

    def _forced(self, place: Place, tensor: Any, array: Array) -> Any:
        stored = self.forced.get(place)
        if stored is None or stored.shape != array.shape:
            return tensor
        wanted = stored.load()
        if not wanted.dtype.kind == array.dtype.kind == "f":
            fits = wanted.dtype.kind in "iub" and array.dtype.kind in "iub"
            return like(self.driver, wanted, tensor) if fits and (array != wanted).any() else tensor
        wanted = nudged(wanted, stored.dtype, self.nudge)
        if not np.isfinite(array).all() or np.array_equal(array, wanted):
            return tensor
        return like(self.driver, wanted, tensor) + (tensor - tensor.detach())


def like(driver: Driver, array: Array, tensor: Any) -> Any:
    dtype = driver.dtype_of(tensor)
    return driver.make(np.asarray(array, dtype.replace("bfloat16", "float32")), dtype, False).detach()


def nudged(array: Array, dtype: str, direction: int) -> Array:
    """A few roundings up or down. Ties stay ties, and short numbers such as 0 and 2.5 stay exact."""
    if not direction or array.dtype.kind != "f" or dtype in ("float16", "bfloat16"):
        return array
    inexact = np.isfinite(array) & (array.astype("float32").view("uint32") & 0xFFFF != 0)
    if not inexact.any():
        return array
    sizes = np.where(inexact, np.abs(array), 0)
    usual = np.median(sizes[inexact][:: int(inexact.sum()) // 2**12 | 1])
    step = direction * _NUDGE * limits(dtype).eps * (sizes + usual)
    return np.where(inexact, array + step, array).astype(array.dtype)
