"""Layers that take their number of input channels from their first input, or from a checkpoint."""

from __future__ import annotations

import inspect
from typing import Any

from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.nn import batch_norm, convolution, linear
from tensorparity.compat.nn.declaring import variant
from tensorparity.compat.nn.module import Module
from tensorparity.compat.nn.state import State

_SIZE_NAMES = ("in_features", "in_channels", "num_features")


@export("nn.UninitializedParameter", "nn.parameter.UninitializedParameter")
class UninitializedParameter(Parameter):
    """An optimizer can already hold it."""

    def __new__(cls, requires_grad: bool = True, device: Any = None, dtype: Any = None) -> Any:
        return super().__new__(cls, torch.empty(0, device=device, dtype=dtype), requires_grad)

    def materialize(self, shape: Shape, device: Any = None, dtype: Any = None) -> None:
        self.data = torch.empty(shape, device=device, dtype=dtype or self._dtype)
        self.__class__ = Parameter  # type: ignore[assignment]

    def _too_early(self, *args: Any, **kwargs: Any) -> Any:
        raise ValueError("this parameter has no shape yet: run its lazy layer once")

    numel = uniform_ = normal_ = fill_ = zero_ = copy_ = _too_early

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return UninitializedParameter(self.requires_grad, dtype=self._dtype)

    def __repr__(self) -> str:
        return "<UninitializedParameter>"


class _Lazy(Module):
    cls_to_become: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(0, *args, **kwargs)
        for name, parameter in list(self.named_parameters()):
            setattr(self, name, UninitializedParameter(dtype=parameter._dtype))
        self._arguments = args, kwargs
        self._first_call = self.register_forward_pre_hook(_before_first_call, with_kwargs=True)

    def has_uninitialized_params(self) -> bool:
        return True

    def _load_from_state_dict(self, state_dict: State, prefix: str, *args: Any) -> None:
        saved = state_dict.get(f"{prefix}weight", state_dict.get(f"{prefix}running_mean"))
        if saved is None or saved._shape == (0,):
            return super()._load_from_state_dict(state_dict, prefix, *args)
        by_group = saved.dim() > 1 and not getattr(self, "transposed", False)
        _become(self, saved._shape[1] * getattr(self, "groups", 1) if by_group else saved._shape[0])
        return self._load_from_state_dict(state_dict, prefix, *args)


def _before_first_call(lazy: _Lazy, args: tuple[Tensor, ...], kwargs: dict[str, Any]) -> None:
    shape = (args[0] if args else kwargs["input"])._shape
    is_norm = isinstance(lazy, batch_norm._BatchNorm)
    _become(lazy, shape[1 if is_norm else -1 - len(getattr(lazy, "kernel_size", ()))])


def _become(lazy: _Lazy, size: int) -> None:
    args, kwargs = vars(lazy).pop("_arguments")
    real = lazy.cls_to_become(size, *args, **kwargs)
    vars(lazy).pop("_first_call").remove()
    for name, parameter in lazy.named_parameters():
        if isinstance(parameter, UninitializedParameter):
            parameter.data = getattr(real, name).detach().to(parameter._dtype)
            parameter.__class__ = Parameter  # type: ignore[assignment]
    for name, buffer in list(lazy.named_buffers()):
        setattr(lazy, name, getattr(real, name).to(buffer._dtype))
    vars(lazy).update({name: size for name in _SIZE_NAMES if name in vars(real)})
    lazy.__class__ = type(real)


def _declare(home: str, real: Any) -> None:
    def __init__(self: _Lazy, *args: Any, **kwargs: Any) -> None:
        _Lazy.__init__(self, *args, **kwargs)

    own, _, *others = inspect.signature(real.__init__).parameters.values()
    vars(__init__)["__signature__"] = inspect.Signature([own, *others])
    variant(home, f"Lazy{real.__name__}", _Lazy, real, cls_to_become=real, __init__=__init__)


_declare("linear", linear.Linear)
for _real in convolution.LAYERS:
    _declare("conv", _real)
for _real in batch_norm.BATCH_NORMS:
    _declare("batchnorm", _real)
