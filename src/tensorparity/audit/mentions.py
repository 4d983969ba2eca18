"""The names of PyTorch's that the user's own files use, whether or not they compute, and who has them."""

from __future__ import annotations

import ast
import contextlib
import importlib
from collections.abc import Iterator, Mapping
from typing import Any

from tensorparity.worker.runner import library_driver


def mentions(sources: Mapping[str, bytes]) -> list[dict[str, Any]]:
    """Each name at its first place."""
    found: dict[str, dict[str, Any]] = {}
    for file, source in sources.items():
        with contextlib.suppress(SyntaxError, ValueError):  # for another Python than ours
            for line, api in sorted(_names(ast.parse(source))):
                found.setdefault(api, {"api": api, "file": file, "line": line})
    return list(found.values())


def _names(tree: ast.AST) -> Iterator[tuple[int, str]]:
    meanings: dict[str, str] = {}
    inner = set()
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)) and not getattr(node, "level", 0):
            for alias in node.names:
                whole = ".".join(filter(None, [getattr(node, "module", ""), alias.name]))
                if whole.partition(".")[0] == "torch" and alias.name != "*":
                    is_bound = alias.asname or isinstance(node, ast.ImportFrom)
                    meanings |= {alias.asname or alias.name: whole} if is_bound else {"torch": "torch"}
                    yield node.lineno, whole
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            inner.add(node.value)
            root, _, rest = ast.unparse(node).partition(".")
            if node not in inner and root in meanings and all(map(str.isidentifier, rest.split("."))):
                yield node.lineno, f"{meanings[root]}.{rest}"


def present(driver: Any, library: str, apis: list[str]) -> list[str]:
    """In a worker: those that the library has, or without one those that PyTorch has."""
    if not library:
        return [api for api in apis if _exists(driver.MODULE, api, importing=True)]
    root = library_driver(library, driver).MODULE
    refusing = importlib.import_module("tensorparity.compat.runtime.absent").ABSENT
    refused = tuple(f"torch.{name}." for name in refusing)
    return [api for api in apis if _exists(root, api, importing=False) and not f"{api}.".startswith(refused)]


def _exists(found: Any, api: str, importing: bool) -> bool:
    try:
        for name in api.removesuffix(".__set__").split(".")[1:]:
            if importing and not hasattr(found, name):
                importlib.import_module(f"{found.__name__}.{name}")
            found = getattr(found, name)
    except (AttributeError, ImportError):
        return False
    return api.startswith("torch")
