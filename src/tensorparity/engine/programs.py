"""The programs that run for a case or a call. An adapter's rewrites are read, and never imported."""

from __future__ import annotations

import ast
import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tensorparity.case.model import Case, Computation
from tensorparity.case.source import extract, parse_file
from tensorparity.core.errors import InputError
from tensorparity.engine.library_usage import is_class
from tensorparity.engine.routing import compose
from tensorparity.engine.targets import adapter_folder, adapter_for, library_of
from tensorparity.judge.known import Fix
from tensorparity.judge.toml_tables import read_table
from tensorparity.worker.protocol import Program


@dataclass(frozen=True)
class Rewrite:
    file: Path
    expression: str  # a name in that file, or for a rename a dotted name that starts with one

    @property
    def root(self) -> str:
        return self.expression.partition(".")[0]

    @property
    def source(self) -> str:
        """What a porter pastes."""
        return self.expression if "." in self.expression else extract(self.file, [self.root])


@functools.cache
def rewrites_of(framework: str) -> dict[str, Rewrite]:
    table: dict[str, Rewrite] = {}
    for file in sorted((adapter_folder(framework) / "rewrites").glob("*.py")):
        for statement in parse_file(file).body:
            for api, expression in _declared(statement):
                if api in table:
                    raise InputError(f"{file}:{statement.lineno}: {api} has a rewrite in {table[api].file}")
                table[api] = Rewrite(file, expression)
    like = adapter_for(framework).like
    return (rewrites_of(like) if like else {}) | table


@functools.lru_cache(maxsize=8)
def as_written(computation: Computation) -> Program:
    source, lenient = compose(computation.source)[0], computation.takes_rank_one
    return Program(source, (), computation.writes, computation.lives, takes_rank_one=lenient)


@functools.lru_cache(maxsize=8)
def rewritten(computation: Computation, framework: str) -> Program | None:
    table = rewrites_of(framework)
    source, apis = compose(computation.source, table)
    by_file = defaultdict(list)
    for api in apis:
        by_file[table[api].file].append(api)
    # The rewrites of one file share a namespace, so they can share state, as `backward` and `grad` must.
    modules = tuple(
        (extract(file, {table[api].root for api in group}), tuple((a, table[a].expression) for a in group))
        for file, group in by_file.items()
    )
    # A round trip is of native tensors, and so are the objects of a class that an adapter has rewritten.
    is_native = (isinstance(computation, Case) and computation.guest) or any(map(is_class, apis))
    library = "" if is_native else library_of(framework) or ""
    if not modules and not library:
        return None
    return Program(source, modules, computation.writes, computation.lives, library)


@functools.cache
def counterparts_of(framework: str) -> dict[str, str]:
    """The native name of each API that has another. A rename says it too; any other rewrite does not."""
    like, file = adapter_for(framework).like, adapter_folder(framework) / "counterparts.toml"
    listed = read_table(file) if file.exists() else None
    renames = {api: one.expression for api, one in rewrites_of(framework).items() if "." in one.expression}
    own = {api: listed.get(api, str) for api in listed.data} if listed else {}
    return (counterparts_of(like) if like else {}) | renames | own


def fixed(computation: Computation, fix: Fix, module_name: str) -> Program:
    """With a known difference's native fix in place. The fix calls the framework by its own name."""
    source = computation.source.replace(fix.instead_of, fix.write)
    return Program(f"{module_name} = torch\n{compose(source)[0]}", (), computation.writes, computation.lives)


def _declared(statement: ast.stmt) -> Iterator[tuple[str, str]]:
    """A file declares a table `RENAMES = {api: name}`, and definitions marked `@rewrite(api, ...)`."""
    match statement:
        case ast.Assign([ast.Name("RENAMES")], ast.Dict(apis, names)):
            for api, name in zip(filter(None, apis), names, strict=True):
                yield ast.literal_eval(api), ast.unparse(name)
        case ast.FunctionDef() | ast.ClassDef():
            for decorator in statement.decorator_list:
                if isinstance(decorator, ast.Call) and ast.unparse(decorator.func) == "rewrite":
                    yield from ((ast.literal_eval(api), statement.name) for api in decorator.args)
