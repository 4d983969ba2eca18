"""How a command ends when the machine or the user stops it. Status 1 is kept for "it differs"."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from types import FrameType
from typing import TextIO

from tensorparity.core.errors import InputError

COULD_NOT_FINISH = 2
OUR_FAULT = 3


class Ended(KeyboardInterrupt):
    """`kill`, or a terminal that has closed. It unwinds as Ctrl-C does, so all that has finished is saved."""

    def __init__(self, number: int) -> None:
        super().__init__(f"ended by {signal.Signals(number).name}")
        self.number = number


@contextlib.contextmanager
def signals_unwind() -> Iterator[None]:
    def end(number: int, _: FrameType | None) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends it at once
        raise Ended(number)

    # One that is ignored, as under nohup, stays so.
    numbers = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    numbers = numbers if threading.current_thread() is threading.main_thread() else []
    for number in numbers:
        signal.signal(number, end)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def describe(error: InputError | OSError | KeyboardInterrupt) -> tuple[str, int]:
    """One line, and the exit status."""
    if isinstance(error, InputError):
        return str(error), COULD_NOT_FINISH
    if isinstance(error, KeyboardInterrupt):
        return str(error) or "interrupted", 128 + getattr(error, "number", signal.SIGINT)
    if isinstance(error, BrokenPipeError):
        return "the reader of the output has closed it", 128 + signal.SIGPIPE
    return f"{error.filename or 'cannot write'}: {error.strerror or error}", COULD_NOT_FINISH


def say(line: str) -> None:
    try:
        print(f"tensorparity: {line}", file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Or else Python would try to flush it again as it exits, and fail with another status."""
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
