"""Stands for `safetensors.torch`, whose own code reads a PyTorch tensor's memory by its address."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.runtime.host import from_stored, replacing, stored_dtype, to_stored

_CODES = "BOOL U8 I8 I16 I32 I64 F16 BF16 F32 F64 C64".split()
_DTYPE_OF = dict(zip(_CODES, dtypes.BY_NAME.values(), strict=False))
File = str | os.PathLike[str]


def load(data: bytes) -> dict[str, Tensor]:
    tensors, entries = {}, sorted(safetensors.deserialize(data), reverse=True)  # type: ignore[no-untyped-call]
    del data
    while entries:
        name, entry = entries.pop()
        if (dtype := _DTYPE_OF.get(entry["dtype"])) is None:
            raise not_supported(f"the dtype {entry['dtype']} of {name}")
        tensors[name] = from_stored(
            np.frombuffer(entry["data"], stored_dtype(dtype)).reshape(entry["shape"]), dtype
        )
    return tensors


def load_file(filename: File, device: Any = "cpu") -> dict[str, Tensor]:
    return {name: tensor.to(device) for name, tensor in load(Path(filename).read_bytes()).items()}


def save(tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    if halves := [name for name, tensor in tensors.items() if tensor.dtype is dtypes.bfloat16]:
        raise not_supported(f"saving the bfloat16 tensor {halves[0]} as safetensors", "use torch.save")
    return safetensors.numpy.save({name: to_stored(tensor) for name, tensor in tensors.items()}, metadata)


def save_file(tensors: dict[str, Tensor], filename: File, metadata: dict[str, str] | None = None) -> None:
    with replacing(filename) as file:
        file.write(save(tensors, metadata))


def __getattr__(name: str) -> Any:
    raise not_supported(f"safetensors.torch.{name}")
