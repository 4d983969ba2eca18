"""`nn.utils.parametrize`: a tensor of a module becomes a function of others."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator, Sequence
from typing import Any

from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor, recording
from tensorparity.compat.nn.containers import ModuleDict, ModuleList
from tensorparity.compat.nn.module import Module

_caches: list[dict[tuple[Module, str], Tensor]] = []


@export("nn.utils.parametrize.cached")
@contextlib.contextmanager
def cached() -> Iterator[None]:
    _caches.append(_caches[-1] if _caches else {})
    try:
        yield
    finally:
        _caches.pop()


def _inverted(parametrization: Module, value: Any) -> Any:
    """Without an inverse, the value stays."""
    with recording(False), contextlib.suppress(NotImplementedError):
        if hasattr(parametrization, "right_inverse"):
            return parametrization.right_inverse(value)
    return value


def _hold(module: Module, name: str, tensor: Tensor, like: Tensor) -> None:
    if isinstance(like, Parameter):
        own = tensor if isinstance(tensor, Parameter) else Parameter(tensor, like.requires_grad)
        module.register_parameter(name, own)
    else:
        module.register_buffer(name, tensor)


def _require_like(found: Any, expected: Tensor) -> None:
    if not isinstance(found, Tensor) or (found._shape, found._dtype) != (expected._shape, expected._dtype):
        raise ValueError(
            f"a parametrization must give a {expected._dtype} tensor of {expected.shape}, unless unsafe"
        )


@export("nn.utils.parametrize.ParametrizationList")
class ParametrizationList(ModuleList):
    def __init__(self, modules: Sequence[Module], original: Tensor, unsafe: bool = False) -> None:
        if not modules:
            raise ValueError("a ParametrizationList needs at least one module")
        super().__init__(modules)
        before, parts = original.detach(), self._through_inverses(original)
        self.unsafe, self.is_tensor = unsafe, isinstance(parts, Tensor)
        self.ntensors = 1 if self.is_tensor else len(parts)
        if self.is_tensor and parts is not original:
            original.data = parts  # an optimizer may already hold this tensor
        for name, part in zip(self._original_names(), [original] if self.is_tensor else parts, strict=True):
            _hold(self, name, part, original)
        if not unsafe:
            _require_like(self(), before)

    def _original_names(self) -> list[str]:
        return ["original"] if self.is_tensor else [f"original{at}" for at in range(self.ntensors)]

    def _through_inverses(self, value: Any) -> Any:
        for parametrization in reversed(self):
            value = _inverted(parametrization, value)
        return value

    def right_inverse(self, value: Tensor) -> None:
        for parametrization in self:
            if not hasattr(parametrization, "right_inverse"):
                raise RuntimeError(f"{parametrization._get_name()} has no right_inverse")
        parts = self._through_inverses(value)
        for name, part in zip(self._original_names(), [parts] if self.is_tensor else parts, strict=True):
            getattr(self, name).data = part

    def forward(self) -> Tensor:
        first, *others = self
        value = first(*(getattr(self, name) for name in self._original_names()))
        for parametrization in others:
            value = parametrization(value)
        return value


def _computed(name: str) -> property:
    def read(module: Module) -> Tensor:
        cache = _caches[-1] if _caches else {}
        if (module, name) not in cache:
            cache[module, name] = module.parametrizations[name]()
        return cache[module, name]

    return property(read, lambda module, value: module.parametrizations[name].right_inverse(value))


def _own_class(original: type, names: Sequence[str]) -> Any:
    """A property belongs to a class, so a parametrized module gets one of its own."""

    def deepcopy(module: Module, memo: dict[int, Any]) -> Module:
        replica = memo[id(module)] = object.__new__(type(module))
        vars(replica).update(copy.deepcopy(vars(module), memo))
        return replica

    def getstate(module: Module) -> Any:
        raise RuntimeError(f"a {module._get_name()} cannot be pickled: save its state_dict()")

    members = {"__deepcopy__": deepcopy, "__getstate__": getstate} | {name: _computed(name) for name in names}
    return type(f"Parametrized{original.__name__}", (original,), members)


@export("nn.utils.parametrize.is_parametrized")
def is_parametrized(module: Module, tensor_name: str | None = None) -> bool:
    held = getattr(module, "parametrizations", None)
    return isinstance(held, ModuleDict) and (len(held) > 0 if tensor_name is None else tensor_name in held)


@export("nn.utils.parametrize.type_before_parametrizations")
def type_before_parametrizations(module: Module) -> type:
    return type(module).__bases__[0] if is_parametrized(module) else type(module)


@export("nn.utils.parametrize.register_parametrization")
def register_parametrization(
    module: Module, tensor_name: str, parametrization: Module, *, unsafe: bool = False
) -> Module:
    parametrization.train(module.training)
    if is_parametrized(module, tensor_name):
        if not unsafe:
            value = getattr(module, tensor_name)
            _require_like(parametrization(value), value)
        module.parametrizations[tensor_name].append(parametrization).unsafe |= unsafe
        return module
    if tensor_name not in module._parameters | module._buffers:
        raise ValueError(f"{module._get_name()} has no parameter or buffer {tensor_name!r}")
    chain = ParametrizationList([parametrization], getattr(module, tensor_name), unsafe)
    original = type_before_parametrizations(module)
    delattr(module, tensor_name)
    if not is_parametrized(module):
        module.parametrizations = ModuleDict()
    module.parametrizations[tensor_name] = chain
    module.__class__ = _own_class(original, list(module.parametrizations))
    return module


@export("nn.utils.parametrize.remove_parametrizations")
def remove_parametrizations(module: Module, tensor_name: str, leave_parametrized: bool = True) -> Module:
    if not is_parametrized(module, tensor_name):
        raise ValueError(f"{tensor_name!r} of this {module._get_name()} is not parametrized")
    chain, original = module.parametrizations[tensor_name], type_before_parametrizations(module)
    if not (chain.is_tensor or leave_parametrized):
        raise ValueError("a tensor that is made of several can only be left parametrized")
    kept = like = chain.original if chain.is_tensor else chain.original0
    if not chain.is_tensor:
        kept = chain().detach()
    elif leave_parametrized:
        kept.data = chain()
    del module.parametrizations[tensor_name]
    names = list(module.parametrizations)
    module.__class__ = _own_class(original, names) if names else original
    if not names:
        del module.parametrizations
    _hold(module, tensor_name, kept, like)
    return module
