"""The batches of a check: arrays, a loader's tensors, files, or drawn numbers."""

from __future__ import annotations

import itertools
import math
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tensorparity.core.errors import InputError
from tensorparity.core.values import DTYPES, Array
from tensorparity.engine.checkpoints import read_safetensors
from tensorparity.port.places import Arrays
from tensorparity.port.shelf import LARGEST_TENSOR

INPUT_FORMS = (
    "a .npy, .npz or .safetensors file, a shape of normal floats (8x3x32x32), or of integers below N (8:N)"
)


def named_arrays(given: Any) -> Arrays:
    """Positional inputs are named by their position."""
    listed = given if isinstance(given, (tuple, list)) else [given]
    arrays = {}
    for name, value in (given if isinstance(given, Mapping) else dict(enumerate(listed))).items():
        if hasattr(value, "detach") and hasattr(value, "numpy"):  # as a framework's own loader gives it
            value = value.detach().cpu().numpy()
        if not isinstance(value, (np.ndarray, np.generic)) or value.dtype.name not in DTYPES:
            kind = (
                f"an array of {value.dtype}" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"
            )
            raise InputError(f"input {name} is {kind}; give NumPy arrays of numbers: one, a list or a dict")
        _require_within_limit(f"input {name}", value.shape)
        arrays[str(name)] = np.asarray(value)
    return arrays


def first_batches(batches: Any, count: int) -> Iterator[Arrays]:
    if isinstance(batches, (Mapping, np.ndarray)) or not hasattr(batches, "__iter__"):
        raise InputError(
            f"batches is a {type(batches).__name__}; give a list of batches, a loader or its name"
        )
    return map(named_arrays, itertools.islice(batches, count))


def read_inputs(texts: list[str], seed: int) -> Arrays:
    """A safetensors file has no order, so its tensors are passed by name. All others go by position."""
    random = np.random.default_rng(seed)
    positional: list[Array] = []
    named: Arrays = {}
    for text in texts:
        if drawn := re.fullmatch(r"(\d+(?:x\d+)*)(?::([1-9]\d{0,15}))?", text):
            shape = [int(size) for size in drawn[1].split("x")]
            _require_within_limit(f"--input {text}", [max(size, 1) for size in shape])
            positional.append(
                random.integers(int(drawn[2]), size=shape)
                if drawn[2]
                else random.standard_normal(shape, "float32")
            )
        elif text.lower().endswith(".safetensors"):
            named |= read_safetensors(Path(text).expanduser())
        else:
            positional += _read_numpy(text)
    return {str(position): array for position, array in enumerate(positional)} | named


def cut_into_batches(arrays: Arrays, size: int) -> Iterator[Arrays]:
    """Along the first axis. The last batch may be shorter."""
    lengths = {name: len(array) if array.ndim else None for name, array in arrays.items()}
    if size < 1:
        raise InputError("--batch-size must be 1 or more")
    if len(set(lengths.values())) != 1 or None in lengths.values():
        shapes = ", ".join(f"input {name} has the shape {array.shape}" for name, array in arrays.items())
        raise InputError(f"--batch-size needs inputs with as many rows as each other, and {shapes}")
    starts = range(0, next(iter(lengths.values())) or 1, size)
    return ({name: array[start : start + size] for name, array in arrays.items()} for start in starts)


def _read_numpy(text: str) -> list[Array]:
    try:
        loaded = np.load(Path(text).expanduser(), mmap_mode="r")
        return [loaded] if isinstance(loaded, np.ndarray) else list(loaded.values())
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        reason = (
            "it is no file of NumPy's numbers" if "pickle" in str(error) or "objects" in str(error) else error
        )
        raise InputError(f"--input {text}: {reason}. Give {INPUT_FORMS}") from None


def _require_within_limit(what: str, shape: Any) -> None:
    if math.prod(shape) > LARGEST_TENSOR:
        raise InputError(f"{what} is past the limit of {LARGEST_TENSOR} elements in one tensor")
