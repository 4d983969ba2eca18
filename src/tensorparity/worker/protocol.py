"""What the suite and a worker say to each other: JSON, followed by the bytes of its arrays."""

from __future__ import annotations

import json
import math
import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tensorparity.core.values import MAX_NESTING, Tensor

HEADER = struct.Struct("<QQ")  # the lengths of the JSON and of the bytes


@dataclass(frozen=True)
class Program:
    """Source text that defines `case`, and the rewrites that it may call."""

    source: str
    rewrites: tuple[tuple[str, tuple[tuple[str, str], ...]], ...] = ()  # (source, ((api, expression), ...))
    writes: bool = False  # whether it may change its inputs
    lives: str | None = None  # where its results should be, if not on the worker's device
    library: str = ""  # a framework, if `torch` is to be `tensorparity.compat` on it
    takes_rank_one: bool = False  # for an input of rank 0, where the framework has none


@dataclass(slots=True)
class Observation:
    """What one call did.

    `status` is `returned`, `raises`, `missing`, `crashes` or `timeout`; or `not_run` where the framework
    cannot hold the input, or `fault` where the machine or the harness failed.
    """

    status: str = "returned"
    message: str = ""
    leaves: dict[str, Tensor] = field(default_factory=dict)  # by path: "", "[0]", "['loss']"
    changed: dict[str, Tensor] = field(default_factory=dict)  # inputs that the call wrote to
    misplaced: dict[str, str] = field(default_factory=dict)  # leaves on another device
    used: list[str] = field(default_factory=list)  # the APIs whose rewrites ran
    gradient: Observation | None = None  # its leaves are named after the inputs


def pack(value: Any, depth: int = 0) -> Any:
    """Tag the Python values that JSON would change."""
    if depth > MAX_NESTING:
        raise ValueError(f"an input is nested past the limit of {MAX_NESTING} levels")
    if isinstance(value, tuple):
        return {"$tuple": [pack(item, depth + 1) for item in value]}
    if isinstance(value, list):
        return [pack(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {key: pack(item, depth + 1) for key, item in value.items()}
    return {"$complex": [value.real, value.imag]} if isinstance(value, complex) else value


def encode(message: Any) -> bytes:
    blobs: list[bytes] = []
    offset = 0

    def describe(value: Any) -> Any:
        nonlocal offset
        if isinstance(value, np.ndarray):
            return {"$array": Tensor(value, "")}
        if not isinstance(value, Tensor):
            raise TypeError(f"cannot send a {type(value).__name__} to a worker")
        array, start = value.array, offset
        blobs.append(array.tobytes() + bytes(-array.nbytes % 16))  # padding keeps the next one aligned
        offset += len(blobs[-1])
        return {"$tensor": [value.dtype, array.dtype.str, array.shape, start, value.strided]}

    text = json.dumps(message, default=describe, check_circular=False).encode()
    return b"".join([HEADER.pack(len(text), offset), text, *blobs])


def decode(text: bytes, blob: bytes) -> Any:
    def restore(item: dict[str, Any]) -> Any:
        if "$tensor" in item:
            dtype, storage, shape, start, strided = item["$tensor"]
            return Tensor(
                np.frombuffer(blob, storage, math.prod(shape), start).reshape(shape), dtype, strided
            )
        if "$array" in item:
            return item["$array"].array
        if "$tuple" in item:
            return tuple(item["$tuple"])
        return complex(*item["$complex"]) if "$complex" in item else item

    return json.loads(text, object_hook=restore)
