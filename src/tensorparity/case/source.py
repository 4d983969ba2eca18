"""Lifts definitions out of a Python file as stand-alone text, without importing the file.

Workers run that text and reports show it, so what a user reads is what was tested.
"""

from __future__ import annotations

import ast
import functools
import tokenize
from collections.abc import Iterable, Iterator
from pathlib import Path

_STAND_ALONE = {"tensorparity.sampler": Path(__file__).parents[1] / "sampler.py"}


@functools.cache
def parse_file(path: Path) -> ast.Module:
    with tokenize.open(path) as file:
        return ast.parse(file.read(), str(path))


def extract(path: Path, names: Iterable[str]) -> str:
    """The top-level definitions of `names`, with all that they use. Relative imports are inlined.

    So is the sampler. Type annotations go, and so do other imports of tensorparity and their decorators.
    """
    statements = list(dict.fromkeys(map(ast.unparse, _closure(path, set(names)))))
    imports = [text for text in statements if text.startswith(("import ", "from "))]
    rest = [text for text in statements if text not in imports]
    return "\n\n\n".join(filter(None, ["\n".join(imports), *rest])) + "\n"


def own_definitions(path: Path, source: str) -> str:
    """The part of an extract that the file itself defines."""
    own = [
        statement
        for statement in parse_file(path).body
        if not isinstance(statement, ast.Import | ast.ImportFrom)
    ]
    names = {name for statement in own for name in _bound(statement)}
    return "\n\n".join(ast.unparse(s) for s in ast.parse(source).body if _bound(s) & names)


def _closure(path: Path, wanted: set[str]) -> Iterator[ast.stmt]:
    definitions = _definitions(path)
    pending = set(wanted)
    while pending:
        name = pending.pop()
        for bound, used, _ in definitions:
            if name in bound:
                pending |= used - wanted
                wanted |= used
    for bound, _, statement in definitions:
        if not bound & wanted:
            continue
        if isinstance(statement, ast.ImportFrom) and statement.module in _STAND_ALONE:
            yield from _closure(_STAND_ALONE[statement.module], bound & wanted)
        elif isinstance(statement, ast.ImportFrom) and statement.level:
            folder = path.parents[statement.level - 1]
            module = folder.joinpath(*(statement.module or "__init__").split(".")).with_suffix(".py")
            yield from _closure(module, bound & wanted)
        elif isinstance(statement, ast.ImportFrom):
            aliases = [alias for alias in statement.names if (alias.asname or alias.name) in wanted]
            yield ast.ImportFrom(statement.module, aliases, 0)
        else:
            yield statement


@functools.cache
def _definitions(path: Path) -> list[tuple[set[str], set[str], ast.stmt]]:
    body = parse_file.__wrapped__(path).body  # a tree of our own to change; parsing is faster than copying
    imports = [s for s in body if isinstance(s, ast.ImportFrom) and s.module not in _STAND_ALONE]
    ours = [s for s in imports if (s.module or "").startswith("tensorparity")]
    our_names = {name for statement in ours for name in _bound(statement)}
    for statement in body:  # `layer = partial(scenario, ...)` is ours too
        if isinstance(statement, ast.Assign) and _used(statement) & our_names:
            our_names |= _bound(statement)
    plain = _Plain(our_names)
    kept = [plain.visit(s) for s in body if s not in ours and _bound(s)]
    return [(_bound(s), _used(s), ast.fix_missing_locations(s)) for s in kept]


def _bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        return {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return set()


def _used(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    assigned = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return ({node.id for node in names} - parameters - assigned) | shared


class _Plain(ast.NodeTransformer):
    def __init__(self, our_names: set[str]) -> None:
        self.our_names = our_names

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.visit_ClassDef(node)

    def visit_ClassDef(self, node: ast.ClassDef | ast.FunctionDef) -> ast.AST:
        node.decorator_list = [
            decorator
            for decorator in node.decorator_list
            if ast.unparse(decorator).partition("(")[0] not in self.our_names
        ]
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.copy_location(ast.Assign([node.target], node.value), node) if node.value else node
