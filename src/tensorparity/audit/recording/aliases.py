"""Follows views, so that a write is replayed together with the tensors that must see it."""

from __future__ import annotations

import functools
import re
import sys
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils.weak import WeakIdKeyDictionary

from tensorparity.audit.recording.expressions import is_unchanged, snapshot, tensors_in


@dataclass(frozen=True)
class Derivation:
    """One step from a tensor to a view of it."""

    source: weakref.ref[Any]
    api: str
    expression: str  # of `t0`


@dataclass(frozen=True)
class SharedWrite:
    example: dict[str, Any]
    tensors: dict[str, Any]
    reader: Any = None  # a view: the example counts only once the script has read it


class Aliases:
    def __init__(self) -> None:
        self._paths: Any = WeakIdKeyDictionary()
        self.awaited: Any = WeakIdKeyDictionary()

    def note(self, api: str, body: list[str], tensors: dict[str, Any], result: Any) -> None:
        source = tensors.get("t0")
        if len(tensors) != 1 or len(body) != 1 or not isinstance(source, torch.Tensor):
            return
        parts = enumerate(result) if isinstance(result, (tuple, list)) else [(None, result)]
        for position, part in parts:
            if isinstance(part, torch.Tensor) and part is not source and _share_memory(part, source):
                text = body[0] if position is None else f"{body[0]}[{position}]"
                self._paths[part] = (*self._paths.get(source, ()), Derivation(weakref.ref(source), api, text))

    def on_read(self, view: Any, action: Callable[[], None]) -> None:
        self.awaited[view] = (*self.awaited.get(view, ()), action)

    def read(self, arguments: Any) -> None:
        for tensor in tensors_in(arguments):
            for action in self.awaited.pop(tensor, ()):
                action()

    def shared(self, body: list[str], tensors: dict[str, Any], name: str, old: Any) -> Iterator[SharedWrite]:
        """After a write to the tensor `name`, which held `old`. An example's `x` is one that sees it."""
        written = tensors[name]
        steps = self._paths.get(written, ())
        root = next((step.source() for step in steps if _is_held(step.source)), written)
        views = [view for view in list(self._paths) if self._from(root, view)]
        readers = [view for view in views if not any(view is one for one in tensors.values())]
        if root is written and not readers:
            return
        memory = written.new_empty(0).set_(written.untyped_storage().clone())

        def before(view: Any) -> Any:
            return memory.as_strided(view.shape, view.stride(), view.storage_offset())

        before(written).copy_(old)
        if root is not written:
            yield self._write(body, tensors, root, root, before)
        for view in [view for view in readers if not is_unchanged(before(view), view)][:2]:
            yield self._write(body, tensors, root, view, before)

    def _write(
        self, body: list[str], tensors: dict[str, Any], root: Any, seen: Any, before: Callable[[Any], Any]
    ) -> SharedWrite:
        whole = "x" if seen is root else "whole"
        views = {name: t for name, t in tensors.items() if t is root or self._from(root, t)}
        views |= {} if seen is root else {"view": seen}
        others = {name: snapshot(t) for name, t in tensors.items() if name not in views}
        lines = [f"{name} = {self._text(root, view, whole)}" for name, view in views.items()]
        tracked = {whole: root} | {name: tensors[name] for name in others}
        is_in_graph = seen is root and all(view.requires_grad for view in views.values())
        example = {
            "body": [*lines, *body, "x" if seen is root else "view"],
            "apis": [step.api for view in views.values() for step in self._from(root, view)],
            "wrt": [n for n, t in tracked.items() if is_in_graph and getattr(t, "requires_grad", False)],
            "writes": True,
            "shared": True,
        }
        arrays = {whole: before(root), "x": before(seen), **others}
        return SharedWrite(example, arrays, None if seen is root else seen)

    def _from(self, root: Any, view: Any) -> tuple[Derivation, ...]:
        steps: tuple[Derivation, ...] = self._paths.get(view, ()) if isinstance(view, torch.Tensor) else ()
        return next((steps[at:] for at, step in enumerate(steps) if step.source() is root), ())

    def _text(self, root: Any, view: Any, text: str) -> str:
        for step in self._from(root, view):
            text = text.join(re.split(r"\bt0\b", step.expression))
        return text


def _share_memory(first: Any, second: Any) -> bool:
    if first.dtype != second.dtype or first.layout != torch.strided or not first.numel():
        return False
    return bool(first.untyped_storage().data_ptr() == second.untyped_storage().data_ptr())


def _is_held(tensor: weakref.ref[Any]) -> bool:
    """Whether the script can still reach it. A view alone keeps its base alive too."""
    return tensor() is not None and sys.getrefcount(tensor()) > _references_of_a_bare_base()


@functools.cache
def _references_of_a_bare_base() -> int:
    with torch.inference_mode(False):
        view = torch.zeros(2)[:1]
    return sys.getrefcount(view._base)
