"""A recording from another machine is text that we run. Only tensor operations get through."""

from __future__ import annotations

import ast
import builtins
import inspect
import re
from collections.abc import Collection, Mapping
from typing import Any

from tensorparity.audit.runtime import HELPERS
from tensorparity.case.dialect import dotted_name
from tensorparity.core.protocols import Driver

_CALLABLE = frozenset([*HELPERS.split(), "layer", "float", "int", "bool", "len", "range"])
_PROVIDED = _CALLABLE - {"layer"} | {"torch", "F", "np", "own", "guest", "rewrites", "case", "options"}
_SYNTAX = (
    *(ast.Module, ast.Expr, ast.Assign, ast.AugAssign, ast.Call, ast.keyword, ast.Attribute, ast.Name),
    *(ast.Constant, ast.Tuple, ast.List, ast.Dict, ast.Subscript, ast.Slice, ast.BinOp, ast.UnaryOp),
    *(ast.Compare, ast.operator, ast.unaryop, ast.cmpop, ast.Load, ast.Store),
)
# Jittor pastes some strings into C++.
_WORDS = re.compile(r"[\w ,.>-]{0,200}", re.ASCII)
_REACHING_OUT = frozenset(
    "from_file storage untyped_storage share_memory_ apply_ map_ map2_ register_hook module_load "
    "register_post_accumulate_grad_hook record_stream data_ptr const_data_ptr".split()
)
_OF_DISTRIBUTIONS = "log_prob entropy sample rsample cdf icdf".split()
_IN_PYTHON = {
    "nn": "Parameter",
    "nn.utils": "clip_grad_norm_ clip_grad_value_",
    "nn.utils.rnn": "PackedSequence pad_sequence pack_sequence pack_padded_sequence pad_packed_sequence",
    "distributions": "kl_divergence",
}


class Refused(Exception):
    """What a recorded program holds, beside tensor operations."""


def operations(driver: Driver) -> list[str]:
    """In PyTorch's worker: the dotted names that a program may use, and after a dot each method."""
    torch = driver.MODULE
    on_tensors = {id(one) for group in torch.overrides.get_overridable_functions().values() for one in group}
    on_tensors |= {
        id(getattr(torch._C._VariableFunctions, name)) for name in dir(torch._C._VariableFunctions)
    }
    schedulers, laws = torch.optim.lr_scheduler, torch.distributions
    classes = (
        torch.nn.Module,
        torch.optim.Optimizer,
        schedulers.LRScheduler,
        laws.Distribution,
        laws.Transform,
    )

    def is_operation(module: Any, name: str, value: Any) -> bool:
        if module is torch.nn.init:
            return name.endswith("_")
        is_constant = isinstance(value, (torch.dtype, torch.memory_format, torch.layout))
        is_functional = inspect.isfunction(value) and value.__module__ == "torch.nn.functional"
        is_kernel = module is not torch and (inspect.isbuiltin(value) or is_functional)
        is_layer = inspect.isclass(value) and issubclass(value, classes)
        return id(value) in on_tensors or is_constant or is_kernel or is_layer

    modules = [torch, torch.nn, torch.nn.functional, torch.nn.init, torch.linalg, torch.fft, torch.special]
    names = [
        f"{module.__name__}.{name}"
        for module in (*modules, torch.optim, schedulers, laws)
        for name, value in vars(module).items()
        if is_operation(module, name, value)
    ]
    names += [f"torch.{module}.{name}" for module, listed in _IN_PYTHON.items() for name in listed.split()]
    names += [f".{name}" for name in (*dir(torch.Tensor), *_OF_DISTRIBUTIONS)]
    return [
        name for name in names if (last := name.rpartition(".")[2])[0] != "_" and last not in _REACHING_OUT
    ]


def vet(example: Mapping[str, Any], allowed: Collection[str]) -> None:
    tree = ast.parse("\n".join(example["body"]))
    stored = [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    variables = {*example["dtypes"], *stored}
    for name in variables:
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or name in _PROVIDED or hasattr(builtins, name):
            raise Refused(f"the variable {name!r}")
    _vet(tree, variables | {"options"}, allowed)
    _vet_values(example.get("options", {}))


def _vet(node: ast.AST, variables: Collection[str], allowed: Collection[str]) -> None:
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Attribute(owner, name, use):
            dotted = dotted_name(node)
            if (dotted or f".{name}") not in allowed or not isinstance(use, ast.Load):
                raise Refused(dotted or f"the attribute {name}")
            children = [] if dotted else [owner]
        case ast.Call(ast.Name(name), args, keywords) if name in _CALLABLE:
            is_given_ours = name in HELPERS.split() and args and ast.unparse(args[0]) in ("own", "torch")
            children = [*args[bool(is_given_ours) :], *keywords]
        case ast.Call(function) if not isinstance(function, ast.Attribute):
            raise Refused(f"a call of {ast.unparse(function)}")
        case ast.Name(name) if name not in variables:
            raise Refused(f"the name {name}")
        case ast.Constant(value):
            _vet_values(value)
        case _ if not isinstance(node, _SYNTAX):
            raise Refused(f"Python's {type(node).__name__}")
    for child in children:
        _vet(child, variables, allowed)


def _vet_values(value: Any) -> None:
    if isinstance(value, (dict, list)):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _vet_values(item)
    elif isinstance(value, bytes) or (isinstance(value, str) and not _WORDS.fullmatch(value)):
        raise Refused(f"the text {value!r:.60}")
