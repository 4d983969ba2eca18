"""Walks any nesting of tuples, lists, mappings and dataclasses, giving each part a path of names."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from tensorparity.core.values import MAX_NESTING
from tensorparity.port.shelf import Refusal


def walk(
    value: Any,
    visit: Callable[[Any, str], Any],
    tuple_keys: Callable[[str, list[Any]], list[Any]],
    is_leaf: Callable[[Any], bool],
    path: str = "",
    depth: int = 0,
) -> Any:
    """`value`, with each leaf replaced by what `visit` gives. A key, a field and an attribute read alike."""
    if depth > MAX_NESTING:
        raise Refusal(f"a result is nested past the limit of {MAX_NESTING} levels, at {path[:80]}")
    if is_leaf(value):
        return visit(value, path)

    def inner(key: Any, item: Any) -> Any:
        return walk(item, visit, tuple_keys, is_leaf, f"{path}[{key!r}]", depth + 1)

    if isinstance(value, (tuple, list)):
        keys = tuple_keys(path, list(getattr(value, "_fields", range(len(value)))))
        items = [inner(key, item) for key, item in zip(keys, value, strict=True)]
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        if isinstance(value, list):
            value[:] = items
            return value
        with contextlib.suppress(TypeError):  # a kind that cannot be built again is only read
            return getattr(value, "_make", type(value))(items)
        return value
    for key, item in list((value if isinstance(value, Mapping) else _attributes(value)).items()):
        if (new := inner(key, item)) is not item:
            with contextlib.suppress(TypeError, AttributeError):
                if isinstance(value, Mapping):
                    value[key] = new  # type: ignore[index]
                else:
                    object.__setattr__(value, key, new)
    return value


def is_container(value: Any) -> bool:
    return isinstance(value, (tuple, list, Mapping)) or (
        dataclasses.is_dataclass(value) and not isinstance(value, type)
    )


def _attributes(value: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    return {name: item for name, item in vars(value).items() if not name.startswith("_")}
