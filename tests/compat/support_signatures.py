"""Prints, as JSON, where the library's signatures are not PyTorch's. It needs a process of its own."""

import ast
import functools
import inspect
import json
import pkgutil
from inspect import Parameter
from pathlib import Path

import torch

from tensorparity.compat.loading import load

STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
PLAIN = (bool, int, float, str, type(None))


@functools.cache
def stubs(file, inside=None):
    """The overloads of each built-in, as its positional and its keyword-only names."""
    body = ast.parse(Path(torch.__file__).with_name("_C").joinpath(file).read_text()).body
    body = next(node.body for node in body if getattr(node, "name", "") == inside) if inside else body
    found = {}
    for node in body:
        if isinstance(node, ast.FunctionDef):
            lists = node.args.posonlyargs + node.args.args, node.args.kwonlyargs
            found.setdefault(node.name, []).append([[a.arg for a in names] for names in lists])
    return found


def schemas(name):
    """The same, for a built-in that has no stub."""
    packet = getattr(torch.ops.aten, name)
    for overload in packet.overloads():
        arguments = [a for a in getattr(packet, overload)._schema.arguments if not a.is_out]
        if (arguments and str(arguments[0].type) in ("Tensor", "List[Tensor]")) or "freq" in name:
            yield [[a.name for a in arguments if a.kwarg_only is only] for only in (False, True)]


def overloads(name, builtin):
    declared = stubs("__init__.pyi", "TensorBase") if ".Tensor." in name else stubs("_VariableFunctions.pyi")
    own = builtin.__name__
    found = declared.get(own) or (list(schemas(own)) if hasattr(torch.ops.aten, own) else [])
    # A function's stub says `self` in the orders of older code, which have no keywords.
    return found if ".Tensor." in name or own not in declared else [o for o in found if "self" not in o[0]]


def against_builtin(signature, positional, keywords):
    """A call must bind with any number of its arguments given by position. `self` has no name."""
    least = 1 if positional[:1] == ["self"] else 0
    for count in range(least, len(positional) + 1):
        try:
            signature.bind_partial(*positional[:count], **dict.fromkeys(positional[count:] + keywords))
        except TypeError as error:
            return [f"({', '.join([*positional, '*', *keywords])}): {error}"]
    return []


def against_python(ours, theirs, is_method):
    own, right = (list(s.parameters.values())[is_method:] for s in (ours, theirs))
    passes_on = any(p.kind is Parameter.VAR_KEYWORD for p in own)
    positional = [p.name for p in own if p.kind < Parameter.VAR_POSITIONAL]
    for at, p in enumerate(right):
        if p.kind in STARRED or p.name.startswith("_") or (passes_on and p.name not in ours.parameters):
            continue
        if p.kind is Parameter.POSITIONAL_ONLY and at < len(positional):
            continue
        if p.name not in ours.parameters:
            yield f"lacks {p.name}"
        elif p.kind is Parameter.POSITIONAL_OR_KEYWORD and positional[at : at + 1] != [p.name]:
            yield f"{p.name} is not at place {at}"
        elif isinstance(p.default, PLAIN) and (default := ours.parameters[p.name].default) != p.default:
            yield f"{p.name} is {default!r} by default, not {p.default!r}"


def compared(name, ours, theirs):
    """The problems, or None where PyTorch states no signature."""
    if inspect.isclass(theirs):
        methods = [m for m in dir(theirs) if m == "__init__" or not m.startswith("_")]
        pairs = [(m, getattr(ours, m, None), getattr(theirs, m, None)) for m in methods]
        return [
            f"{method} {problem}"
            for method, own, right in pairs
            if inspect.isfunction(own)
            and inspect.isfunction(right)
            and not hasattr(torch.Tensor, method.strip("_"))
            for problem in against_python(inspect.signature(own), inspect.signature(right), 0)
        ]
    signature = inspect.signature(ours)
    if inspect.isfunction(theirs):
        return list(against_python(signature, inspect.signature(theirs), ".Tensor." in name))
    known = overloads(name, theirs)
    return (
        [problem for overload in known for problem in against_builtin(signature, *overload)]
        if known
        else None
    )


def resolved(name):
    try:
        return eval(name)
    except AttributeError:  # a module that PyTorch has not imported, or has hidden
        return pkgutil.resolve_name(":".join(name.rsplit(".", 1)))


def main():
    load("paddle")
    from tensorparity.compat.core.registry import NAMES

    found = {}
    for name, ours in NAMES.items():
        try:
            theirs = resolved(name)
        except (AttributeError, ImportError):
            found[name] = ["is no name of PyTorch's"]
            continue
        if (inspect.isclass(ours) or inspect.isfunction(ours)) and callable(theirs) and "__" not in name:
            found[name] = compared(name, ours, theirs)
    print(json.dumps(found))


if __name__ == "__main__":
    main()
