"""Weights and inputs in safetensors files. Only the calling process needs that package, and no worker."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from tensorparity.core.errors import InputError
from tensorparity.core.outputs import claim_output, write_output
from tensorparity.core.values import Array

_LAYOUT = "tensorparity_layout"
_OURS = re.compile(rb'.{8}\{"__metadata__":\{[^}]*"' + _LAYOUT.encode(), re.DOTALL)


def read_safetensors(path: Path) -> dict[str, Array]:
    """bfloat16 comes as float32."""
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            if (layout := (file.metadata() or {}).get(_LAYOUT, "torch")) != "torch":
                raise InputError(f"{path} is already converted for {layout}; give the PyTorch checkpoint")
            dtypes = {name: file.get_slice(name).get_dtype() for name in file.keys()}  # noqa: SIM118
            arrays = {name: file.get_tensor(name) for name, dtype in dtypes.items() if dtype != "BF16"}
        deserialize: Any = safetensors.deserialize
        for name, raw in deserialize(path.read_bytes()) if len(arrays) < len(dtypes) else ():
            if name not in arrays:
                bits = np.frombuffer(raw["data"], "<u2").astype(np.uint32) << 16
                arrays[name] = bits.view(np.float32).reshape(raw["shape"])
    except (safetensors.SafetensorError, TypeError, AttributeError) as error:  # NumPy lacks the dtype
        raise InputError(f"{path} cannot be read as safetensors: {error}") from None
    return arrays


def claim_safetensors(path: Path) -> None:
    if path.suffix != ".safetensors":
        raise InputError(f"{path}: weights are written as safetensors, so end the name in .safetensors")
    claim_output(path, _OURS)


def write_safetensors(path: Path, arrays: Mapping[str, Array], layout: str) -> None:
    """`layout` is the framework whose names and layouts the arrays have."""
    claim_safetensors(path)
    packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    metadata = {_LAYOUT: layout} | ({"format": "pt"} if layout == "torch" else {})
    write_output(path, safetensors.numpy.save(packed, metadata))
