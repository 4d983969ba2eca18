"""`torch.save`, in PyTorch's format: a zip file with one pickle, and one entry for each tensor's bytes."""

from __future__ import annotations

import contextlib
import io
import math
import os
import pickle
import zipfile
from collections import OrderedDict
from typing import IO, Any, NamedTuple

from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.core.views import contiguous_strides
from tensorparity.compat.runtime import storages
from tensorparity.compat.runtime.host import replacing, to_stored


class _Entry(NamedTuple):
    key: str
    tensor: Tensor


class _Pickler(pickle.Pickler):
    def __init__(self, file: IO[bytes], protocol: int) -> None:
        super().__init__(file, protocol)
        self.entries: dict[Any, _Entry] = {}

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Parameter):
            return storages._rebuild_parameter, (obj.detach(), obj.requires_grad, OrderedDict())
        if not isinstance(obj, Tensor):
            return NotImplemented
        place = obj if obj._memory is None else (obj._memory, obj._steps)  # tied weights are stored once
        entry = self.entries.setdefault(place, _Entry(str(len(self.entries)), obj))
        layout = 0, obj._shape, contiguous_strides(obj._shape)
        return storages._rebuild_tensor_v2, (entry, *layout, obj.requires_grad, OrderedDict())

    def persistent_id(self, obj: Any) -> Any:
        if type(obj) is not _Entry:
            return None
        return "storage", storages.STORAGE_OF[obj.tensor._dtype], obj.key, "cpu", math.prod(obj.tensor._shape)


@export("save", "serialization.save")
def save(
    obj: Any,
    f: str | os.PathLike[str] | IO[bytes],
    pickle_module: Any = pickle,
    pickle_protocol: int = 2,
    _use_new_zipfile_serialization: bool = True,
    _disable_byteorder_record: bool = False,
) -> None:
    refuse(
        "save",
        pickle_module=pickle_module is not pickle,
        _use_new_zipfile_serialization=not _use_new_zipfile_serialization,
        _disable_byteorder_record=_disable_byteorder_record,
    )
    pickler = _Pickler(structure := io.BytesIO(), pickle_protocol)
    pickler.dump(obj)
    opened = replacing(f) if isinstance(f, str | os.PathLike) else contextlib.nullcontext(f)
    with opened as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("archive/data.pkl", structure.getvalue())
        archive.writestr("archive/byteorder", "little")
        for key, tensor in pickler.entries.values():
            archive.writestr(f"archive/data/{key}", to_stored(tensor).tobytes())
        archive.writestr("archive/version", "3\n")
