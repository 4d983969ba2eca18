"""`torch.load`: PyTorch's zip format, the format before it, and safetensors."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import pickle
import struct
import zipfile
from collections.abc import Callable
from typing import IO, Any

import numpy as np

from tensorparity.compat.core.errors import not_supported, refuse
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.runtime.host import stored_dtype
from tensorparity.compat.runtime.storages import Storage
from tensorparity.compat.runtime.unpickling import Unpickler

_OLD_MAGIC = 0x1950A86A20F9469CFC6C
Reader = Callable[[IO[bytes], Callable[[Any], Any]], Unpickler]


@export("load", "serialization.load")
def load(
    f: str | os.PathLike[str] | IO[bytes],
    map_location: Any = None,
    pickle_module: Any = None,
    *,
    weights_only: bool | None = None,
    mmap: bool | None = None,
    **pickle_load_args: Any,
) -> Any:
    del weights_only, mmap  # always weights only, and read in full
    refuse("load", pickle_module=pickle_module not in (None, pickle))
    if not (map_location is None or callable(map_location) or isinstance(map_location, dict)):
        torch.empty(0, device=map_location)  # raises for a device that is not there
    if isinstance(f, str | os.PathLike) and os.fspath(f).endswith(".safetensors"):
        return importlib.import_module("tensorparity.compat.safetensors_torch").load_file(f)
    reader = functools.partial(Unpickler, **pickle_load_args)
    with open(f, "rb") if isinstance(f, str | os.PathLike) else contextlib.nullcontext(f) as file:
        start = file.tell()
        is_zip = file.read(4) == b"PK\x03\x04"
        file.seek(start)
        try:
            return _from_zip(file, reader) if is_zip else _from_old_format(file, reader)
        except (zipfile.BadZipFile, struct.error, EOFError, KeyError, ValueError, TypeError) as error:
            name = getattr(file, "name", "the file")
            raise RuntimeError(f"{name} is not a whole PyTorch checkpoint: {error}") from error


def _from_zip(file: IO[bytes], reader: Reader) -> Any:
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        folder = names[0].partition("/")[0]
        if f"{folder}/constants.pkl" in names:
            raise not_supported("loading a TorchScript file", "save its state_dict")
        if f"{folder}/byteorder" in names and archive.read(f"{folder}/byteorder") != b"little":
            raise not_supported("loading a big-endian checkpoint")

        @functools.lru_cache(maxsize=4)  # the tensors of one storage mostly follow each other
        def read(key: str, kind: Any) -> Any:
            return np.frombuffer(archive.read(f"{folder}/data/{key}"), stored_dtype(kind.dtype))

        tensors: dict[str, Any] = {}
        with archive.open(f"{folder}/data.pkl") as structure:
            return reader(
                structure,
                lambda pid: Storage(pid[1].dtype, read(pid[2], pid[1]), tensors.setdefault(pid[2], {})),
            ).load()


def _from_old_format(file: IO[bytes], reader: Reader) -> Any:
    """Five pickles, then each storage's length and bytes. The fourth is read twice, first for the dtypes."""
    storages: dict[str, Storage] = {}

    def storage(pid: tuple[Any, ...]) -> Storage:
        if pid[0] != "storage" or any(pid[5:]):
            raise ValueError("it holds a whole model or a view of a storage, where a state_dict is needed")
        return storages.setdefault(pid[2], Storage(pid[1].dtype, None, {}))

    try:
        magic = reader(file, storage).load()
    except pickle.UnpicklingError:
        magic = None
    if not isinstance(magic, int) or magic != _OLD_MAGIC:
        raise ValueError("it begins neither as a zip file nor as PyTorch's old format")
    reader(file, storage).load()  # the version of the format
    reader(file, storage).load()  # facts of the machine
    structure = file.tell()
    reader(file, storage).load()
    for key in reader(file, storage).load():
        dtype, (count,) = storages[key].dtype, struct.unpack("<q", file.read(8))
        array = np.frombuffer(file.read(count * dtype.itemsize), stored_dtype(dtype), count)
        storages[key] = Storage(dtype, array, {})
    end = file.tell()
    file.seek(structure)
    result = reader(file, storage).load()
    file.seek(end)
    return result
