"""Runs one program on one set of inputs, inside the worker."""

from __future__ import annotations

import functools
import re
from typing import Any

import numpy as np

from tensorparity.core.heap import loading_for_good
from tensorparity.core.protocols import Driver
from tensorparity.core.values import MAX_ELEMENTS, Tensor, cotangent
from tensorparity.worker import marshalling
from tensorparity.worker.library import LibraryDriver
from tensorparity.worker.rewrites import Rewrites

Reply = dict[str, Any]  # the fields of an Observation that are set
_OUT_OF_MEMORY = re.compile(r"bad_alloc|out of memory|can't allocate memory|Unable to alloc", re.IGNORECASE)
_CUDA_ERROR = re.compile(r"CUDA error|cudaError|device-side assert|CUBLAS_STATUS|CUDNN_STATUS")
_NO_ATTRIBUTE = re.compile(r"has no attribute '(\w+)'")


class _NotRun(Exception):
    """The framework cannot hold an input, so the call would be tested on something else."""


class _NotBuilt(_NotRun):
    """Nor in its dtype and shape. That excuses a framework, but the library must take every input."""


class _Spoiled(Exception):
    """The process was of no use before the call began, as after a CUDA error that showed late."""


@functools.cache
def library_driver(framework: str, native: Any) -> Any:
    with loading_for_good():
        return LibraryDriver(framework, native)


class Runner:
    def __init__(self, program: dict[str, Any], driver: Driver, guest: Driver, device: str) -> None:
        self.driver, self.guest, self.device = driver, guest, device
        self.source: str = program["source"]
        self.writes: bool = program["writes"]
        self.lives: str = program["lives"] or device
        self.takes_rank_one: bool = program["takes_rank_one"]
        self.library: Any = None
        self.unloadable = ""
        try:
            self._load(program["rewrites"], program["library"])
        except Exception as error:
            if not program["library"]:
                raise
            self.unloadable = self._describe(error)  # as on a version of the framework that is too old

    def _load(self, rewrites: Any, library: str) -> None:
        native: Any = self.driver
        if library:
            self.library = self.driver = self.guest = library_driver(library, native)
        driver, adapted = self.driver, self.library.on_native_tensors if library else lambda rewrite: rewrite
        self.rewrites = Rewrites(rewrites, driver.is_tensor, adapted)
        namespace = {"torch": driver.MODULE, "F": driver.FUNCTIONAL, "np": np, "rewrites": self.rewrites}
        namespace |= {"own": driver, "guest": self.guest, "__name__": "case"}
        exec(compile(self.source, "<case>", "exec"), namespace)
        self.function = namespace["case"]

    def run(self, inputs: dict[str, Any], wrt: list[str] | None = None) -> Reply:
        """The call's results, or with `wrt` its gradients. Nothing of the framework's outlives the call."""
        if self.unloadable:
            return {"status": "missing", "message": self.unloadable}
        self.rewrites.used.clear()
        try:
            if hasattr(self.driver, "reset"):
                self.driver.reset()
            arguments = {name: self._build(value, verify=not wrt) for name, value in inputs.items()}
            reply = self._gradients(arguments, wrt) if wrt else self._values(arguments, inputs)
        except _NotRun as error:
            lacking = self.library and isinstance(error, _NotBuilt)
            reply = {"status": "missing" if lacking else "not_run", "message": str(error)}
        except _Spoiled as error:
            reply = {"status": "fault", "message": str(error)}
        except Exception as error:
            reply = self._failure(error)
        if self.rewrites.used:
            reply["used"] = sorted(self.rewrites.used)
        return reply

    def _build(self, value: Any, verify: bool) -> Any:
        if isinstance(value, (list, tuple)):
            return type(value)(self._build(item, verify) for item in value)
        if not isinstance(value, Tensor):
            return value
        try:
            built = marshalling.build_input(self.driver, value.array, value.dtype, value.strided)
            arrived = self._read_input(built, value) if verify else value
            place = self.driver.device_of(built) if verify and self.driver.is_tensor(built) else self.device
        except Exception as error:
            failure = self._failure(error)
            if failure["status"] == "fault" or failure.get("restart"):
                raise _Spoiled(f"while an input was built: {failure['message']}") from None
            raise _NotBuilt(f"cannot build a {value.dtype} input: {self._describe(error)}") from None
        if not _identical(arrived, value):
            shapes = f"{value.dtype} {value.array.shape} arrives as {arrived.dtype} {arrived.array.shape}"
            in_form = (arrived.dtype, arrived.array.shape) == (value.dtype, value.array.shape)
            raise (_NotRun if in_form else _NotBuilt)(f"the framework cannot hold the input: {shapes}")
        if place != self.device:
            raise _NotRun(f"the input was built on {place}, not on {self.device}")
        return built

    def _values(self, arguments: dict[str, Any], inputs: dict[str, Any]) -> Reply:
        found = dict(marshalling.leaves(self._is_tensor, self.function(**arguments)))
        reply: Reply = {}
        places = {path: self.driver.device_of(v) for path, v in found.items() if self.driver.is_tensor(v)}
        if misplaced := {path: place for path, place in places.items() if place != self.lives}:
            reply["misplaced"] = misplaced
        reply["leaves"] = {path: self._read(value) for path, value in found.items()}
        if not self.writes:
            after = {k: self._read_input(arguments[k], v) for k, v in inputs.items() if isinstance(v, Tensor)}
            if changed := {name: now for name, now in after.items() if not _identical(now, inputs[name])}:
                reply["changed"] = changed
        return reply

    def _gradients(self, arguments: dict[str, Any], wrt: list[str]) -> Reply:
        found = marshalling.differentiate(self.driver, self.function, arguments, wrt, cotangent, self.writes)
        return {"leaves": {name: self._read(value) for name, value in found.items()}}

    def _is_tensor(self, value: Any) -> bool:
        return bool(self.driver.is_tensor(value) or self.guest.is_tensor(value))

    def _read_input(self, built: Any, given: Tensor) -> Tensor:
        read = self._read(built)
        stands_in = self.takes_rank_one and (given.array.shape, read.array.shape) == ((), (1,))
        return Tensor(read.array.reshape(()), read.dtype) if stands_in else read

    def _read(self, value: Any) -> Tensor:
        array, dtype = marshalling.read_leaf(
            self.guest if self.guest.is_tensor(value) else self.driver, value
        )
        if array.size > MAX_ELEMENTS:
            raise _NotRun(f"a result of {array.size} elements is past the limit of {MAX_ELEMENTS}")
        return Tensor(array, dtype)

    def _failure(self, error: Exception) -> Reply:
        text, message = str(error), self._describe(error)
        is_fault = getattr(self.driver, "is_fault", lambda _: False)
        # In the driver's words: Jittor's own speak of memory whenever a compiler's status is above 1.
        out_of_memory = _OUT_OF_MEMORY.search(getattr(self.driver, "describe", str)(error))
        if isinstance(error, MemoryError) or out_of_memory or is_fault(error):
            return {"status": "fault", "message": message}
        if self.library and isinstance(error, self.library.compat.NotSupported):
            return {"status": "missing", "message": message}
        absent = _NO_ATTRIBUTE.search(text) if isinstance(error, AttributeError) else None
        if absent and not text.startswith("'NoneType'") and re.search(rf"\.{absent[1]}\b", self.source):
            return {"status": "missing", "message": message}
        # After a CUDA error every later call in this process would fail too.
        return {"status": "raises", "message": message, "restart": bool(_CUDA_ERROR.search(text))}

    def _describe(self, error: Exception) -> str:
        return one_line(error, getattr(self.driver, "describe", str)(error))


def one_line(error: Exception, text: str) -> str:
    text = re.sub(r" ?\(at \S+:\d+\)|/\S*site-packages/|\x1b\[[0-9;]*[mK]", "", text)  # paths and colours
    return f"{type(error).__name__}: {' '.join(text.split())[:300]}"


def _identical(first: Tensor, second: Tensor) -> bool:
    a, b = first.array, second.array
    if first.dtype != second.dtype or a.shape != b.shape:
        return False
    return a.tobytes() == b.tobytes() or (a.dtype.kind == "f" and _same_but_for_nan_bits(a, b))


def _same_but_for_nan_bits(a: Any, b: Any) -> bool:
    kept = ~np.isnan(a)
    return bool(np.isnan(b[~kept]).all() and a[kept].tobytes() == b[kept].tobytes())
