"""The part of `Module` that holds parameters, buffers and submodules, and walks through them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor

_TABLES = ("_parameters", "_buffers", "_modules")


class _MarkedTensor(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tensor) and "_is_buffer" in vars(instance)


@export("nn.Buffer", "nn.parameter.Buffer")
class Buffer(metaclass=_MarkedTensor):
    def __new__(cls, data: Tensor | None = None, *, persistent: bool = True) -> Any:
        buffer = torch.empty(0) if data is None else data.detach().requires_grad_(data.requires_grad)
        vars(buffer).update(_is_buffer=True, persistent=persistent)
        return buffer


def dotted(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


def _require(value: Any, kind: type, role: str, name: str) -> None:
    if value is not None and not isinstance(value, kind):
        expected = "Module" if kind is Members else kind.__name__
        raise TypeError(
            f"cannot assign a {type(value).__name__} as {role} {name!r}: expected a {expected} or None"
        )


class Members:
    _parameters: dict[str, Any]
    _buffers: dict[str, Any]
    _modules: dict[str, Any]
    _non_persistent_buffers_set: set[str]

    def __getattr__(self, name: str) -> Any:
        own = self.__dict__
        if "_parameters" in own:
            for table in (own["_parameters"], own["_modules"], own["_buffers"]):
                if name in table:
                    return table[name]
        return object.__getattribute__(self, name)  # raises; for a property, that property's own error

    def __setattr__(self, name: str, value: Any) -> None:
        own = self.__dict__
        if isinstance(value, Parameter):
            _make_way(self, name, "_parameters")
            self.register_parameter(name, value)
        elif name in own.get("_parameters", ()):
            self.register_parameter(name, value)
        elif isinstance(value, Members) or name in own.get("_modules", ()):
            _require(value, Members, "child module", name)
            _make_way(self, name, "_modules")
            self._modules[name] = value
        elif isinstance(value, Buffer):
            _make_way(self, name, "_buffers")
            Members.register_buffer(self, name, value, vars(value)["persistent"])  # type: ignore[arg-type]
        elif name in own.get("_buffers", ()):
            _require(value, Tensor, "buffer", name)
            self._buffers[name] = value
        else:
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        for table in _TABLES:
            if name in self.__dict__.get(table, ()):
                del self.__dict__[table][name]
                self._non_persistent_buffers_set.discard(name)
                return
        super().__delattr__(name)

    def __dir__(self) -> list[str]:
        names = {*super().__dir__(), *self._parameters, *self._buffers, *self._modules}
        return sorted(name for name in names if not name[0].isdigit())

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        _register(self, "_parameters", "parameter", Parameter, name, param)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        _register(self, "_buffers", "buffer", Tensor, name, tensor)
        unsaved = self._non_persistent_buffers_set
        (unsaved.discard if persistent else unsaved.add)(name)

    def add_module(self, name: str, module: Members | None) -> None:
        _register(self, "_modules", "module", Members, name, module)

    def register_module(self, name: str, module: Members | None) -> None:
        self.add_module(name, module)

    def get_submodule(self, target: str) -> Any:
        module = self
        for name in target.split(".") if target else ():
            module = getattr(module, name)
            if not isinstance(module, Members):
                raise AttributeError(f"{name!r} in {target!r} is not a Module")
        return module

    def set_submodule(self, target: str, module: Members, strict: bool = False) -> None:
        if not target or not isinstance(module, Members):
            raise ValueError("set_submodule takes a name that is not empty, and a Module")
        path, _, name = target.rpartition(".")
        parent = self.get_submodule(path)
        if strict or hasattr(parent, name):
            parent.get_submodule(name)
        setattr(parent, name, module)

    def get_parameter(self, target: str) -> Parameter:
        path, _, name = target.rpartition(".")
        if not isinstance(found := getattr(self.get_submodule(path), name), Parameter):
            raise AttributeError(f"{target!r} is not a Parameter")
        return found

    def get_buffer(self, target: str) -> Tensor:
        path, _, name = target.rpartition(".")
        if name not in (buffers := self.get_submodule(path)._buffers):
            raise AttributeError(f"{target!r} is not a buffer")
        return buffers[name]

    def _named_members(
        self,
        get_members_fn: Callable[[Any], Iterable[tuple[str, Any]]],
        prefix: str = "",
        recurse: bool = True,
        remove_duplicate: bool = True,
    ) -> Iterator[tuple[str, Any]]:
        seen: dict[int, Any] = {}
        owners = self.named_modules(None, prefix, remove_duplicate) if recurse else [(prefix, self)]
        for path, owner in owners:
            for name, member in get_members_fn(owner):
                if member is not None and not (remove_duplicate and id(member) in seen):
                    seen[id(member)] = member
                    yield dotted(path, name), member

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        return self._named_members(lambda owner: owner._parameters.items(), prefix, recurse, remove_duplicate)

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        return (parameter for _, parameter in self.named_parameters(recurse=recurse))

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        return self._named_members(lambda owner: owner._buffers.items(), prefix, recurse, remove_duplicate)

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def named_children(self) -> Iterator[tuple[str, Any]]:
        return self._named_members(lambda owner: owner._modules.items(), recurse=False)

    def children(self) -> Iterator[Any]:
        return (child for _, child in self.named_children())

    def named_modules(
        self, memo: set[Any] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        memo = set() if memo is None else memo
        if self in memo:
            return
        if remove_duplicate:
            memo.add(self)
        yield prefix, self
        for name, child in self._modules.items():
            if child is not None:
                yield from child.named_modules(memo, dotted(prefix, name), remove_duplicate)

    def modules(self, remove_duplicate: bool = True) -> Iterator[Any]:
        return (module for _, module in self.named_modules(remove_duplicate=remove_duplicate))


def _table(module: Members, table: str) -> dict[str, Any]:
    if table not in module.__dict__:
        raise AttributeError(f"cannot assign {table[1:]} before Module.__init__() call")
    return module.__dict__[table]


def _make_way(module: Members, name: str, table: str) -> None:
    if name not in _table(module, table):
        for holder in (module.__dict__, module._parameters, module._buffers, module._modules):
            holder.pop(name, None)
        module._non_persistent_buffers_set.discard(name)


def _register(module: Members, table: str, role: str, kind: type, name: str, value: Any) -> None:
    held = _table(module, table)
    if not isinstance(name, str):
        raise TypeError(f"a {role}'s name must be a string, not {type(name).__name__}")
    if not name or "." in name:
        raise KeyError(f"a {role}'s name cannot be empty or contain a dot: {name!r}")
    if name not in held and hasattr(module, name):
        raise KeyError(f"attribute {name!r} already exists")
    _require(value, kind, role, name)
    held[name] = value
