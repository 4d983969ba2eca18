"""Recovers how the user wrote a call. PyTorch hands a mode `x.add(y)` for `x + y`, and fills in defaults."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import itertools
import linecache
from types import CodeType, FrameType
from typing import Any

import torch

from tensorparity.audit.recording.expressions import WrittenArguments

_SYMBOLS = dict(
    add="+", sub="-", mul="*", truediv="/", floordiv="//", mod="%", pow="**", matmul="@",
    lshift="<<", rshift=">>", xor="^", eq="==", ne="!=", lt="<", le="<=", gt=">", ge=">=",
) | {"and": "&", "or": "|"}  # fmt: skip
_OPERATOR_OF = {"div": "truediv", "remainder": "mod", "floor_divide": "floordiv", "positive": "pos"}
_UNARY = {"neg": "-", "pos": "+", "invert": "~"}
_BUILTINS = ("bool", "int", "float", "len")
_MODULES = (
    "torch", "torch.nn.functional", "torch.nn.init", "torch.linalg", "torch.fft", "torch.special",
    "torch.autograd",
)  # fmt: skip
METHOD = "torch.Tensor."


def api_name(function: Any, node: ast.AST | None) -> str:
    """Empty for what has no public name."""
    name = getattr(function, "__name__", "")
    if name in ("__get__", "__set__"):
        owner = function.__self__
        attribute = getattr(owner, "__name__", None) or owner.fget.__name__
        return f"{METHOD}{attribute}{'.__set__' * (name == '__set__')}"
    names = _public_names().get(id(function), [])
    if not names and inspect.isfunction(function) and name.endswith("_") and hasattr(torch.nn.init, name):
        return f"torch.nn.init.{name}"  # a library has put a wrapper in its place
    if not names:
        return METHOD + name if hasattr(torch.Tensor, name) and not hasattr(function, "_overloadname") else ""
    if names[0].startswith(METHOD) and isinstance(node, (ast.BinOp, ast.UnaryOp, ast.Compare, ast.AugAssign)):
        plain = _OPERATOR_OF.get(name.strip("_"), name.strip("_"))
        in_place = name.endswith("_") and not name.endswith("__")
        if plain in _SYMBOLS or plain in _UNARY:
            return f"{METHOD}__{'i' * in_place}{plain}__"
    callee = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
    prefix, _, last = callee.rpartition(".")
    functional = prefix.rpartition(".")[2] in ("F", "functional")
    return min(
        names, key=lambda n: (n.rpartition(".")[2] != (last or name), ("functional" in n) != functional)
    )


def statements(
    api: str, function: Any, node: Any, args: Any, kwargs: Any, arguments: WrittenArguments
) -> list[str]:
    """Statements whose last one is an expression for the result."""
    args, kwargs = _as_typed(function, node, args, kwargs)
    if not api.startswith(METHOD):
        return [f"{api.replace('torch.nn.functional', 'F')}({arguments.listed(args, kwargs)})"]
    name, this = api.removeprefix(METHOD), arguments.text(args[0])
    plain = name[2:-2] if name.startswith("__") else ""
    if function.__name__ == "__get__":
        return [f"{this}.{name}"]
    if plain in ("getitem", "setitem"):
        subscript = f"{this}[{arguments.index(args[1])}]"
        return [subscript] if plain == "getitem" else [f"{subscript} = {arguments.text(args[2])}", this]
    if plain in _UNARY or plain in _BUILTINS:
        return [f"{_UNARY[plain]}{this}" if plain in _UNARY else f"{plain}({this})"]
    if plain in _SYMBOLS:
        return [f"{this} {_SYMBOLS[plain]} {arguments.text(args[1])}"]
    if plain[:1] in ("r", "i") and (
        symbol := _SYMBOLS.get(plain[1:].replace("div", "truediv", plain == "rdiv"))
    ):
        other = arguments.text(args[1])
        return [f"({other}) {symbol} {this}"] if plain[0] == "r" else [f"{this} {symbol}= {other}", this]
    return [f"{this}.{name}({arguments.listed(args[1:], kwargs)})"]


def node_at(frame: FrameType) -> ast.AST | None:
    """The expression that the frame is evaluating."""
    return _node_at(frame.f_code, frame.f_lasti)


@functools.lru_cache(maxsize=8192)
def _node_at(code: CodeType, offset: int) -> ast.AST | None:
    first, last, start, end = next(itertools.islice(code.co_positions(), offset // 2, None))
    if first is None or last is None:
        return None
    lines = [line.encode() for line in linecache.getlines(code.co_filename)[first - 1 : last]]
    if not lines:
        return None
    lines[-1] = lines[-1][:end]
    text = b"".join(lines)[start:].decode(errors="replace")
    # A method call that spans lines starts at the method's name.
    for source in (f"({text})", text):
        with contextlib.suppress(SyntaxError, ValueError, IndexError):
            statement = ast.parse(source).body[0]
            return statement.value if isinstance(statement, ast.Expr) else statement
    return None


def _as_typed(function: Any, node: Any, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    if not inspect.isfunction(function):
        return args, kwargs
    try:
        signature = inspect.signature(function)
        given = signature.bind(*args, **kwargs).arguments
    except (TypeError, ValueError):
        return args, kwargs
    parameters = signature.parameters
    if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters.values()):
        return args, kwargs
    direct = isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == function.__name__
    direct = direct and not any(isinstance(argument, ast.Starred) for argument in node.args)
    count = len(node.args) + ("self" in parameters) if direct else len(args)
    typed = {keyword.arg for keyword in node.keywords} if direct else set()
    values = {name: given.get(name, parameter.default) for name, parameter in parameters.items()}
    rest = list(values.items())[count:]
    named = {k: v for k, v in rest if k in typed or not _is_default(v, parameters[k].default)}
    return list(values.values())[:count], named


def _is_default(value: Any, default: Any) -> bool:
    return value is default or (type(value) is type(default) and bool(value == default))


@functools.cache
def _public_names() -> dict[int, list[str]]:
    owners = {module: functools.reduce(getattr, module.split(".")[1:], torch) for module in _MODULES}
    members = {f"{prefix}.{name}": v for prefix, module in owners.items() for name, v in vars(module).items()}
    members |= {METHOD + name: getattr(torch.Tensor, name, None) for name in dir(torch.Tensor)}
    names: dict[int, list[str]] = {}
    for api, value in members.items():
        last = api.rpartition(".")[2]
        if callable(value) and (not last.startswith("_") or last.endswith("__")):
            names.setdefault(id(value), []).append(api)
    return names
