"""`operation` and `scenario`: the two ways to declare a case."""

from __future__ import annotations

import ast
import inspect
import re
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from tensorparity.case import dialect
from tensorparity.case.model import (
    ASPECTS,
    INPUT_CLASSES,
    NEEDS,
    SCALED,
    Case,
    DtypeRule,
    Structure,
    Tolerance,
    specs_of,
)
from tensorparity.case.source import extract, own_definitions
from tensorparity.core.errors import unknown
from tensorparity.core.values import DTYPES, FLOATS

Function = TypeVar("Function", bound=Callable[..., Any])
_CASE_ID = re.compile(r"[^\s*?\[\]]+")


@dataclass
class CaseFile:
    """The file that is being loaded."""

    path: Path
    cases: list[Case]


loading: ContextVar[CaseFile] = ContextVar("loading")


@dataclass(frozen=True)
class Options:
    """The keywords of a declaration that are not inputs. docs/cases.md describes them."""

    name: str | None = None
    api: str | None = None
    dtypes: Sequence[str] = FLOATS
    dtype: DtypeRule | tuple[DtypeRule, ...] = None
    tolerance: Tolerance = SCALED
    gradient: Tolerance | bool = True
    also: Sequence[Structure] = ()
    invalid: Sequence[Structure] = ()
    classes: Sequence[str] = tuple(name for name in INPUT_CLASSES if name != "zero_d")
    zero_d: bool = False
    check: Callable[..., Any] | None = None
    method: bool = False
    inplace: bool = False
    elementwise: bool = False
    accumulates: bool = False
    writes: bool = False
    aspect: str = "value"
    needs: str | None = None
    lives: str | None = None
    guest: str | None = None


_OPTION_NAMES = [field.name for field in fields(Options)]


def operation(call: str, reference: Callable[..., Any] | None = None, /, **keywords: Any) -> None:
    """Declare one call. `keywords` are its inputs and the fields of `Options`."""
    body = dialect.parse_call(call)
    result = dialect.result_of(body)
    names = [name for name in dialect.free_names(body) if name in keywords or not dialect.is_builtin(name)]
    options, inputs = _split(keywords, names, {})
    api = options.api or dialect.api_of(result)
    if api is None:
        raise ValueError(f"cannot tell which API {call!r} tests: name it with api=")
    case_id = options.name or "-".join([dialect.short_name(api), *dialect.keywords_of(result)])
    source = dialect.as_function(body, names)
    case = declare("operation", case_id, api, call.strip(), source, reference, options, inputs)
    if options.method:
        _declare_method(case, result, inplace=False)
    if options.inplace:
        _declare_method(case, result, inplace=True)


def scenario(
    api: str, reference: Callable[..., Any] | None = None, /, **keywords: Any
) -> Callable[[Function], Function]:
    """Declare a short program, for things with state. Its parameters are `torch`, `F` and its inputs."""
    if not isinstance(api, str):
        raise TypeError("a scenario names its API first: @scenario('torch.Tensor.backward', ...)")

    def decorate(function: Function) -> Function:
        names = [p for p in inspect.signature(function).parameters if p not in dialect.PROVIDED_NAMES]
        defaults = {"dtypes": ("float32",), "classes": ("ordinary", "invalid"), "gradient": False}
        options, inputs = _split(keywords, names, defaults | {"writes": True})
        source = _source_of(function)
        text, module = own_definitions(Path(inspect.getfile(function)), source), ast.parse(source)
        for statement in module.body:
            if isinstance(statement, ast.FunctionDef) and statement.name == function.__name__:
                statement.name, statement.args.args = "case", [ast.arg(name) for name in names]
        case_id = options.name or function.__name__
        declare("scenario", case_id, api, text, ast.unparse(module) + "\n", reference, options, inputs)
        return function

    return decorate


def _split(
    keywords: Mapping[str, Any], names: list[str], defaults: Mapping[str, Any]
) -> tuple[Options, Structure]:
    for name in names:
        if name in _OPTION_NAMES:
            raise ValueError(f"{name!r} is an option of cases, so an input needs another name")
    require("input or option", keywords, [*names, *_OPTION_NAMES])
    for name in names:
        if name not in keywords:
            raise ValueError(f"the input {name!r} is not described: add, say, {name}=tensor('n')")
    options = Options(**{**defaults, **{k: _checked(k, v) for k, v in keywords.items() if k not in names}})
    require("dtype", options.dtypes, DTYPES)
    require("input class", options.classes, INPUT_CLASSES)
    require("aspect", [options.aspect], ASPECTS)
    require("need", filter(None, [options.needs]), NEEDS)
    for overrides in (*options.also, *options.invalid):
        require("input", overrides, names)
    if not options.dtypes:
        raise ValueError("dtypes= is empty, so the case would never run")
    if not isinstance(options.tolerance, Tolerance):
        raise TypeError("tolerance= is one of EXACT, ROUNDED, SCALED, FLOORED, SPREAD and NORMALISED")
    return options, {name: keywords[name] for name in names}


def _checked(name: str, value: Any) -> Any:
    """One item stands for a list of one. Text is refused where it would only count as true."""
    if name in ("dtypes", "classes"):
        return (value,) if isinstance(value, str) else tuple(value)
    if name in ("also", "invalid") and isinstance(value, Mapping):
        return (value,)
    if isinstance(getattr(Options, name), bool) and isinstance(value, str):
        raise TypeError(f"{name}= is True or False, without quotes")
    return value


def require(what: str, names: Iterable[str], valid: Sequence[str]) -> None:
    for name in names:
        if name not in valid:
            raise ValueError(unknown(what, name, valid))


def declare(
    kind: str,
    case_id: str,
    api: str,
    text: str,
    source: str,
    reference: Callable[..., Any] | None,
    options: Options,
    inputs: Structure,
) -> Case:
    file = loading.get(None)
    if file is None:
        raise RuntimeError("a case file is not run or imported: pass its folder as --cases")
    if not _CASE_ID.fullmatch(case_id):
        raise ValueError(f"the case name {case_id!r} may not hold spaces, *, ? or brackets")
    if reference is not None and not callable(reference):
        raise TypeError(f"the reference must be a function, not {reference!r}")
    stack = traceback.walk_stack(inspect.currentframe())  # from None, Python 3.12 would skip the caller
    line = [n for frame, n in stack if frame.f_code.co_filename == str(file.path)][-1]
    case = Case(
        id=case_id,
        api=api,
        function_api=api,
        family=file.path.stem,
        location=f"{file.path}:{line}",
        kind=kind,
        text=text,
        source=source,
        structures=(inputs, *({**inputs, **overrides} for overrides in options.also)),
        invalid=tuple({**inputs, **overrides} for overrides in options.invalid),
        dtypes=tuple(options.dtypes),
        classes=_classes(options),
        reference=reference,
        result_dtype=options.dtype if isinstance(options.dtype, tuple) else (options.dtype,),
        tolerance=options.tolerance,
        gradient=_gradient_tolerance(options, inputs),
        check=options.check,
        check_source=f"{_source_of(options.check)}\n\ncheck = {options.check.__name__}\n"
        if options.check
        else "",
        elementwise=options.elementwise,
        accumulates=options.accumulates,
        writes=options.writes,
        aspect=options.aspect,
        needs=options.needs,
        lives=options.lives,
        guest=options.guest,
    )
    file.cases.append(case)
    return case


def _classes(options: Options) -> tuple[str, ...]:
    """In a case file of format 1, `wide` asks for the ends of the range too."""
    implied = ["extreme"] * ("wide" in options.classes) + ["zero_d"] * options.zero_d
    return tuple(dict.fromkeys([*options.classes, *implied]))


def _gradient_tolerance(options: Options, inputs: Structure) -> Tolerance | None:
    if not options.gradient or options.check or not any(s.gradient for s in specs_of(inputs).values()):
        return None
    if isinstance(options.gradient, Tolerance):
        return options.gradient
    # Even an exact operation has a gradient that is a sum, which is rounded.
    return options.tolerance if options.tolerance.conditioned else SCALED


def _source_of(function: Callable[..., Any]) -> str:
    if function.__qualname__ != function.__name__ or function.__name__ == "<lambda>":
        raise ValueError("a scenario or a check= must be a `def` at the top level of its file")
    return extract(Path(inspect.getfile(function)), [function.__name__])


def _declare_method(case: Case, call: ast.expr, *, inplace: bool) -> None:
    method = dialect.as_method(call, "_" if inplace else "")
    if method is None:
        raise ValueError(f"{case.text!r} has no method spelling: only torch.NAME(x, ...) does")
    api = dialect.api_of(method) or case.api
    names = list(case.structures[0])
    text = ast.unparse(method)
    body = dialect.parse_call(f"{text}; {names[0]}" if inplace else text)
    _, dash, variant = case.id.partition("-")
    spelled = replace(
        case,
        id=dialect.short_name(api) + dash + variant,
        api=api,
        text="; ".join(map(ast.unparse, body)),
        source=dialect.as_function(body, names),
        dtypes=case.dtypes[:1],
        spelling_of=case.id,
    )
    if inplace:  # the result must fit the tensor that is written, so nothing broadcasts
        spelled = replace(spelled, structures=case.structures[:1], writes=True)
    loading.get().cases.append(spelled)
