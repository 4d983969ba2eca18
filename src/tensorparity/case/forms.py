"""One spelling of a recorded API, and the text of a call to it."""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tensorparity.case.specs import TensorSpec

HOLE = re.compile(r"\((?:\.\.\.|<([^>]*)>)\)")
LAYOUTS = ("strided", "transposed", "cropped")
PYTORCH_NAMES = {"x": "input", "y": "other"}
_NAME = re.compile(r"(?<![\w.'\"])[A-Za-z_]\w*\b(?!=[^=]|\()")
_Parameter = inspect.Parameter


@dataclass(frozen=True, eq=False)
class Written:
    text: str
    tensors: Mapping[str, TensorSpec]


def written(text: str, /, **tensors: TensorSpec) -> Written:
    """An argument as it is typed: `written("[a, b]", a=tensor("2"), b=tensor("3"))`, or an index."""
    return Written(text, tensors)


class _DtypeNames:
    """Stands for `torch` in an argument, so that a reference gets `"float64"` for `torch.float64`."""

    def __getattr__(self, name: str) -> str:
        return name


def evaluate(text: str, values: Mapping[str, Any]) -> Any:
    return eval(f"np.s_[{text}]", {"np": np, "torch": _DtypeNames(), **values})


@dataclass(frozen=True, eq=False)
class Form:
    template: str
    reference: Callable[..., Any]
    values: Mapping[str, list[Any]]  # by parameter; for those in `needed` the plain one comes first
    needed: frozenset[str]  # parameters that every call gives
    refuses: Callable[..., Any] | None
    result: Any  # the results' dtypes, or a function of some parameters that gives them
    rank: int = 0
    helpers: str = ""  # the definitions that the template uses
    pairs: bool = True
    views: bool = True
    out: bool = False
    writes: bool = False

    @functools.cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return {k: p for k, p in inspect.signature(self.reference).parameters.items() if k != "rank"}

    @functools.cached_property
    def free(self) -> list[str]:
        """Parameters that the template itself names."""
        named = _NAME.findall(HOLE.sub("()", self.template))
        return [name for name in self.parameters if name in named]

    @functools.cached_property
    def passed(self) -> list[inspect.Parameter]:
        """Those that go in the hole, in the API's order."""
        hole = HOLE.search(self.template)
        if hole is None or hole[1] is None:
            return [p for name, p in self.parameters.items() if name not in self.free] if hole else []
        before, _, after = hole[1].partition("*")
        kinds = (before, _Parameter.POSITIONAL_OR_KEYWORD), (after, _Parameter.KEYWORD_ONLY)
        return [self.parameters[name].replace(kind=kind) for names, kind in kinds for name in names.split()]

    @functools.cached_property
    def alternatives(self) -> dict[str, list[Any]]:
        own = [*self.free, *(parameter.name for parameter in self.passed)]
        found = {name: self.values.get(name, [])[name in self.needed :] for name in own}
        return {name: values for name, values in found.items() if values}

    def pytorch_name(self, name: str) -> str:
        return PYTORCH_NAMES.get(name, name) if name in list(self.parameters)[:2] else name

    def answer(self, arguments: Mapping[str, Any]) -> Any:
        """The reference's result."""
        positional: list[Any] = []
        keywords = {"rank": self.rank} if self._takes_rank else {}
        for name, parameter in self.parameters.items():
            if parameter.kind is _Parameter.KEYWORD_ONLY:
                keywords[name] = arguments[name]
            else:
                positional += arguments[name] if _is_starred(parameter) else [arguments[name]]
        return self.reference(*positional, **keywords)

    @functools.cached_property
    def _takes_rank(self) -> bool:
        return "rank" in inspect.signature(self.reference).parameters

    def ask(self, function: Callable[..., Any], arguments: Callable[[str], Any]) -> Any:
        """`function` of the parameters that it names."""
        names = function.__code__.co_varnames[: function.__code__.co_argcount]
        return function(*[self.rank if name == "rank" else arguments(name) for name in names])


@dataclass(frozen=True, eq=False)
class Spelling:
    """One call of a form."""

    form: Form
    chosen: Mapping[str, Any] = field(default_factory=dict)  # in place of the plain or default values
    style: str = "usual"  # what is needed by position and the rest by keyword; or position, keyword, out
    layout: str = ""
    frozen: tuple[str, ...] = ()  # tensors that get no gradient
    label: str = ""  # by which a witness names a listed call

    @functools.cached_property
    def given(self) -> dict[str, Any]:
        """A value that depends on other parameters is worked out."""
        form = self.form
        raw = {name: form.values[name][0] for name in form.parameters if name in form.needed}
        raw |= self.chosen

        def resolved(name: str) -> Any:
            value = raw.get(name, form.parameters[name].default)
            return form.ask(value, resolved) if name in raw and inspect.isfunction(value) else value

        return {name: resolved(name) for name in form.parameters if name in raw}

    def get(self, name: str) -> Any:
        return self.given.get(name, self.form.parameters[name].default)

    @property
    def is_refused(self) -> bool:
        def argument(name: str) -> Any:
            return self.get(name) if name in self.form.parameters else {"by_position": self.by_position}[name]

        return bool(self.form.refuses and self.form.ask(self.form.refuses, argument))

    @property
    def writes(self) -> bool:
        return self.form.writes or bool(self.given.get("inplace"))

    @functools.cached_property
    def tensors(self) -> dict[str, TensorSpec]:
        found: dict[str, TensorSpec] = {}
        for name, value in self.given.items():
            found |= {name: value} if isinstance(value, TensorSpec) else getattr(value, "tensors", {})
        return found | {name: replace(found[name], gradient=False) for name in self.frozen}

    @functools.cached_property
    def by_position(self) -> list[str]:
        """With the defaults that must be written to reach a later parameter."""
        able = [p for p in self.form.passed if p.kind is not _Parameter.KEYWORD_ONLY]
        starred = any(map(_is_starred, able))

        def goes_by_position(p: inspect.Parameter) -> bool:
            is_usual = self.style != "keyword" and p.default is p.empty
            return starred or p.kind is _Parameter.POSITIONAL_ONLY or is_usual or self.style == "position"

        last = max(
            (i for i, p in enumerate(able) if p.name in self.given and goes_by_position(p)), default=-1
        )
        return [p.name for p in able[: last + 1]]

    @property
    def by_keyword(self) -> list[str]:
        passed = [p.name for p in self.form.passed if p.name in self.given]
        return [name for name in passed if name not in self.by_position]

    @functools.cached_property
    def text(self) -> str:
        form = self.form
        arguments = [self._text_of(name) for name in self.by_position]
        arguments += [f"{form.pytorch_name(name)}={self._text_of(name)}" for name in self.by_keyword]
        template = HOLE.sub("(\0)", form.template)
        template = _NAME.sub(lambda m: self._text_of(m[0]) if m[0] in form.free else m[0], template)
        call = template.replace("\0", ", ".join(arguments))
        if self.style == "out":
            call = f"out = torch.zeros_like({call}); {call[:-1]}, out=out); out"
        if self.given.get("inplace"):
            call += "; x"
        return "; ".join([*self._views(), call])

    def arguments(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Every parameter as the reference gets it, from the values of the tensors."""
        found = {}
        for name, parameter in self.form.parameters.items():
            value = self.get(name)
            if isinstance(value, Written):
                try:
                    value = evaluate(value.text + "," * _is_starred(parameter), values)
                except NameError:  # an object that the template builds, such as an optimizer
                    value = value.text
            found[name] = values[name] if isinstance(value, TensorSpec) else value
        return found

    def _text_of(self, name: str) -> str:
        value = self.get(name)
        if isinstance(value, TensorSpec | Written):
            return value.text if isinstance(value, Written) else name
        if _is_starred(self.form.parameters[name]):
            return ", ".join(map(repr, value))
        if name == "dtype" and value:
            return f"torch.{value}"
        return re.sub(r"(?<!')\b(inf|nan)\b", r"float('\1')", repr(value))

    def _views(self) -> list[str]:
        """Statements that leave the first tensor's values as they are, and change how they lie in memory."""
        name = next(iter(self.tensors), "")
        return {
            "transposed": [f"{name} = {name}.transpose(0, 1).contiguous().transpose(0, 1)"],
            "cropped": [f"{name} = torch.cat([{name}, {name}], -1)[..., {name}.shape[-1] :]"],
        }.get(self.layout, [])

    @property
    def fits_layout(self) -> bool:
        first = next(iter(self.tensors.values()), None)
        needed = 2 if self.layout == "transposed" else 1
        return not self.layout or (first is not None and len(first.axes) >= needed)


def _is_starred(parameter: inspect.Parameter) -> bool:
    return parameter.kind is _Parameter.VAR_POSITIONAL
