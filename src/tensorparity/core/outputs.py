"""Writes a file that the user named, but never over one that something else wrote."""

from __future__ import annotations

import contextlib
import os
import re
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from tensorparity.core.errors import InputError

PAGE = re.compile(rb"<!doctype html>.*<title>.* \xc2\xb7 tensorparity</title>", re.DOTALL)
AUDIT_JSON = re.compile(rb'\{\n "format": \d+,\n "script": \{')
MATRIX = re.compile(rb"api,case,target,dtype,as_written,rewritten,")
_BEGINNING_BYTES = 8192


def claim_output(path: Path, beginning: re.Pattern[bytes]) -> None:
    """Call before the work. `beginning` is how our own files of that kind start."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if path.is_file() and not _is_stream(path):
        with path.open("rb") as file:
            start = file.read(_BEGINNING_BYTES)
        if start and not beginning.match(start):
            raise InputError(f"{path} exists, and tensorparity did not write it; choose another name")


def write_output(path: Path, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """If the writing fails, the old file is still whole."""
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                yield stream
            return
        file = path.resolve()
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_name(f".{uuid.uuid4().hex}")
        try:
            with unfinished.open("wb") as stream:
                yield stream
            unfinished.replace(file)
        finally:
            unfinished.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which may stand for a file that the shell has opened."""
    return os.path.abspath(path).startswith(("/dev/std", "/dev/fd/")) or (
        path.exists() and not path.is_file()
    )
