"""`no_grad` and its kin. They switch the framework's own mode, so native code inside them follows."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Generator
from typing import Any

from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import base, recording


def _decorated(function: Callable[..., Any], mode: bool) -> Callable[..., Any]:
    @functools.wraps(function)
    def plain(*args: Any, **kwargs: Any) -> Any:
        with recording(mode):
            return function(*args, **kwargs)

    @functools.wraps(function)
    def generating(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        """The caller's mode holds between two items."""
        generator, sent = function(*args, **kwargs), None
        try:
            while True:
                with recording(mode):
                    item = generator.send(sent)
                sent = yield item
        except StopIteration as end:
            return end.value
        finally:
            with recording(mode):
                generator.close()

    return generating if inspect.isgeneratorfunction(function) else plain


class GradMode:
    """A `with` block, or a decorator with or without parentheses."""

    mode = False

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return _decorated(args[0], cls.mode) if args and callable(args[0]) else super().__new__(cls)

    def __enter__(self) -> None:
        vars(self).setdefault("before", []).append(base.is_recording())
        base.set_recording(self.mode)

    def __exit__(self, *error: object) -> None:
        base.set_recording(vars(self)["before"].pop())

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return _decorated(function, self.mode)


def _names(name: str) -> tuple[str, ...]:
    return name, f"autograd.{name}", f"autograd.grad_mode.{name}"


@export(*_names("no_grad"))
class no_grad(GradMode):
    def __init__(self) -> None:
        pass


@export(*_names("enable_grad"))
class enable_grad(no_grad):
    mode = True


@export(*_names("inference_mode"))
class inference_mode(GradMode):
    def __init__(self, mode: bool = True) -> None:
        self.mode = not mode


@export(*_names("set_grad_enabled"))
class set_grad_enabled(GradMode):
    """It also works as a plain call."""

    def __init__(self, mode: bool) -> None:
        self.mode, self.before = bool(mode), [base.is_recording()]
        base.set_recording(self.mode)

    def __enter__(self) -> None:
        if not self.before:
            super().__enter__()

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        self.__exit__()
        return super().__call__(function)


@export("is_grad_enabled")
def is_grad_enabled() -> bool:
    return bool(base.is_recording())
