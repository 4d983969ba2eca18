"""Declares the layers that only keep their options and call one function of `torch.nn.functional`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from inspect import Parameter, Signature
from typing import Any

from tensorparity.compat.core.namespace import module_named
from tensorparity.compat.core.registry import export_value
from tensorparity.compat.nn.module import Module, layer

F: Any = module_named("torch.nn.functional")
REQUIRED = Parameter.empty
_SELF = Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)
_NOT_KEPT = ("self", "size_average", "reduce")  # a loss turns the last two into `reduction`


def shown(module: Module, names: Iterable[str] | str) -> str:
    names = names.split() if isinstance(names, str) else names
    return ", ".join(f"{name}={getattr(module, name)}" for name in names)


def repeater(n: int, name: str = "parse") -> Callable[[Any], tuple[Any, ...]]:
    def repeat(x: Any) -> tuple[Any, ...]:
        return tuple(x) if isinstance(x, Iterable) else (x,) * n

    repeat.__name__ = name
    return repeat


export_value(repeater, "nn.modules.utils._ntuple")
for _count, _name in enumerate(("_single", "_pair", "_triple", "_quadruple"), 1):
    export_value(repeater(_count), f"nn.modules.utils.{_name}")


def variant(home: str, name: str, *bases: type, **constants: Any) -> Any:
    """A layer that differs from its base only in constants, such as the number of its axes."""
    cls = globals()[name] = type(name, bases, {"__module__": __name__, **constants})  # where pickle looks
    return layer(home)(cls)


class Family:
    """Layers of `torch.nn.modules.HOME`. Each passes its options to the function by name, and `also`."""

    def __init__(self, home: str, base: type[Module] = Module, inputs: str = "input", also: str = "") -> None:
        self.home, self.base, self.inputs, self.also = home, base, inputs.split(), also.split()
        own = {} if base is Module else inspect.signature(base.__init__).parameters
        self.inherited = [name for name in own if name != "self"]

    def __call__(self, name: str, function: str, keyword_only: bool = False, /, **options: Any) -> Any:
        """`options` are the constructor's parameters, with their defaults. With none, it is the base's."""
        kept = [option for option in options or self.inherited if option not in _NOT_KEPT]
        cls = variant(self.home, name, self.base, forward=_forward(function, self.inputs, kept + self.also))
        if options:
            kind = Parameter.KEYWORD_ONLY if keyword_only else Parameter.POSITIONAL_OR_KEYWORD
            parameters = [Parameter(option, kind, default=default) for option, default in options.items()]
            cls.__init__ = _constructor(cls, Signature([_SELF, *parameters]), self.inherited)
        if self.base.extra_repr is Module.extra_repr:
            cls.extra_repr = lambda self: shown(self, [o for o in kept if o != "inplace" or self.inplace])
        return cls


def _forward(function: str, inputs: list[str], options: list[str]) -> Callable[..., Any]:
    def forward(self: Module, *args: Any, **kwargs: Any) -> Any:
        return getattr(F, function)(*args, **kwargs, **{name: getattr(self, name) for name in options})

    vars(forward)["__signature__"] = Signature([_SELF, *(_SELF.replace(name=name) for name in inputs)])
    return forward


def _constructor(cls: Any, signature: Signature, inherited: list[str]) -> Callable[..., None]:
    def __init__(self: Module, *args: Any, **kwargs: Any) -> None:
        try:
            bound = signature.bind(self, *args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{cls.__name__}(): {error}") from None
        bound.apply_defaults()
        _, *options = bound.arguments.items()
        super(cls, self).__init__(**{name: value for name, value in options if name in inherited})
        for name, value in options:
            if name not in inherited:
                setattr(self, name, value)

    vars(__init__)["__signature__"] = signature
    return __init__
