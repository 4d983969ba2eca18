"""The import order of docs/architecture.md."""

import ast
import collections
import graphlib
import importlib.util
import re

from support import ROOT

SOURCE = ROOT / "src" / "tensorparity"
PAGE = (ROOT / "docs" / "architecture.md").read_text()
LEVELS = [re.findall(r"`(\w+)[/.]", row) for row in re.findall(r"^\| \d+ \| ([^|]*)", PAGE, re.MULTILINE)]
LEVEL_OF = {name: level for level, names in enumerate(LEVELS) for name in names}
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text()
    )
    for path in SOURCE.rglob("*.py")
    if path.parent != SOURCE or not path.name.startswith("__")
}


def nodes(tree, with_annotations):
    yield tree
    if with_annotations or not (isinstance(tree, ast.If) and ast.unparse(tree.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(tree):
            yield from nodes(child, with_annotations)


def imports(module, with_annotations=True):
    """Those inside functions count too."""
    names = set()
    is_package = (SOURCE / module.replace(".", "/")).is_dir()
    home = f"tensorparity.{module}" if is_package else f"tensorparity.{module}".rpartition(".")[0]
    for node in nodes(MODULES[module], with_annotations):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            origin = importlib.util.resolve_name("." * node.level + (node.module or ""), home)
            members = [f"{origin}.{alias.name}" for alias in node.names]
            names |= {name if name.removeprefix("tensorparity.") in MODULES else origin for name in members}
    return {name.removeprefix("tensorparity.") for name in names if name.startswith("tensorparity.")}


def package(module):
    return module.partition(".")[0]


def test_the_page_lists_every_package():
    assert set(map(package, MODULES)) == set(LEVEL_OF)


def test_a_package_imports_only_from_the_levels_above_it():
    edges = [(module, other) for module in MODULES for other in imports(module)]
    crossing = [(a, b) for a, b in edges if package(a) != package(b)]
    assert len(crossing) > 100
    assert [(a, b) for a, b in crossing if LEVEL_OF[package(b)] >= LEVEL_OF[package(a)]] == []


def test_the_library_needs_no_other_part_of_the_package():
    needed = {
        package(other) for module in MODULES if package(module) == "compat" for other in imports(module)
    }
    assert needed - {"sampler"} == {"compat"}


def test_no_modules_import_each_other():
    graph = {module: imports(module, with_annotations=False) for module in MODULES}
    order = graphlib.TopologicalSorter(graph).static_order()
    assert set(order) == set(MODULES)


def test_a_class_name_means_one_thing():
    names = collections.Counter(
        node.name
        for module, tree in MODULES.items()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and package(module) != "compat"  # its classes carry PyTorch's names
    )
    assert [name for name, count in names.items() if count > 1] == []
