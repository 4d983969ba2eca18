"""Which tensors a result depends on. The derivatives themselves are the framework's."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any


class Node:
    """A tensor's `grad_fn`. Its parents are None once a backward pass has freed the graph."""

    __slots__ = ("__weakref__", "hooks", "parents")

    def __init__(self, parents: tuple[Node, ...]) -> None:
        self.parents: tuple[Node, ...] | None = parents
        self.hooks: Any = None  # `hooks.Hooks`


class Leaf(Node):
    """One value of a leaf tensor. A write gives the tensor a new one, while older graphs keep theirs."""

    __slots__ = ("native", "owner")

    def __init__(self, owner: Any, native: Any) -> None:
        super().__init__(())
        self.owner, self.native = weakref.ref(owner), native


raised: list[BaseException] = []


def guarded(callback: Callable[..., Any]) -> Callable[..., Any]:
    """For users' code that the framework calls: it would turn an error into one of its own."""

    def run(*arguments: Any) -> Any:
        try:
            return callback(*arguments)
        except BaseException as error:
            raised[:] = [error]
            raise

    return run


@contextlib.contextmanager
def raising_as_it_was() -> Iterator[None]:
    raised.clear()
    try:
        yield
    except Exception:
        if raised:
            raise raised.pop() from None
        raise


def ancestors(roots: Iterable[Node]) -> list[Node]:
    """The roots and all that they depend on, each after its parents."""
    order: list[Node] = []
    seen: set[Node] = set()
    pending = [(root, False) for root in roots]
    while pending:
        node, is_finished = pending.pop()
        if is_finished:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            pending += [(parent, False) for parent in node.parents or () if parent not in seen]
    return order


def leading_to(order: list[Node], targets: set[Node]) -> list[Node]:
    """Those of `ancestors` through which a gradient passes on its way to a target."""
    reached = set(targets)
    found = []
    for node in order:
        if not reached.isdisjoint(node.parents or ()):
            reached.add(node)
            found.append(node)
    return found
