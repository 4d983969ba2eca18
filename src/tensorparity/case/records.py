"""`record`: declares an API once, with values for its parameters, and makes a case of each of its forms."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from tensorparity.case import dialect
from tensorparity.case.calls import as_case, spellings
from tensorparity.case.declarations import Options, declare, loading, require
from tensorparity.case.forms import HOLE, Form
from tensorparity.case.model import SCALED, Tolerance
from tensorparity.case.source import extract, parse_file
from tensorparity.core.values import DTYPES, FLOATS

_SPELLINGS = ("method", "inplace", "out")


@dataclass(frozen=True)
class RecordOptions:
    """The keywords of a record that are not values of its parameters. docs/cases.md describes them."""

    spellings: str = ""
    forms: Sequence[str] | str = ()
    ranks: Sequence[int] = (0,)
    always: str = ""
    refuses: Callable[..., Any] | None = None
    result: Any = None
    dtypes: Sequence[str] = (*FLOATS, "bfloat16")
    tolerance: Tolerance = SCALED
    gradient: Tolerance | bool = True
    aspect: str = "value"
    api: str | None = None
    label: str = "calls"
    views: bool = True
    writes: bool = False


_OPTION_NAMES = [field.name for field in fields(RecordOptions)]


def record(template: str, reference: Callable[..., Any], /, **keywords: Any) -> None:
    """The reference's signature is the API's. `keywords` are values for its parameters, and options."""
    if not inspect.isfunction(reference):
        raise TypeError("a record's reference is a `def` or a lambda that has the parameters of the API")
    parameters = {k: p for k, p in inspect.signature(reference).parameters.items() if k != "rank"}
    require("parameter or option", keywords, [*parameters, *_OPTION_NAMES])
    options = RecordOptions(**{key: value for key, value in keywords.items() if key not in parameters})
    require("spelling", options.spellings.split(), _SPELLINGS)
    require("parameter", options.always.split(), list(parameters))
    dtypes = (options.dtypes,) if isinstance(options.dtypes, str) else tuple(options.dtypes)
    require("dtype", dtypes, DTYPES)
    values = {name: [not p.default] for name, p in parameters.items() if isinstance(p.default, bool)}
    values |= {k: v if isinstance(v, list) else [v] for k, v in keywords.items() if k in parameters}
    needed = {name for name, p in parameters.items() if p.default is p.empty} | set(options.always.split())
    for name in sorted(needed):
        if not values.get(name):
            raise ValueError(f"the parameter {name!r} needs a value: add, say, {name}=tensor('2 3')")
    for rank in options.ranks:
        plain = Form("", reference, values, frozenset(needed), options.refuses, options.result, rank)
        function_api = ""
        for form, is_method in _forms(template, plain, options):
            is_first = not function_api
            api = (options.api or "" if is_first else "").replace("{n}", str(rank)) or _api_of(form.template)
            function_api = function_api or api
            own_dtypes = dtypes[:1] if is_method else dtypes
            _declare_form(form, api, function_api if is_method else api, own_dtypes, options)


def _forms(template: str, plain: Form, options: RecordOptions) -> Iterator[tuple[Form, bool]]:
    """Each form, and whether it is a method that spells the first."""
    extra = [options.forms] if isinstance(options.forms, str) else options.forms
    first, *others = (_completed(text.replace("{n}", str(plain.rank))) for text in (template, *extra))
    wanted = options.spellings.split()
    plain = replace(plain, views=options.views, writes=options.writes)
    yield replace(plain, template=first, helpers=_helpers(first), out="out" in wanted), False
    owner, name = next(iter(plain.parameters), ""), first.partition("(")[0].rpartition(".")[2]
    if "method" in wanted:
        yield replace(plain, template=f"{owner}.{name}(...)", pairs=False, views=False), True
    if "inplace" in wanted:
        yield replace(plain, template=f"{owner}.{name}_(...); {owner}", pairs=False, writes=True), True
    yield from (
        (replace(plain, template=text, helpers=_helpers(text), views=False), False) for text in others
    )


def _completed(template: str) -> str:
    """A bare name stands for a call of it."""
    return f"{template}(...)" if re.fullmatch(r"(torch|F)\.[\w.]+", template) else template


def _tree(template: str) -> list[ast.stmt]:
    return dialect.parse_call(HOLE.sub("(...)", template))


def _api_of(template: str) -> str:
    """That of the call with the hole; or of the last expression, where there is none."""
    body = _tree(template)
    calls = (node for statement in body for node in ast.walk(statement) if isinstance(node, ast.Call))
    holed = (call for call in calls if [ast.unparse(argument) for argument in call.args] == ["..."])
    api = dialect.api_of(next(holed, dialect.result_of(body)))
    if api is None:
        raise ValueError(f"cannot tell which API {template!r} tests: name it with api=")
    return api


def _helpers(template: str) -> str:
    """The functions of the case file that the template calls."""
    path = loading.get().path
    defined = {node.name for node in parse_file(path).body if isinstance(node, ast.FunctionDef)}
    used = defined.intersection(re.findall(r"(?<![\w.])(\w+)\(", template))
    return extract(path, used) + "\n\n" if used else ""


def _declare_form(
    form: Form, api: str, counts_as: str, dtypes: Sequence[str], options: RecordOptions
) -> None:
    hidden = form.needed - {*form.free, *(parameter.name for parameter in form.passed)}
    if hidden:
        raise ValueError(f"{form.template!r} has no place for {', '.join(sorted(hidden))}")
    try:
        plain = next(spellings(form))
    except IndexError:
        raise ValueError("refuses= leaves no call that differs from the plain one in one argument") from None
    case_id = f"{dialect.short_name(api)}-{options.label}"
    shared = Options(
        dtypes=dtypes,
        tolerance=options.tolerance,
        gradient=options.gradient,
        aspect=options.aspect,
        classes=("ordinary", "non_contiguous"),
    )
    case = declare("record", case_id, api, "", "", form.reference, shared, plain.tensors)
    loading.get().cases[-1] = as_case(replace(case, form=form, function_api=counts_as), plain)
