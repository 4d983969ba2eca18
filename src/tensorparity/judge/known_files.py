"""Reads known-difference files, and says where one is wrong."""

from __future__ import annotations

import ast
import re
import runpy
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.special
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tensorparity.case.calls import listed_spellings, sample_of, spelling_named
from tensorparity.case.dialect import short_name
from tensorparity.case.edges import plain_sample
from tensorparity.case.literals import from_literal
from tensorparity.case.model import ASPECTS, INPUT_CLASSES, Case, Sample
from tensorparity.core.errors import InputError, require_format, unknown
from tensorparity.core.values import DTYPES, Tensor
from tensorparity.judge.formulas import Formula, dtype_formula, formula
from tensorparity.judge.known import Effect, Fix, KnownDifference, Witness, matches
from tensorparity.judge.toml_tables import Table, read_table

KNOWN_FORMAT = 2
KINDS = ("defect", "convention", "missing")
_SHORTEST_SENTENCE_BYTES = 12  # for scripts that put no spaces between words
_SUBJECT = ("apis", "cases")
_SCOPE = (
    "frameworks",
    "dtypes",
    "devices",
    "versions",
    "pytorch",
    "facts",
    "survives_rewrite",
    "only_rewritten",
)
_SYMPTOMS = ("gives", "values", "holds", "dtype", "shape")
_EFFECT = (*_SUBJECT, *_SCOPE, "aspect", "when", *_SYMPTOMS, "message", "corrupts", "given_up", "witness")
_ENTRY = ("id", "kind", "summary", "fix", "no_rewrite", "upstream", "varies", "recorded_at", "also")


def known_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.[tT][oO][mM][lL]"))


def load_known(
    folders: Iterable[Path], cases: Mapping[str, Case], frameworks: Collection[str]
) -> dict[str, KnownDifference]:
    apis = {short_name(api) for case in cases.values() for api in (case.api, case.function_api)}
    paths = [path for folder in folders for path in known_files(folder)]
    readers = [_FileReader(path, cases, apis, frameworks) for path in paths]
    known: dict[str, KnownDifference] = {}
    for entry in (entry for reader in readers for entry in reader.differences()):
        if (first := known.setdefault(entry.id, entry)) is not entry:
            raise InputError(f"{entry.location}: the id {entry.id!r} is taken by {first.location}")
    for reader in readers:
        reader.extend(known)
    return known


class _FileReader:
    def __init__(
        self, path: Path, cases: Mapping[str, Case], apis: Collection[str], frameworks: Collection[str]
    ) -> None:
        self.cases, self.apis, self.frameworks = cases, apis, frameworks
        self.top = read_table(path)
        require_format(path, self.top.data.get("format"), KNOWN_FORMAT)
        self.format: int = self.top.data["format"]
        code = "helpers" if self.format == 1 else "formulas"
        self.top.allow(("format", "framework", code, "difference", "extension"))
        self.top.get("framework", str)
        (self.framework,) = self.top.names("framework", frameworks)
        self.helpers: dict[str, Any] = {"np": np, "special": scipy.special, "nan": np.nan, "inf": np.inf}
        text = self.top.get(code, str, "")
        try:
            if self.format == 1:
                exec(text, self.helpers)
            elif text:
                self.helpers |= runpy.run_path(str(path.parent / text))
        except Exception as error:
            self.top.fail(code, f"the {code} do not run: {type(error).__name__}: {error}")

    def differences(self) -> list[KnownDifference]:
        return [self._difference(table) for table in self.top.children("difference")]

    def extend(self, known: dict[str, KnownDifference]) -> None:
        """An extension adds an effect to a cause that is entered elsewhere."""
        for table in self.top.children("extension"):
            table.allow(("of", *_EFFECT))
            table.get("of", str)
            entry, effect = known[table.names("of", known)[0]], self._effect(table)
            witnesses = self._witnesses(table, entry.id, [effect], required=self.format > 1)
            known[entry.id] = replace(
                entry, effects=(*entry.effects, effect), witnesses=(*entry.witnesses, *witnesses)
            )

    def _difference(self, table: Table) -> KnownDifference:
        table.allow((*_ENTRY, *_EFFECT))
        entry_id, summary = table.get("id", str), " ".join(table.get("summary", str).split())
        if not re.fullmatch(r"\w[\w.-]*", entry_id):
            table.fail("id", f"the id {entry_id!r} may hold only letters, digits, '-', '_' and '.'")
        if len(summary.split()) < 3 and len(summary.encode()) < _SHORTEST_SENTENCE_BYTES:
            table.fail("summary", f"{entry_id} needs a summary: one sentence that tells a porter the cause")
        upstream = table.get("upstream", str, "")
        if upstream and not upstream.startswith(("https://", "http://")):
            table.fail("upstream", "'upstream' must be an http or https address")
        effects, witnesses = [self._effect(table)], []
        for also in table.children("also"):
            also.allow(_EFFECT)
            shared = _SCOPE if also.data.keys() & _SUBJECT else _SUBJECT + _SCOPE
            inherited = {key: table.data[key] for key in shared if key in table.data}
            effects.append(self._effect(replace(also, data={**inherited, **also.data})))
            witnesses += self._witnesses(also, entry_id, effects[-1:], required=self.format > 1)
        # In format 1, an entry's witness may show any of its effects.
        witnesses[:0] = self._witnesses(table, entry_id, effects if self.format == 1 else effects[:1])
        table.get("kind", str)
        return KnownDifference(
            id=entry_id,
            framework=self.framework,
            kind=table.names("kind", KINDS)[0],
            summary=summary,
            no_rewrite=" ".join(table.get("no_rewrite", str, "").split()),
            upstream=upstream,
            varies=table.get("varies", bool, False),
            recorded_at="".join(table.names("recorded_at", self.cases, ())[:1]),
            effects=tuple(effects),
            witnesses=tuple(witnesses),
            fix=self._fix(table, witnesses),
            location=table.location(),
        )

    def _effect(self, table: Table) -> Effect:
        if not table.data.keys() & _SUBJECT:
            table.fail(None, "say where it holds, with 'apis' or 'cases'")
        formulas = {key: self._formula(table, key) for key in ("when", *_SYMPTOMS) if key in table.data}
        if not table.data.keys() & {*_SYMPTOMS, "message"}:
            table.fail(None, "say what happens instead, with gives, values, holds, dtype, shape or message")
        only_rewritten = table.get("only_rewritten", bool, False)
        given_up = " ".join(table.get("given_up", str, "").split())
        return Effect(
            frameworks=table.names("frameworks", self.frameworks, self.framework),
            apis=tuple(map(short_name, _patterns(table, "apis", self.apis))),
            cases=_patterns(table, "cases", self.cases),
            dtypes=table.names("dtypes", DTYPES, ()),
            devices=table.names("devices", ("cpu", "cuda"), ()),
            versions=_versions(table, "versions", table.get("versions", str, "")),
            pytorch=_versions(table, "pytorch", table.get("pytorch", str, "")),
            facts={
                name: _versions(table, "facts", value) if self.format > 1 and _is_range(value) else value
                for name, value in table.get("facts", dict, {}).items()
            },
            survives_rewrite=table.get("survives_rewrite", bool, False) or only_rewritten or bool(given_up),
            only_rewritten=only_rewritten,
            given_up=given_up,
            aspects=table.names("aspect", ASPECTS),
            when=formulas.pop("when", None),
            symptoms=formulas,
            message=_message(table) if "message" in table.data else None,
            corrupts=table.get("corrupts", bool, False),
            location=table.location(),
        )

    def _formula(self, table: Table, key: str) -> Formula:
        build, text = dtype_formula if key == "dtype" else formula, table.get(key, str)
        try:
            return build(text, self.helpers, table.location(key))
        except SyntaxError as error:
            table.fail(key, f"{key!r} is not Python: {error.msg}")

    def _witnesses(
        self, table: Table, entry_id: str, effects: list[Effect], required: bool = True
    ) -> list[Witness]:
        if required and not table.children("witness"):
            table.fail(None, f"{entry_id} needs a witness here: an input that shows the difference")
        return [self._witness(child, entry_id, effects) for child in table.children("witness")]

    def _witness(self, table: Table, entry_id: str, effects: list[Effect]) -> Witness:
        table.get("case", str)
        case = self.cases[table.names("case", self.cases)[0]]
        dtype = table.names("dtype", case.dtypes, case.dtypes[0])[0]
        if not any(effect.names(case) and effect.has_dtype(dtype) for effect in effects):
            table.fail("case", f"the witness is of {case.id} on {dtype}, which {entry_id} does not cover")
        plain = _generated(table, case, dtype) if case.form else plain_sample(case, dtype)
        inputs = dict(plain.inputs)
        table.allow(("case", "dtype", "class", *["call"] * bool(case.form), *inputs))
        given = inputs.keys() & table.data.keys()
        input_class = table.names("class", INPUT_CLASSES, None if given else plain.input_class)[0]
        for name in given:
            try:
                inputs[name] = _input(table.data[name], inputs[name], input_class == "non_contiguous")
            except (KeyError, TypeError, ValueError, OverflowError) as error:
                table.fail(name, f"cannot read the witness's {name}: {type(error).__name__}: {error}")
        return Witness(case.id, dtype, Sample(input_class, inputs, entry_id, plain.call), tuple(effects))

    def _fix(self, entry: Table, witnesses: list[Witness]) -> Fix | None:
        """It is run where a witness shows the difference, so it cannot pass for want of one."""
        if "fix" not in entry.data:
            return None
        entry.get("fix", dict)
        (table,) = entry.children("fix")
        table.allow(("case", "instead_of", "write"))
        name = table.names("case", {witness.case for witness in witnesses}, witnesses[0].case)[0]
        witness = next(witness for witness in witnesses if witness.case == name)
        case = witness.sample.call or self.cases[name]
        try:
            old, new = (
                ast.unparse(ast.parse(table.get(key, str).strip())) for key in ("instead_of", "write")
            )
        except SyntaxError as error:
            table.fail(None, f"the fix is not Python: {error.msg}")
        if not old or old not in case.source:
            table.fail("instead_of", f"{name} does not hold {old!r}; it is {case.text!r:.300}")
        return Fix(name, witness.dtype, old, new, table.location())


def _generated(table: Table, case: Case, dtype: str) -> Sample:
    """The plain call, unless the witness names another."""
    assert case.spelling is not None
    if "call" not in table.data:
        return sample_of(case, case.spelling, dtype)
    label = table.names("call", None)[0]
    spelling = spelling_named(case, label)
    if spelling is None:
        table.fail("call", unknown("call", label, listed_spellings(case)))
    return sample_of(case, spelling, dtype)


def _patterns(table: Table, key: str, names: Collection[str]) -> tuple[str, ...]:
    patterns = table.names(key, None, ())
    for pattern in map(short_name, patterns) if key == "apis" else patterns:
        if pattern not in names and not matches((pattern,), names):
            table.fail(key, unknown(key.removesuffix("s"), pattern, names))
    return patterns


def _is_range(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(tuple("<>=!~"))


def _versions(table: Table, key: str, text: str) -> SpecifierSet:
    try:
        return SpecifierSet(text)
    except InvalidSpecifier:
        table.fail(key, f"versions in {key!r} must look like '>=3.0,<3.4'")


def _message(table: Table) -> re.Pattern[str]:
    try:
        message = re.compile(table.get("message", str))
    except re.error as error:
        table.fail("message", f"'message' is not a regular expression: {error}")
    if message.search(""):
        table.fail("message", "'message' matches anything; name the exception or the signal")
    return message


def _input(value: Any, like: Any, strided: bool) -> Any:
    if not isinstance(like, Tensor):
        return tuple(value) if isinstance(value, list) and not isinstance(like, list) else value
    if not isinstance(value, dict):
        nested = np.array(value, dtype=object)
        value = {"shape": nested.shape, "values": nested.ravel().tolist()}
    return from_literal({"dtype": like.dtype, "values": [], "strided": strided, **value})
