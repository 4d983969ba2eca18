"""Keeps pytest going when its output cannot be written, so that the run can save its results."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TextIO

from tensorparity.core.ending import discard


class GuardedOutput:
    def __init__(self, stream: TextIO, on_loss: Callable[[OSError], None]) -> None:
        self._stream, self._on_loss = stream, on_loss

    def write(self, text: str) -> None:
        self._attempt(self._stream.write, text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _attempt(self, action: Callable[..., object], *arguments: str) -> None:
        try:
            action(*arguments)
        except OSError as error:
            discard(self._stream)
            self._on_loss(error)
