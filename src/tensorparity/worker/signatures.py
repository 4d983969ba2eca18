"""Reads a call's parameters from the installed framework, inside its worker."""

from __future__ import annotations

import ast
import functools
import importlib
import inspect
import re
from typing import Any

import numpy as np

from tensorparity.core.protocols import Driver

Parameters = list[tuple[str, str]]
_CPP_WORDS = {"true": "True", "false": "False", "nullptr": "None"}


def describe(driver: Driver, api: str, rename: str) -> tuple[str, Parameters | None]:
    """The counterpart's own name, and its parameters or None where it states none."""
    try:
        name, found = _resolve(driver, api, rename)
    except (AttributeError, ImportError):
        return "", None
    parameters = _from_python(found)
    if parameters is None or all(name.startswith("*") for name, _ in parameters or [("", "")]):
        parameters = _from_docstring(found, name.rpartition(".")[2]) or parameters
    if parameters and api.startswith("torch.Tensor.") and parameters[0][0] in ("self", "x", "input"):
        del parameters[0]
    return name, parameters if callable(found) else None


def _resolve(driver: Driver, api: str, rename: str) -> tuple[str, Any]:
    if rename:
        prefix, _, rest = rename.partition(".")
        roots = {"F": driver.FUNCTIONAL, "nn": getattr(driver.MODULE, "nn", None), "jt": driver.MODULE}
        root = roots.get(prefix) or importlib.import_module(prefix)
    elif api.startswith("torch.Tensor."):
        root, rest = type(driver.make(np.zeros(1, "float32"), "float32", False)), api.split(".", 2)[2]
        return f"{driver.MODULE.__name__}.{root.__name__}.{rest}", getattr(root, rest)
    elif api.startswith("torch.nn.functional."):
        root, rest = driver.FUNCTIONAL, api.split(".", 3)[3]
    else:
        root, rest = driver.MODULE, api.partition(".")[2]
    return f"{root.__name__}.{rest}", functools.reduce(getattr, rest.split("."), root)


def _from_python(function: Any) -> Parameters | None:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    stars: dict[Any, str] = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return [
        (stars.get(p.kind, "") + p.name, "" if p.default is p.empty else _without_address(repr(p.default)))
        for p in parameters
    ]


def _without_address(text: str) -> str:
    return re.sub(r" at 0x[0-9a-f]+| from '[^']*'", "", text)


def _from_docstring(function: Any, name: str) -> Parameters | None:
    """The longest overload. PyTorch documents them in Python's syntax, and Jittor in C++'s."""
    text = inspect.getdoc(function) or ""
    python = re.findall(rf"^(?:\.\. function:: )?{re.escape(name)}\((.*?)\)(?: *->.*)?$", text, re.MULTILINE)
    declared = re.findall(r"^[\w:<>*&]+ \w+\((.*)\)$", text.partition("Declaration:")[2], re.MULTILINE)
    overloads = [*map(_python_parameters, python), *map(_cpp_parameters, declared)]
    return max((found for found in overloads if found is not None), key=len, default=None)


def _python_parameters(text: str) -> Parameters | None:
    text = re.sub(r"(\*\w+), \*,", r"\1,", text.replace("\\", ""))
    try:
        arguments = ast.parse(f"def f({text}): ...").body[0].args  # type: ignore[attr-defined]
    except SyntaxError:
        return None
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    pairs = [(p.arg, default) for p, default in zip(positional, defaults, strict=True)]
    pairs += [("*" + arguments.vararg.arg, None)] if arguments.vararg else []
    pairs += [(p.arg, d) for p, d in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)]
    return [(name, ast.unparse(default) if default else "") for name, default in pairs]


def _cpp_parameters(text: str) -> Parameters:
    pairs = re.findall(r"(\w+)(?:=([^,]+))?(?:,|$)", text)
    return [(name, _CPP_WORDS.get(default, default)) for name, default in pairs]
