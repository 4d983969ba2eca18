"""Gives each function, class and value its PyTorch names. Names are written without the leading `torch.`."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from numbers import Number
from typing import Any, TypeVar

from tensorparity.compat.core import autocasting
from tensorparity.compat.core.errors import NoComplexKernel
from tensorparity.compat.core.namespace import module_named
from tensorparity.compat.core.operands import cast, update
from tensorparity.compat.core.tensor import Tensor, copy_of, snapshot, take_place_of

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")

NAMES: dict[str, Any] = {}
_FOR_PAIRS: dict[str, Callable[..., Any]] = {}
_OTHER_SPELLINGS = {
    "axis": "dim",
    "keepdims": "keepdim",
    "x": "input",
    "a": "input",
    "x1": "input",
    "x2": "other",
    "input": "A",  # in linalg, where PyTorch's manual and its parser disagree
}


def export_value(value: Value, *names: str) -> Value:
    for name in (f"torch.{name}" for name in names):
        if name in NAMES:
            raise ImportError(f"{name} is defined twice")
        NAMES[name] = value
        parent, _, last = name.rpartition(".")
        setattr(Tensor if parent == "torch.Tensor" else module_named(parent), last, value)
    return value


def export(*names: str) -> Callable[[Value], Value]:
    """For a class, or a function that needs nothing of `api`."""
    return lambda value: export_value(value, *names)


def attribute(*names: str) -> Callable[[Function], Function]:
    """A read-only attribute of a tensor."""

    def register(getter: Function) -> Function:
        export_value(property(getter), *(f"Tensor.{name}" for name in names))
        return getter

    return register


def api(
    *names: str,
    method: bool = False,
    inplace: bool = False,
    out: bool = False,
    aliases: bool = False,
    factors: str = "",
) -> Callable[[Function], Function]:
    """A function on tensors.

    `method` adds `Tensor.NAME`, and `inplace` adds `Tensor.NAME_`, for each name without a dot. `out` adds
    the keyword. A result is made a tensor of its own, unless `aliases` says that PyTorch may give the
    argument or a view of it. So it may for a name that ends in one `_`, and for a function with `inplace=`.
    `factors` names keywords that older code gives by position, as in `x.addmm_(1, -2, a, b)`.
    """

    def register(function: Any) -> Any:
        signature = inspect.signature(function)
        writes = names[0].endswith("_") and not names[0].endswith("__")
        may_alias = aliases or writes or "inplace" in signature.parameters
        function = _taking_factors(function, factors.split()) if factors else function
        public = _public(function, names[0], signature, out, may_alias)
        plain = [name for name in names if "." not in name]
        export_value(public, *names, *(f"Tensor.{name}" for name in plain if method))
        if inplace:
            export_value(_in_place(public, signature), *(f"Tensor.{name}_" for name in plain))
        return public

    return register


def for_pairs(name: str) -> Callable[[Function], Function]:
    """What runs in place of the function whose first name is `name`, on complex tensors held as pairs."""

    def register(function: Function) -> Function:
        _FOR_PAIRS[name] = function
        return function

    return register


def _taking_factors(function: Callable[..., Any], names: list[str]) -> Callable[..., Any]:
    parameters = inspect.signature(function).parameters.values()
    count = sum(p.kind is p.POSITIONAL_OR_KEYWORD and p.default is p.empty for p in parameters)

    @functools.wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        if len(args) <= count:
            return function(*args, **kwargs)
        numbers = [at for at, value in enumerate(args) if isinstance(value, Number)]
        places = (numbers or [1])[count - len(args) :] if len(names) == 1 else numbers
        named = {name: args[at] for name, at in zip(names, places, strict=False)}
        return function(*(value for at, value in enumerate(args) if at not in places), **named, **kwargs)

    return run


def _public(
    function: Callable[..., Any], name: str, signature: inspect.Signature, out: bool, may_alias: bool
) -> Callable[..., Any]:
    own, takes_autocast = signature.parameters, not name.endswith(autocasting.MADE_OF_OTHERS)
    spellings = {
        theirs: ours for theirs, ours in _OTHER_SPELLINGS.items() if ours in own and theirs not in own
    }

    @functools.wraps(function)
    def public(*args: Any, **kwargs: Any) -> Any:
        if autocasting.ACTIVE and takes_autocast:
            return autocasting.run(public, name, args, kwargs)
        target = None
        if kwargs:
            target = kwargs.pop("out", None) if out else None
            if not spellings.keys().isdisjoint(kwargs):
                kwargs = {spellings.get(key, key): value for key, value in kwargs.items()}
        try:
            result = function(*args, **kwargs)
        except NoComplexKernel:
            if name not in _FOR_PAIRS:
                raise
            result = _FOR_PAIRS[name](*args, **kwargs)
        if target is not None:
            return _into(target, result)
        return result if may_alias else _own(result, (*args, *kwargs.values()) if kwargs else args)

    if out and "out" not in own:
        keyword = inspect.Parameter("out", inspect.Parameter.KEYWORD_ONLY, default=None)
        vars(public)["__signature__"] = signature.replace(parameters=[*own.values(), keyword])
    return public


def _own(result: Any, arguments: tuple[Any, ...]) -> Any:
    if isinstance(result, Tensor):
        for argument in arguments:
            if argument is result or (type(argument) in (list, tuple) and any(a is result for a in argument)):
                return copy_of(result)
        return result if result._memory is None else snapshot(result)
    if isinstance(result, tuple) and result and isinstance(result[0], Tensor):
        return getattr(type(result), "_make", tuple)([_own(part, arguments) for part in result])
    return result


def _into(target: Any, result: Any) -> Any:
    if not isinstance(target, Tensor):
        parts = [_into(*pair) for pair in zip(target, result, strict=True)]
        return getattr(type(result), "_make", tuple)(parts)
    if result.requires_grad:
        raise RuntimeError("a function with out= cannot be differentiated, but an argument requires grad")
    if target._shape != result._shape and result._dtype.kind <= target._dtype.kind:
        take_place_of(target, snapshot(cast(result, target._dtype)))
        return target
    return update(target, result)


def _in_place(function: Callable[..., Any], signature: inspect.Signature) -> Callable[..., Any]:
    @functools.wraps(function)
    def in_place(self: Tensor, /, *args: Any, **kwargs: Any) -> Tensor:
        if autocasting.ACTIVE:  # which leaves alone what writes in place
            return autocasting.run(in_place, "", (self, *args), kwargs)
        return update(self, function(self, *args, **kwargs))

    vars(in_place)["__signature__"] = signature
    return in_place
