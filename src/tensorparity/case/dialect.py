"""Reads the text of a call: which API it uses, and how it is spelled as a method."""

from __future__ import annotations

import ast
import builtins
import copy

FUNCTIONAL = "torch.nn.functional"
PROVIDED_NAMES = ("torch", "F", "np", "own", "guest")
OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.USub: "neg",
    ast.Invert: "invert",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}


def parse_call(text: str) -> list[ast.stmt]:
    """The statements of an operation. The last one is an expression, and gives the result."""
    try:
        body = ast.parse(text.strip()).body
    except SyntaxError as error:
        raise ValueError(f"cannot read the call {text!r}: {error.msg}") from None
    if not body or not isinstance(body[-1], ast.Expr):
        raise ValueError(f"the call {text!r} must end in an expression")
    return body


def result_of(body: list[ast.stmt]) -> ast.expr:
    last = body[-1]
    assert isinstance(last, ast.Expr)
    return last.value


def as_function(body: list[ast.stmt], parameters: list[str]) -> str:
    lines = [*map(ast.unparse, body[:-1]), f"return {ast.unparse(result_of(body))}"]
    return f"def case({', '.join(parameters)}):\n    " + "\n".join(lines).replace("\n", "\n    ") + "\n"


def free_names(body: list[ast.stmt]) -> list[str]:
    """The inputs that the statements read, in the order of the text."""
    nodes = [node for statement in body for node in ast.walk(statement)]
    names = sorted((n for n in nodes if isinstance(n, ast.Name)), key=lambda n: (n.lineno, n.col_offset))
    local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    local -= {n.target.id for n in nodes if isinstance(n, ast.AugAssign) and isinstance(n.target, ast.Name)}
    local |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return list(dict.fromkeys(name.id for name in names if name.id not in {*local, *PROVIDED_NAMES}))


def is_builtin(name: str) -> bool:
    return hasattr(builtins, name)


def dotted_name(node: ast.AST) -> str | None:
    """`torch.nn.functional.relu` for `F.relu`; None for what does not start at the module."""
    if isinstance(node, ast.Name):
        return {"torch": "torch", "F": FUNCTIONAL}.get(node.id)
    if isinstance(node, ast.Attribute) and (parent := dotted_name(node.value)):
        return f"{parent}.{node.attr}"
    return None


def api_of(node: ast.expr) -> str | None:
    """PyTorch's public name for the outermost operation of an expression."""
    if isinstance(node, ast.Call):
        return api_of(node.func)
    if isinstance(node, ast.Attribute):
        return dotted_name(node) or f"torch.Tensor.{node.attr}"
    if isinstance(node, ast.Subscript):
        return "torch.Tensor.__getitem__"
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare):
        operator = OPERATORS.get(type(node.ops[0] if isinstance(node, ast.Compare) else node.op))
        return operator and f"torch.Tensor.__{operator}__"
    return None


def short_name(api: str) -> str:
    return api.replace(FUNCTIONAL, "F").removeprefix("torch.")


def keywords_of(node: ast.expr) -> list[str]:
    return [keyword.arg for keyword in node.keywords if keyword.arg] if isinstance(node, ast.Call) else []


def as_method(node: ast.expr, suffix: str = "") -> ast.expr | None:
    """`x.sum(1)` for `torch.sum(x, 1)`; None for a call that has no such spelling."""
    if not (isinstance(node, ast.Call) and node.args and isinstance(node.func, ast.Attribute)):
        return None
    if dotted_name(node.func.value) != "torch" or not isinstance(node.args[0], ast.Name):
        return None
    call = copy.deepcopy(node)
    call.func = ast.Attribute(call.args.pop(0), node.func.attr + suffix, ast.Load())
    return call
