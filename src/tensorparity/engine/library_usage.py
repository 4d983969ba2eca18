"""What to write, so that a PyTorch API goes through `tensorparity.compat`."""

from __future__ import annotations

import ast
import re
from typing import TYPE_CHECKING

from tensorparity.case.dialect import FUNCTIONAL, api_of, dotted_name, is_builtin

if TYPE_CHECKING:
    from tensorparity.case.model import Case

_NAMESPACES = ("torch", "torch.linalg", "torch.fft", "torch.special")
_ON_NATIVE = (*_NAMESPACES, FUNCTIONAL, "torch.Tensor")
_ALIAS = "tp"
_USAGE = re.compile(r'(?:from|import) tensorparity(?:\.compat\.| import compat\ncompat\.enable\(")(\w+)')
# They are no functions of tensors, and mean something only to the library's own objects.
_OF_THE_OBJECT_MODEL = frozenset(
    "no_grad enable_grad inference_mode set_grad_enabled is_grad_enabled device set_default_device "
    "set_default_dtype save load compile bool uint8 int8 int16 int32 int64 short int long half float double "
    "float16 bfloat16 float32 float64 complex64 complex128 autocast".split()
)


def is_class(api: str) -> bool:
    return api.rpartition(".")[2][:1].isupper()


def usage(library: str, api: str) -> str:
    namespace, _, name = api.rpartition(".")
    package, takes = (
        f"tensorparity.compat.{library}",
        f"PyTorch's arguments, on {library.capitalize()}'s tensors",
    )
    if namespace == FUNCTIONAL:
        return f"from {package}.nn import functional as F\nF.{name}(...)  # {takes}\n"
    if namespace in _NAMESPACES and not is_class(api) and name not in _OF_THE_OBJECT_MODEL:
        return f"import {package} as torch\n{api}(...)  # {takes}\n"
    return enabling(library)


def enabling(library: str) -> str:
    return (
        f'from tensorparity import compat\ncompat.enable("{library}")\nimport torch  # then as in PyTorch\n'
    )


def importing(library: str) -> str:
    """Under a name that neither native code nor `enable` takes, so that all three can share a file."""
    return f"import tensorparity.compat.{library} as {_ALIAS}"


def library_in(rewrite: str) -> str:
    """The framework of a text that `usage` gave; empty for an adapter's own rewrite."""
    found = _USAGE.match(rewrite)
    return found[1] if found else ""


def on_native(case: Case) -> str:
    """The case's call as a function of native tensors; empty unless it is one plain call of its API."""
    namespace, _, name = case.api.rpartition(".")
    if case.needs or namespace not in _ON_NATIVE or is_class(case.api) or name in _OF_THE_OBJECT_MODEL:
        return ""
    dtypes = [case.dtypes[0], *(getattr(spec, "dtype", None) for spec in case.structures[0].values())]
    if any("complex" in str(dtype) for dtype in dtypes):  # Jittor has no such tensor of its own
        return ""
    try:
        call = ast.parse(case.text.strip(), mode="eval").body
    except SyntaxError:
        return ""
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and api_of(call) == case.api):
        return ""
    receiver = [] if dotted_name(call.func) else [call.func.value]
    arguments = [*receiver, *call.args, *call.keywords]
    if not all(_is_plain(node, case) for argument in arguments for node in ast.walk(argument)):
        return ""
    return f"{_ALIAS}{case.api.removeprefix('torch')}({', '.join(map(ast.unparse, arguments))})"


def _is_plain(node: ast.AST, case: Case) -> bool:
    """Anything more would be computed by the framework itself, and not by the library."""
    if isinstance(node, ast.Name):
        return node.id in case.structures[0] or is_builtin(node.id)
    return not isinstance(node, ast.Attribute | ast.BinOp | ast.Subscript | ast.Compare)
