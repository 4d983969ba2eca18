"""The conditions and models of known differences: how they are compiled, and the names that they read."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import re
import types
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tensorparity.case.arguments import Arguments
from tensorparity.case.dialect import short_name
from tensorparity.case.model import Computation, Sample
from tensorparity.core.values import DTYPES, cast, element_type, is_inexact, limits, widen
from tensorparity.judge.compare import Mismatch
from tensorparity.judge.expectation import Expectation
from tensorparity.judge.slopes import unbroadcast

Names = dict[str, Any]
Formula = Callable[[Names], Any]


def formula(text: str, helpers: Mapping[str, Any], location: str) -> Formula:
    """The name of a function, whose parameters say what it reads; or statements that end in an expression."""
    if inspect.isfunction(function := helpers.get(text)):
        return functools.partial(_call, function, inspect.signature(function).parameters)
    with contextlib.suppress(SyntaxError):
        expression = compile(text.strip(), location, "eval")
        return lambda names: eval(expression, {**helpers, **names})
    *statements, last = ast.parse(text.strip()).body or [ast.Pass()]
    if not isinstance(last, ast.Expr):
        raise SyntaxError("it must end in an expression")
    setup = compile(ast.Module(statements, []), location, "exec")
    result = compile(ast.Expression(last.value), location, "eval")

    def evaluate(names: Names) -> Any:
        namespace = {**helpers, **names}
        exec(setup, namespace)
        return eval(result, namespace)

    return evaluate


def dtype_formula(text: str, helpers: Mapping[str, Any], location: str) -> Formula:
    plain_name = element_type(text) in (*DTYPES, "str") and re.fullmatch(r"[\w.]+", text)
    return formula(repr(text) if plain_name else text, helpers, location)


def _call(function: Callable[..., Any], parameters: Mapping[str, inspect.Parameter], names: Names) -> Any:
    for name, parameter in parameters.items():
        if name not in names and parameter.default is parameter.empty:
            raise NameError(f"name {name!r} is not defined")
    return function(**{name: names[name] for name in parameters if name in names})


def names_for(mismatch: Mismatch, expectation: Expectation, facts: Mapping[str, Any]) -> Names:
    """What a condition and a model can read: the inputs and the reference, never the framework's answer."""
    dtype, sample = expectation.dtype, expectation.sample
    computation = expectation.computation
    is_gradient = mismatch.aspect == "gradient"
    eps, tiny, largest = limits(dtype if is_inexact(dtype) else "float32")
    results = [leaf.array for leaf in expectation.leaves.values()]
    return {
        "api": short_name(computation.function_api),
        "argument": Arguments(computation, expectation.values).get,
        "case": (*computation.case_ids, computation.api)[0],  # for files of format 1
        "dtype": dtype,
        "facts": facts,
        "eps": eps,
        "tiny": tiny,
        "largest": largest,
        "inputs": {name: expectation.values[name] for name in sample.tensors},
        "arg": expectation.values.get,
        "strided": any(value.strided for value in sample.tensors.values()),
        "must_raise": expectation.must_raise,
        "ref": mismatch.expected.array if mismatch.expected else None,
        "ref_dtype": mismatch.expected.dtype if mismatch.expected else None,
        "bound": mismatch.bound,
        "result": results[0] if results else None,
        "path": mismatch.path,
        "wrt": mismatch.path if is_gradient else None,
        "tracked": expectation.wrt,
        "cot": expectation.first_weights if is_gradient else None,
        "reference": functools.partial(_reference_with, mismatch, expectation),
        "cast": lambda values, to=dtype: widen(cast(values, to)),
        "unbroadcast": unbroadcast,
        **call_names(expectation, expectation.values),
    }


def call_names(expectation: Expectation, values: Mapping[str, Any]) -> Names:
    """The inputs, and for an API with a record the call by its parameters."""
    return _names_of_the_form(expectation.computation, values) | expectation.own_names(values)


def _names_of_the_form(computation: Computation, values: Mapping[str, Any]) -> Names:
    form, binding = computation.form, Arguments(computation, values).bound()
    if form is None or binding is None:
        return dict(values)
    return {
        "call": types.SimpleNamespace(**binding.arguments),
        "given": binding.given,
        "by_position": binding.by_position,
        "layout": computation.spelling.layout if computation.spelling else "",
        "style": computation.spelling.style if computation.spelling else "",
        "like": lambda **changes: form.answer({**binding.arguments, **changes}),
        **values,
    }


def _reference_with(mismatch: Mismatch, expectation: Expectation, /, **changes: Any) -> Any:
    """The same result or gradient of the reference, with some inputs replaced."""
    if mismatch.aspect != "gradient":
        return expectation.evaluate([{**expectation.values, **changes}])[0].get(mismatch.path, np.nan)
    other = expectation.on(Sample("wide", expectation.inputs_with(changes)))
    gradient = other.gradients.get(mismatch.path) if other.wrt else None
    return gradient.values if gradient else np.full(np.shape(other.values[mismatch.path]), np.nan)
