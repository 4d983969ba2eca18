"""TOML tables that know their place in their file, so that a mistake is named with its line."""

from __future__ import annotations

import itertools
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from tensorparity.core.errors import InputError, require_small, unknown

MAX_FILE_BYTES = 2**20
_KINDS_OF_VALUE = {bool: "true or false", str: "text in quotes", dict: "a table, like { name = true }"}


@dataclass(frozen=True)
class Table:
    data: Mapping[str, Any]
    path: Path
    lines: list[str]
    start: int

    def location(self, key: str | None = None) -> str:
        if key is None:
            return f"{self.path}:{self.start + 1}"
        pattern = re.compile(rf"(^|[\s{{,.]){re.escape(key)}\s*[=\]]")
        later = (n for n in range(self.start, len(self.lines)) if pattern.search(self.lines[n]))
        return f"{self.path}:{next(later, self.start) + 1}"

    def fail(self, key: str | None, problem: str) -> NoReturn:
        raise InputError(f"{self.location(key)}: {problem}")

    def allow(self, keys: Collection[str]) -> None:
        for key in self.data:
            if key not in keys:
                self.fail(key, unknown("key", key, keys))

    def get(self, key: str, kind: type, default: Any = None) -> Any:
        value = self.data.get(key, default)
        if value is None:
            self.fail(None, f"{key!r} is missing")
        if not isinstance(value, kind):
            self.fail(key, f"{key!r} must be {_KINDS_OF_VALUE[kind]}")
        return value

    def names(self, key: str, valid: Collection[str] | None, default: Any = None) -> tuple[str, ...]:
        value = self.get(key, object, default)
        values = value if isinstance(value, list | tuple) else [value]
        for name in values:
            if not isinstance(name, str) or (valid is not None and name not in valid):
                self.fail(key, unknown(key.removesuffix("s"), str(name), valid or ()))
        return tuple(values)

    def children(self, key: str) -> list[Table]:
        value = self.data.get(key, [])
        tables = [value] if isinstance(value, dict) else value
        if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
            self.fail(key, f"{key!r} must be a list of tables")
        if not tables:
            return []
        header, inline = re.compile(rf"\s*\[\[\s*(\w+\.)?{key}\s*\]\]"), re.compile(rf"\s*{key}\s*=")
        later = range(self.start, len(self.lines))
        first = next(
            (n for n in later if inline.match(self.lines[n]) or header.match(self.lines[n])), self.start
        )
        headers = (n for n in range(first, len(self.lines)) if header.match(self.lines[n]))
        starts = itertools.chain(headers if header.match(self.lines[first]) else (), itertools.repeat(first))
        return [
            Table(table, self.path, self.lines, start) for table, start in zip(tables, starts, strict=False)
        ]


def read_table(path: Path) -> Table:
    require_small(path, MAX_FILE_BYTES)
    try:
        data = path.read_bytes()
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        text = data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        return Table(tomllib.loads(text), path, text.split("\n"), 0)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{path}:{line}: this is not UTF-8 text; save the file as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}:1: its lists are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        raise InputError(
            f"{path}:{place[1] if place else len(text.splitlines())}: not TOML: {error}"
        ) from None
