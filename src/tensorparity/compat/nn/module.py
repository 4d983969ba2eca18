"""`nn.Module`: its modes, conversions and text, on top of its members, calls and state."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export_value
from tensorparity.compat.core.tensor import Tensor, recording
from tensorparity.compat.nn.state import Stateful

Class = TypeVar("Class", bound=type)

_HOOK_TABLES = """_backward_pre_hooks _backward_hooks _forward_hooks _forward_hooks_with_kwargs
    _forward_hooks_always_called _forward_pre_hooks _forward_pre_hooks_with_kwargs _state_dict_hooks
    _state_dict_pre_hooks _load_state_dict_pre_hooks _load_state_dict_post_hooks""".split()


def layer(home: str) -> Callable[[Class], Class]:
    """Exports a class from `torch.nn.modules.HOME`, and a public one also from the two packages above."""

    def register(cls: Class) -> Class:
        above = () if cls.__name__.startswith("_") else ("nn", "nn.modules")
        return export_value(cls, *(f"{path}.{cls.__name__}" for path in (*above, f"nn.modules.{home}")))

    return register


@layer("module")
class Module(Stateful):
    training: bool
    call_super_init = False
    dump_patches = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if (args or kwargs) and not self.call_super_init:
            raise TypeError(f"{type(self).__name__}.__init__() takes no arguments")
        self.__dict__.update(
            {name: OrderedDict() for name in _HOOK_TABLES},
            training=True,
            _parameters={},
            _buffers={},
            _modules={},
            _non_persistent_buffers_set=set(),
            _is_full_backward_hook=None,
        )
        if self.call_super_init:
            super().__init__(*args, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__.copy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)

    def train(self, mode: bool = True) -> Self:
        if not isinstance(mode, bool):
            raise ValueError(f"the training mode must be True or False, not {mode!r}")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        for parameter in self.parameters():
            parameter.requires_grad_(requires_grad)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        for parameter in self.parameters():
            if set_to_none:
                parameter._grad = None
            elif parameter._grad is not None:
                parameter._grad.detach_().zero_()

    def apply(self, fn: Callable[[Any], Any]) -> Self:
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        for child in self.children() if recurse else ():
            child._apply(fn)
        for parameter in self._parameters.values():
            for tensor in () if parameter is None else (parameter, parameter._grad):
                with recording(False):
                    converted = None if tensor is None else fn(tensor)
                if converted is not tensor:
                    tensor.data = converted
        for name, buffer in self._buffers.items():
            if buffer is not None:
                self._buffers[name] = fn(buffer)
        return self

    def to(self, *args: Any, **kwargs: Any) -> Self:
        layout = kwargs.pop("memory_format", None)
        probe = torch.empty(0, dtype=dtypes.bool_).to(*args, **kwargs)
        given = [*args, *kwargs.values()]
        dtype = probe._dtype if any(isinstance(value, dtypes.dtype | Tensor) for value in given) else None
        if dtype is not None and dtype.kind < dtypes.FLOATING:
            raise TypeError(f"Module.to takes only floating or complex dtypes, not {dtype}")

        def convert(tensor: Tensor) -> Tensor:
            tensor = tensor.to(probe.device, dtype if tensor._dtype.kind >= dtypes.FLOATING else None)
            return tensor.to(memory_format=layout) if layout and len(tensor._shape) in (4, 5) else tensor

        return self._apply(convert)

    def to_empty(self, *, device: Any, recurse: bool = True) -> Self:
        return self._apply(lambda tensor: torch.empty_like(tensor, device=device), recurse)

    def cpu(self) -> Self:
        return self._apply(lambda tensor: tensor.cpu())

    def cuda(self, device: Any = None) -> Self:
        return self._apply(lambda tensor: tensor.cuda(device))

    def _with_floats_as(self, dtype: dtypes.dtype) -> Self:
        return self._apply(lambda tensor: tensor.to(dtype) if tensor._dtype.is_floating_point else tensor)

    def float(self) -> Self:
        return self._with_floats_as(dtypes.float32)

    def double(self) -> Self:
        return self._with_floats_as(dtypes.float64)

    def half(self) -> Self:
        return self._with_floats_as(dtypes.float16)

    def bfloat16(self) -> Self:
        return self._with_floats_as(dtypes.bfloat16)

    def type(self, dst_type: Any) -> Self:
        return self._apply(lambda tensor: tensor.type(dst_type))

    def share_memory(self) -> Self:
        return self._apply(lambda tensor: tensor.share_memory_())

    def compile(self, *args: Any, **kwargs: Any) -> None:
        torch.compile(self, *args, **kwargs)

    def _get_name(self) -> str:
        return type(self).__name__

    def extra_repr(self) -> str:
        return ""

    def __repr__(self) -> str:
        return outline(self, ((name, repr(child)) for name, child in self._modules.items()))


def outline(module: Module, children: Iterable[tuple[str, str]]) -> str:
    own = module.extra_repr()
    lines = [*filter(None, [own]), *(f"({name}): {text}" for name, text in children)]
    if lines in ([], [own]) and "\n" not in own:
        return f"{module._get_name()}({own})"
    return "\n".join([f"{module._get_name()}(", *lines]).replace("\n", "\n  ") + "\n)"
