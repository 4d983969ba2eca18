"""A tensor as bytes on the host, for files, pickles and copies."""

from __future__ import annotations

import contextlib
import copy
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.operands import from_array
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor, constant


def stored_dtype(dtype: dtypes.dtype) -> Any:
    """NumPy has no bfloat16, which is the upper half of a float32."""
    return np.dtype("uint16" if dtype is dtypes.bfloat16 else dtype.name).newbyteorder("<")


def to_stored(tensor: Tensor) -> Any:
    values = constant(tensor).cpu()
    if tensor._dtype is dtypes.bfloat16:
        return np.asarray(values.float().numpy().view("uint32") >> 16, stored_dtype(tensor._dtype))
    return np.asarray(values.numpy(), stored_dtype(tensor._dtype), order="C")


def from_stored(array: Any, dtype: dtypes.dtype) -> Tensor:
    if dtype is dtypes.bfloat16:
        array = np.asarray(array.astype("uint32") << 16, "uint32").view("float32")
    return from_array(array, dtype)


def own_attributes(tensor: Tensor) -> dict[str, Any]:
    """What the user has set on it."""
    return {name: value for name, value in vars(tensor).items() if name not in Tensor.__annotations__}


def _of_kind(kind: type[Tensor], values: Tensor, requires_grad: bool) -> Tensor:
    if issubclass(kind, Parameter):
        return Parameter.__new__(kind, values, requires_grad)
    return values.requires_grad_(requires_grad)


def _unpickled(
    kind: type[Tensor], array: Any, dtype: str, requires_grad: bool, own: dict[str, Any]
) -> Tensor:
    tensor = _of_kind(kind, from_stored(array, dtypes.BY_NAME[dtype]), requires_grad)
    vars(tensor).update(own)
    return tensor


@export("Tensor.__reduce_ex__")
def pickled(self: Tensor, protocol: int) -> tuple[Any, ...]:
    del protocol
    return _unpickled, (
        type(self),
        to_stored(self),
        self._dtype.name,
        self.requires_grad,
        own_attributes(self),
    )


@export("Tensor.__deepcopy__")
def deep_copy(self: Tensor, memo: dict[int, Any]) -> Tensor:
    if not self.is_leaf:
        raise RuntimeError("only a leaf tensor can be deep-copied: detach() it first")
    result = memo[id(self)] = _of_kind(type(self), constant(self), self.requires_grad)
    vars(result).update(copy.deepcopy(own_attributes(self), memo))
    if not isinstance(self, Parameter):
        result._grad = copy.deepcopy(self._grad, memo)
    return result


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise RuntimeError(f"cannot save {path}: the folder {target.parent} does not exist")
    if target.exists() and not target.is_file():  # such as /dev/null, which must not be replaced
        with target.open("wb") as file:
            yield file
        return
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".saving-") as folder:
        unfinished = Path(folder, target.name)
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            unfinished.chmod(target.stat().st_mode)
        unfinished.replace(target)
