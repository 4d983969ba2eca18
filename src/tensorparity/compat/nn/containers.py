"""Modules that hold other modules."""

from __future__ import annotations

import itertools
import operator
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from tensorparity.compat.nn.module import Module, layer, outline


def position(index: Any, length: int) -> int:
    if not -length <= (index := operator.index(index)) < length:
        raise IndexError(f"index {index} is out of range for {length} items")
    return index % length


def pairs_of(items: Any) -> list[tuple[Any, Any]]:
    """Of a mapping, a container that is like one, or a sequence of pairs."""
    if not isinstance(items, Iterable):
        raise TypeError(f"expected a mapping or pairs of a key and a value, not {type(items).__name__}")
    return [(key, value) for key, value in (items.items() if hasattr(items, "items") else items)]


class ModuleSequence(Module):
    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._modules.values())

    def _name_at(self, index: int) -> str:
        return list(self._modules)[position(index, len(self._modules))]

    def __setitem__(self, idx: int, module: Module) -> None:
        setattr(self, self._name_at(idx), module)

    def __delitem__(self, idx: int | slice) -> None:
        kept = list(self._modules.values())
        del kept[idx]
        self._renumber(kept)

    def _renumber(self, modules: list[Any]) -> None:
        self._modules = {str(at): module for at, module in enumerate(modules)}

    def append(self, module: Module) -> Self:
        self.add_module(str(len(self)), module)
        return self

    def _extend(self, modules: Iterable[Module]) -> Self:
        for module in list(modules):
            self.append(module)
        return self

    def _insert(self, index: int, module: Module) -> Self:
        if not isinstance(module, Module):
            raise TypeError(f"expected a Module, not {type(module).__name__}")
        if not -len(self) <= index <= len(self):
            raise IndexError(f"index {index} is out of range for {len(self)} items")
        modules = list(self._modules.values())
        modules.insert(index, module)
        self._renumber(modules)
        return self

    def pop(self, key: int | slice) -> Any:
        found = self[key]
        del self[key]
        return found

    def __getitem__(self, idx: int | slice) -> Any:
        return self._part(idx) if isinstance(idx, slice) else self._modules[self._name_at(idx)]


@layer("container")
class Sequential(ModuleSequence):
    def __init__(self, *args: Any) -> None:
        super().__init__()
        is_named = len(args) == 1 and isinstance(args[0], OrderedDict)
        for name, module in args[0].items() if is_named else ((str(at), m) for at, m in enumerate(args)):
            self.add_module(name, module)

    def forward(self, input: Any) -> Any:
        for module in self:
            input = module(input)
        return input

    def _part(self, part: slice) -> Self:
        return type(self)(OrderedDict(list(self._modules.items())[part]))

    def insert(self, index: int, module: Module) -> Self:
        return self._insert(index, module)

    def extend(self, sequential: Iterable[Module]) -> Self:
        return self._extend(sequential)

    def __add__(self, other: Sequential) -> Sequential:
        return Sequential(*self).__iadd__(other)

    def __iadd__(self, other: Sequential) -> Self:
        if not isinstance(other, Sequential):
            raise ValueError(f"only a Sequential can be added to a Sequential, not a {type(other).__name__}")
        return self._extend(other)

    def __mul__(self, other: int) -> Sequential:
        return Sequential(*self).__imul__(other)

    __rmul__ = __mul__

    def __imul__(self, other: int) -> Self:
        if operator.index(other) <= 0:
            raise ValueError(f"a Sequential cannot be repeated {other} times")
        return self._extend(list(self) * (other - 1))


@layer("container")
class ModuleList(ModuleSequence):
    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        if modules is not None:
            self._extend(modules)

    def _part(self, part: slice) -> Self:
        return type(self)(list(self._modules.values())[part])

    def insert(self, index: int, module: Module) -> None:
        self._insert(index, module)

    def extend(self, modules: Iterable[Module]) -> Self:
        return self._extend(modules)

    __iadd__ = extend

    def __add__(self, other: Iterable[Module]) -> ModuleList:
        return ModuleList([*self, *other])

    def __repr__(self) -> str:
        lines, start = [], 0
        for text, run in itertools.groupby(map(repr, self)):
            count = len(list(run))
            lines.append(
                (f"{start}-{start + count - 1}", f"{count} x {text}") if count > 1 else (str(start), text)
            )
            start += count
        return outline(self, lines)


@layer("container")
class ModuleDict(Module):
    def __init__(self, modules: Mapping[str, Module] | None = None) -> None:
        super().__init__()
        if modules is not None:
            self.update(modules)

    def __getitem__(self, key: str) -> Any:
        return self._modules[key]

    def __setitem__(self, key: str, module: Module) -> None:
        self.add_module(key, module)

    def __delitem__(self, key: str) -> None:
        del self._modules[key]

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def __contains__(self, key: str) -> bool:
        return key in self._modules

    def clear(self) -> None:
        self._modules.clear()

    def pop(self, key: str) -> Any:
        return self._modules.pop(key)

    def keys(self) -> Iterable[str]:
        return self._modules.keys()

    def items(self) -> Iterable[tuple[str, Any]]:
        return self._modules.items()

    def values(self) -> Iterable[Any]:
        return self._modules.values()

    def update(self, modules: Mapping[str, Module]) -> None:
        for key, module in pairs_of(modules):
            self[key] = module
