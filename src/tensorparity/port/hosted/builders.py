"""Imports the user's builder, and reads what it returns."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from types import ModuleType
from typing import Any

from tensorparity.core.errors import unknown
from tensorparity.port.shelf import Refusal

_added_paths: list[str] = []
_imported_before: set[str] = set()


@dataclass
class TrainingParts:
    model: Any
    optimizer: Any = None
    scheduler: Any = None
    forward: Callable[..., Any] | None = None  # called with the inputs, in place of the model
    update: Callable[[Any], Any] | None = None  # given a batch's loss, it does the rest of the step
    total_steps: int | None = None  # of the schedule


def enter(spec: str, folder: str, paths: list[str]) -> None:
    """Make the process look as it would to the user's own script."""
    source = spec.rpartition(":")[0]
    if not _imported_before:
        _imported_before.update(sys.modules)
    os.chdir(folder)
    own = [os.path.dirname(os.path.abspath(source))] * source.endswith(".py")
    added = [path for path in dict.fromkeys([*own, *paths]) if path not in sys.path]
    sys.path[:0] = added
    _added_paths.extend(added)
    sys.argv = [source]
    importlib.invalidate_caches()


def leave() -> None:
    """Forget the user's modules, so that the worker can serve another check."""
    for name in sys.modules.keys() - _imported_before if _added_paths else ():
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
        root = name.partition(".")[0]
        if root != "tensorparity" and file.startswith(tuple(os.path.join(p, root) for p in _added_paths)):
            del sys.modules[name]
    sys.path[:] = [path for path in sys.path if path not in _added_paths]
    _added_paths.clear()


def imported(spec: str, afresh: bool = False) -> Any:
    """A file is run anew each time, as the module of its name, which a spawned process can import."""
    source, _, name = spec.rpartition(":")
    if source.endswith(".py"):
        module = _run_file(os.path.abspath(os.path.expanduser(source)))
    else:
        module = importlib.import_module(source)
        module = importlib.reload(module) if afresh else module
    if name not in vars(module):
        raise AttributeError(f"{source} has no {name!r}")
    return vars(module)[name]


def _run_file(path: str) -> ModuleType:
    name = os.path.basename(path).removesuffix(".py")
    if name in sys.modules and getattr(sys.modules[name], "__file__", None) != path:
        name = f"{name}_of_the_builder"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    with open(path, "rb") as file:  # cached bytecode would miss an edit made within the same second
        exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
    return module


def parts_from(builder: Any, is_model: Callable[[Any], bool]) -> TrainingParts:
    built = builder if is_model(builder) or _takes_inputs(builder) else builder()
    if isinstance(built, Mapping) and not is_model(built):
        names = [part.name for part in fields(TrainingParts)]
        for key in built.keys() - names:
            raise Refusal(f"the builder's dict has an {unknown('key', str(key), names)}")
        parts = TrainingParts(**{"model": None, **built})
    else:
        parts = (
            TrainingParts(*built)
            if isinstance(built, tuple) and len(built) in (2, 3)
            else TrainingParts(built)
        )
    if not callable(parts.model):
        raise TypeError(
            "the builder must return a model, a function, (model, optimizer), (model, optimizer, scheduler) "
            f"or a dict of those, not {built!r:.80}"
        )
    if parts.optimizer is None and (parts.scheduler is not None or parts.update is not None):
        raise Refusal("the builder gives a scheduler or an update, so it must give the optimizer too")
    if parts.total_steps is not None and not (isinstance(parts.total_steps, int) and parts.total_steps > 0):
        raise Refusal(f"the builder's total_steps is {parts.total_steps!r}; give a whole number above 0")
    return parts


def _takes_inputs(function: Any) -> bool:
    try:
        inspect.signature(function).bind()
    except (TypeError, ValueError):
        return True
    return False
