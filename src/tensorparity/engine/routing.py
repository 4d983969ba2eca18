"""Turns a case's source into the two programs that run: as written, and with every call rewritten."""

from __future__ import annotations

import ast
import copy
from collections.abc import Collection

from tensorparity.case.dialect import FUNCTIONAL, OPERATORS, dotted_name

_TENSOR = "torch.Tensor."


def compose(source: str, apis: Collection[str] = ()) -> tuple[str, list[str]]:
    """Route each use of `apis` through the worker's `rewrites`. Returns the source, and the APIs it may use.

    With no `apis` this is the program as written: only `torch.nn.functional` becomes `F`, its counterpart.
    """
    composer = _Composer(apis)
    tree = ast.fix_missing_locations(composer.visit(ast.parse(source)))
    return ast.unparse(tree) + "\n", sorted(composer.found)


class _Composer(ast.NodeTransformer):
    """Whether an object is a tensor shows only at run time, so the choice is left to `dispatch.Rewrites`."""

    def __init__(self, apis: Collection[str]) -> None:
        self.apis = apis
        self.found: set[str] = set()

    def _route(self, how: str, api: str, *arguments: ast.expr) -> ast.expr:
        self.found.add(api)
        router = ast.Attribute(ast.Name("rewrites", ast.Load()), how, ast.Load())
        return ast.Call(router, [ast.Constant(api), *arguments], [])

    def _operator(self, node: ast.AST, name: str | None, *operands: ast.expr) -> ast.AST:
        api = f"{_TENSOR}__{name}__"
        return self._route("operate", api, *operands) if api in self.apis else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        name = dotted_name(node)
        if name == FUNCTIONAL:
            return ast.Name("F", ast.Load())
        loaded = isinstance(node.ctx, ast.Load)
        if name and loaded and name in self.apis:
            return self._route("function", name)
        self.generic_visit(node)
        if not name and loaded and _TENSOR + node.attr in self.apis:
            return self._route("attribute", _TENSOR + node.attr, node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        callee = node.func
        if isinstance(callee, ast.Call) and ast.unparse(callee.func) == "rewrites.attribute":
            node.func = ast.Call(ast.parse("rewrites.method", mode="eval").body, callee.args, [])
        if isinstance(callee, ast.Name) and callee.id in ("bool", "int", "float", "len") and node.args:
            return self._operator(node, callee.id, *node.args)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return self._operator(node, OPERATORS.get(type(node.op)), node.left, node.right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.operand, ast.Constant):
            return node
        return self._operator(node, OPERATORS.get(type(node.op)), node.operand)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        name = OPERATORS.get(type(node.ops[0])) if len(node.ops) == 1 else None
        return self._operator(node, name, node.left, node.comparators[0])

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            return node
        return self._operator(node, "getitem", node.value, _index(node))

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        target = node.targets[0] if len(node.targets) == 1 else None
        if isinstance(target, ast.Subscript) and (api := f"{_TENSOR}__setitem__") in self.apis:
            return ast.Expr(self._route("operate", api, target.value, _index(target), node.value))
        if isinstance(target, ast.Attribute) and (api := f"{_TENSOR}{target.attr}.__set__") in self.apis:
            return ast.Expr(self._route("assign", api, target.value, node.value))
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        api = f"{_TENSOR}__i{OPERATORS.get(type(node.op))}__"
        self.generic_visit(node)
        if api not in self.apis:
            return node
        current = copy.copy(node.target)
        current.ctx = ast.Load()
        return ast.Assign([node.target], self._route("operate", api, current, node.value))


def _index(node: ast.Subscript) -> ast.expr:
    """A slice is syntax only inside brackets, and `np.s_[...]` makes a value of it."""
    return ast.Subscript(ast.parse("np.s_", mode="eval").body, node.slice, ast.Load())
