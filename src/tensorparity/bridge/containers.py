"""Walks nested batches."""

import copy
import dataclasses
from collections import UserDict
from collections.abc import Callable
from functools import partial
from typing import Any


def map_leaves(change: Callable[[Any], Any], batch: Any) -> Any:
    """Rebuilds `batch` in containers of the same types, with `change` applied to all that they hold."""
    return _visit(change, (), batch)


def leaves(batch: Any) -> list[Any]:
    """All that `batch` holds, in order, each object once."""
    found: dict[int, Any] = {}
    map_leaves(lambda leaf: found.setdefault(id(leaf), leaf), batch)
    return list(found.values())


# Not a closure: a recursive one is a reference cycle, and would keep tensors alive until the next collection.
def _visit(change: Callable[[Any], Any], enclosing: tuple[int, ...], value: Any) -> Any:
    if not (isinstance(value, list | tuple | dict | UserDict) or _is_dataclass_instance(value)):
        return change(value)
    if id(value) in enclosing:
        raise ValueError(f"cannot convert a {type(value).__name__} that contains itself")
    visit = partial(_visit, change, (*enclosing, id(value)))
    return _rebuild_tuple(value, visit) if isinstance(value, tuple) else _rebuild_copy(value, visit)


def _is_dataclass_instance(value: object) -> bool:
    return dataclasses.is_dataclass(value) and not isinstance(value, type)


def _rebuild_tuple(original: tuple[Any, ...], visit: Callable[[Any], Any]) -> Any:
    items = [visit(item) for item in original]
    if all(new is old for new, old in zip(items, original, strict=True)):
        return original
    kind: Any = type(original)
    if hasattr(kind, "n_sequence_fields"):  # a named tuple written in C, such as torch.max's result
        return kind(items)
    rebuilt = tuple.__new__(kind, items)  # a subclass's own constructor may take anything
    if hasattr(original, "__dict__"):
        vars(rebuilt).update(vars(original))
    return rebuilt


def _rebuild_copy(original: Any, visit: Callable[[Any], Any]) -> Any:
    # A copy keeps what no constructor call could: a default factory, init=False fields, extra attributes.
    rebuilt = copy.copy(original)
    if isinstance(original, list):
        rebuilt[:] = [visit(item) for item in original]
    elif isinstance(original, dict | UserDict):
        for key, item in original.items():
            rebuilt[key] = visit(item)
    if _is_dataclass_instance(original):
        for field in dataclasses.fields(original):
            if hasattr(original, field.name):
                object.__setattr__(rebuilt, field.name, visit(getattr(original, field.name)))
    return rebuilt
