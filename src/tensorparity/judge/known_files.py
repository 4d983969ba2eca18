"""Reads known-difference files, and says where one is wrong."""

from __future__ import annotations

import itertools
import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import scipy.special
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tensorparity.case.edges import plain_sample
from tensorparity.case.literals import from_literal
from tensorparity.case.model import ASPECTS, INPUT_CLASSES, Case, Sample
from tensorparity.case.values import DTYPES, Tensor
from tensorparity.errors import InputError, require_format, require_small, unknown
from tensorparity.judge.known import Difference, Effect, Witness, dtype_formula, formula, names_case

KNOWN_FORMAT = 1
MAX_FILE_BYTES = 2**20
_SHORTEST_SENTENCE_BYTES = 12  # for scripts that put no spaces between words
KINDS = ("defect", "convention", "missing")
_SCOPE = ("frameworks", "cases", "dtypes", "devices", "versions", "facts", "survives_rewrite")
_KINDS_OF_VALUE = {bool: "true or false", str: "text in quotes", dict: "a table, like { name = true }"}
_SYMPTOMS = ("values", "holds", "dtype", "shape")
_EFFECT = (*_SCOPE, "aspect", "when", *_SYMPTOMS, "message", "corrupts")
_ENTRY = ("id", "kind", "summary", "no_rewrite", "upstream", "varies", "recorded_at", "witness", "also")


def known_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.[tT][oO][mM][lL]"))


def load_known(
    folders: Iterable[Path], cases: Mapping[str, Case], frameworks: Collection[str]
) -> list[Difference]:
    readers = [_FileReader(path, cases, frameworks) for folder in folders for path in known_files(folder)]
    known: dict[str, Difference] = {}
    for entry in (entry for reader in readers for entry in reader.differences()):
        if (first := known.setdefault(entry.id, entry)) is not entry:
            raise InputError(f"{entry.location}: the id {entry.id!r} is taken by {first.location}")
    for reader in readers:
        reader.extend(known)
    # An entry that covers many cases comes last, so that the more specific cause gets the credit.
    return sorted(known.values(), key=lambda entry: "*" in entry.effects[0].cases)


@dataclass(frozen=True)
class _Table:
    """A TOML table that knows where it stands in its file."""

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

    def children(self, key: str) -> list[_Table]:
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
            _Table(table, self.path, self.lines, start) for table, start in zip(tables, starts, strict=False)
        ]


class _FileReader:
    def __init__(self, path: Path, cases: Mapping[str, Case], frameworks: Collection[str]) -> None:
        self.cases, self.frameworks = cases, frameworks
        self.top = _read(path)
        require_format(path, self.top.data.get("format"), KNOWN_FORMAT)
        self.top.allow(("format", "framework", "helpers", "difference", "extension"))
        self.top.get("framework", str)
        (self.framework,) = self.top.names("framework", frameworks)
        self.helpers: dict[str, Any] = {"np": np, "special": scipy.special, "nan": np.nan, "inf": np.inf}
        code = self.top.get("helpers", str, "")
        try:
            exec(code, self.helpers)
        except Exception as error:
            self.top.fail("helpers", f"the helpers do not run: {type(error).__name__}: {error}")

    def differences(self) -> list[Difference]:
        return [self._difference(table) for table in self.top.children("difference")]

    def extend(self, known: dict[str, Difference]) -> None:
        """An extension adds an effect to a cause that is entered elsewhere."""
        for table in self.top.children("extension"):
            table.allow(("of", "witness", *_EFFECT))
            table.get("of", str)
            entry, effect = known[table.names("of", known)[0]], self._effect(table)
            witnesses = [self._witness(child, entry.id, [effect]) for child in table.children("witness")]
            known[entry.id] = replace(
                entry, effects=(*entry.effects, effect), witnesses=(*entry.witnesses, *witnesses)
            )

    def _difference(self, table: _Table) -> Difference:
        table.allow((*_ENTRY, *_EFFECT))
        entry_id, summary = table.get("id", str), " ".join(table.get("summary", str).split())
        if not re.fullmatch(r"\w[\w.-]*", entry_id):
            table.fail("id", f"the id {entry_id!r} may hold only letters, digits, '-', '_' and '.'")
        if len(summary.split()) < 3 and len(summary.encode()) < _SHORTEST_SENTENCE_BYTES:
            table.fail("summary", f"{entry_id} needs a summary: one sentence that tells a porter the cause")
        upstream = table.get("upstream", str, "")
        if upstream and not upstream.startswith(("https://", "http://")):
            table.fail("upstream", "'upstream' must be an http or https address")
        inherited = {key: table.data[key] for key in _SCOPE if key in table.data}
        effects = [self._effect(table)]
        for also in table.children("also"):
            also.allow(_EFFECT)
            effects.append(
                self._effect(_Table({**inherited, **also.data}, also.path, also.lines, also.start))
            )
        witnesses = tuple(self._witness(child, entry_id, effects) for child in table.children("witness"))
        if not witnesses:
            table.fail(None, f"{entry_id} needs a witness: an input that shows the difference")
        table.get("kind", str)
        return Difference(
            id=entry_id,
            framework=self.framework,
            kind=table.names("kind", KINDS)[0],
            summary=summary,
            no_rewrite=" ".join(table.get("no_rewrite", str, "").split()),
            upstream=upstream,
            varies=table.get("varies", bool, False),
            recorded_at="".join(table.names("recorded_at", self.cases, ())[:1]),
            effects=tuple(effects),
            witnesses=witnesses,
            location=table.location(),
        )

    def _effect(self, table: _Table) -> Effect:
        patterns = table.names("cases", None)
        for pattern in patterns:
            if pattern not in self.cases and not any(names_case((pattern,), c) for c in self.cases.values()):
                table.fail("cases", unknown("case", pattern, self.cases))
        formulas = {key: self._formula(table, key) for key in ("when", *_SYMPTOMS) if key in table.data}
        if not table.data.keys() & {*_SYMPTOMS, "message"}:
            table.fail(None, "say what happens instead, with values, holds, dtype, shape or message")
        try:
            versions = SpecifierSet(table.get("versions", str, ""))
            message = re.compile(table.get("message", str)) if "message" in table.data else None
        except InvalidSpecifier:
            table.fail("versions", "'versions' must look like '>=3.0,<3.4'")
        except re.error as error:
            table.fail("message", f"'message' is not a regular expression: {error}")
        if message is not None and message.search(""):
            table.fail("message", "'message' matches anything; name the exception or the signal")
        return Effect(
            frameworks=table.names("frameworks", self.frameworks, self.framework),
            cases=patterns,
            dtypes=table.names("dtypes", DTYPES, ()),
            devices=table.names("devices", ("cpu", "cuda"), ()),
            versions=versions,
            facts=table.get("facts", dict, {}),
            survives_rewrite=table.get("survives_rewrite", bool, False),
            aspects=table.names("aspect", ASPECTS),
            when=formulas.pop("when", None),
            symptoms=formulas,
            message=message,
            corrupts=table.get("corrupts", bool, False),
        )

    def _formula(self, table: _Table, key: str) -> Any:
        build, text = dtype_formula if key == "dtype" else formula, table.get(key, str)
        try:
            return build(text, self.helpers, table.location(key))
        except SyntaxError as error:
            table.fail(key, f"{key!r} is not Python: {error.msg}")

    def _witness(self, table: _Table, entry_id: str, effects: list[Effect]) -> Witness:
        table.get("case", str)
        case = self.cases[table.names("case", self.cases)[0]]
        dtype = table.names("dtype", case.dtypes, case.dtypes[0])[0]
        if not any(effect.covers(case, dtype) for effect in effects):
            table.fail("case", f"the witness is of {case.id} on {dtype}, which {entry_id} does not cover")
        inputs = dict(plain_sample(case, dtype).inputs)
        table.allow(("case", "dtype", "class", *inputs))
        given = inputs.keys() & table.data.keys()
        input_class = table.names("class", INPUT_CLASSES, None if given else "ordinary")[0]
        for name in given:
            try:
                inputs[name] = _input(table.data[name], inputs[name], input_class == "non_contiguous")
            except (KeyError, TypeError, ValueError, OverflowError) as error:
                table.fail(name, f"cannot read the witness's {name}: {type(error).__name__}: {error}")
        return Witness(case.id, dtype, Sample(input_class, inputs, entry_id), tuple(effects))


def _input(value: Any, like: Any, strided: bool) -> Any:
    if not isinstance(like, Tensor):
        return tuple(value) if isinstance(value, list) and not isinstance(like, list) else value
    if not isinstance(value, dict):
        nested = np.array(value, dtype=object)
        value = {"shape": nested.shape, "values": nested.ravel().tolist()}
    return from_literal({"dtype": like.dtype, "values": [], "strided": strided, **value})


def _read(path: Path) -> _Table:
    require_small(path, MAX_FILE_BYTES)
    try:
        data = path.read_bytes()
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        text = data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        return _Table(tomllib.loads(text), path, text.split("\n"), 0)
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
