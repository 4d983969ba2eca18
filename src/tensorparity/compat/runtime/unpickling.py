"""Reads a checkpoint's pickle as data. Only the names listed here can be reached from it."""

from __future__ import annotations

import argparse
import codecs
import collections
import pathlib
import pickle
from collections.abc import Callable, Iterable
from typing import IO, Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.registry import NAMES, export
from tensorparity.compat.runtime.storages import REBUILDERS, STORAGE_OF


class _NumpyDtype:
    """NumPy's own trusts its pickled state, so that a file could pass bytes off as objects."""

    def __init__(self, name: str, *flags: bool) -> None:
        del flags
        self.dtype = np.dtype(name)
        if self.dtype.kind not in "biufcSU":
            raise pickle.UnpicklingError(f"a NumPy array of {self.dtype} is not plain data")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _NumpyArray(np.ndarray[Any, Any]):
    def __setstate__(self, state: Any) -> None:
        version, shape, dtype, is_fortran, data = state
        super().__setstate__((version, shape, np.dtype(dtype.dtype.str), is_fortran, data))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.asarray(self).__reduce_ex__(protocol)


def _latin1(text: str, encoding: str) -> bytes:
    """Protocol 2 spells bytes so."""
    if encoding != "latin1":
        raise pickle.UnpicklingError(f"bytes cannot be encoded as {encoding}")
    return codecs.encode(text, "latin1")


def _name_of(value: Any) -> str:
    return f"{value.__module__}.{value.__qualname__}"


_PLAIN = (collections.OrderedDict, collections.Counter, collections.defaultdict, argparse.Namespace)
_ALLOWED: dict[str, Any] = {
    **REBUILDERS,
    **{_name_of(kind): kind for kind in (*_PLAIN, *STORAGE_OF.values(), pathlib.PosixPath)},
    **{
        f"builtins.{k.__name__}": k
        for k in (set, frozenset, complex, bytes, bytearray, list, dict, int, float, range, slice)
    },
    **{f"torch.{name}": dtype for name, dtype in dtypes.BY_NAME.items()},
    "_codecs.encode": _latin1,
    "numpy.dtype": _NumpyDtype,
    "numpy.ndarray": _NumpyDtype,  # only ever handed to _reconstruct, and never called
    "numpy.core.multiarray.scalar": lambda kind, data: np.frombuffer(data, np.dtype(kind.dtype.str))[0],
    "numpy.core.multiarray._reconstruct": lambda *ignored: _NumpyArray(0),
}
_OURS = ("torch.Size", "torch.device", "torch.Tensor")
_OLD_NAMES = {"__builtin__": "builtins", "numpy._core.multiarray": "numpy.core.multiarray"}


@export("serialization.add_safe_globals")
def add_safe_globals(safe_globals: Iterable[Any]) -> None:
    for item in safe_globals:
        value, name = item if isinstance(item, tuple) else (item, _name_of(item))
        _ALLOWED.setdefault(name, value)


class Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], storage: Callable[[Any], Any], **options: Any) -> None:
        options.setdefault("encoding", "utf-8")
        super().__init__(file, **options)
        self.storage = storage

    def persistent_load(self, pid: Any) -> Any:
        return self.storage(pid)

    def find_class(self, module: str, name: str) -> Any:
        full = f"{_OLD_NAMES.get(module, module)}.{ {'long': 'int', 'xrange': 'range'}.get(name, name) }"
        if full in _ALLOWED or full in _OURS:
            return _ALLOWED.get(full) or NAMES[full]
        if layers := [value for value in NAMES.values() if _is_layer(value) and _name_of(value) == full]:
            return layers[0]
        raise pickle.UnpicklingError(
            f"the file asks for {full}, and the library loads only weights and data, never code. Save a "
            "state_dict, or pass a class that you trust to torch.serialization.add_safe_globals"
        )


def _is_layer(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, NAMES["torch.nn.Module"])
