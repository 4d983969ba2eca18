"""Tensors pass between the workers and the judge as files, so that no process holds a copy of them all."""

from __future__ import annotations

import itertools
import math
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tensorparity.core.errors import InputError
from tensorparity.core.values import Array

LARGEST_TENSOR = 2**30  # elements
_MAPPED = 2**16


class Stored(NamedTuple):
    file: str
    offset: int
    storage: str
    shape: tuple[int, ...]
    dtype: str  # the framework's: bfloat16 is stored as float32

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def load(self) -> Array:
        if self.size > _MAPPED:
            return np.asarray(np.memmap(self.file, self.storage, "r", self.offset, self.shape))
        return np.fromfile(self.file, self.storage, self.size, offset=self.offset).reshape(self.shape)

    def rows(self, part: int, parts: int) -> Stored:
        if parts == 1:
            return self
        length = self.size // parts * np.dtype(self.storage).itemsize
        shape = self.shape[0] // parts, *self.shape[1:]
        return self._replace(offset=self.offset + part * length, shape=shape)


class Refusal(Exception):
    """Raised in a worker, for what the check cannot do. It is no error of the user's model."""


def require_within_limit(what: str, shape: Sequence[int]) -> None:
    if math.prod(shape) > LARGEST_TENSOR:
        raise Refusal(
            f"the {what} has the shape {tuple(shape)}, past the limit of {LARGEST_TENSOR} elements in one "
            "tensor; check a smaller batch or a narrower model"
        )


class Shelf:
    """One file, to which tensors are added."""

    def __init__(self, file: str) -> None:
        self._file, self._end = file, 0
        Path(file).touch()

    def put(self, array: Array, dtype: str = "") -> Stored:
        stored = Stored(self._file, self._end, array.dtype.name, array.shape, dtype or array.dtype.name)
        try:
            with open(self._file, "ab") as file:
                file.write(np.ascontiguousarray(array, array.dtype.name).reshape(-1).view("uint8").data)
                file.write(bytes(-array.nbytes % 16))
                self._end = file.tell()
        except OSError as error:
            raise Refusal(f"cannot write {self._file}: {error.strerror}; set TENSORPARITY_CACHE") from None
        return stored


def stored_by_name(sent: Mapping[str, Any]) -> dict[str, Stored]:
    """A message carries a named tuple as a plain one."""
    return {name: Stored(*fields) for name, fields in sent.items()}


class Scratch:
    """The folder of one check's shelves."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._numbers = folder, itertools.count()

    def new(self) -> str:
        return str(self.folder / f"{next(self._numbers)}.shelf")

    def put(self, arrays: Mapping[str, Array]) -> dict[str, Stored]:
        shelf = Shelf(self.new())
        return {name: shelf.put(array) for name, array in arrays.items()}

    def keep_only(self, groups: Iterable[Mapping[Any, Stored]]) -> None:
        kept = {stored.file for group in groups for stored in group.values()}
        for file in self.folder.glob("*.shelf"):
            if str(file) not in kept:
                file.unlink()

    def require_room(self, size: int) -> None:
        if (free := shutil.disk_usage(self.folder).free) < size:
            raise InputError(
                f"the check needs about {size >> 20} MB in {self.folder.parent}, which has {free >> 20}; "
                "set TENSORPARITY_CACHE to a folder with more room"
            )
