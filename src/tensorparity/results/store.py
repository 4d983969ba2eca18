"""Reads and writes `results.jsonl`. It is only ever parsed as JSON: nothing in it is run."""

from __future__ import annotations

import functools
import gzip
import json
import re
import typing
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from tensorparity.core.errors import InputError, require_format, require_small
from tensorparity.core.outputs import write_output
from tensorparity.results import record as records
from tensorparity.results.record import (
    RESULTS_FORMAT,
    CaseRecord,
    Cell,
    EndRecord,
    ItemRecord,
    KnownRecord,
    RunRecord,
    SignatureRecord,
    TargetRecord,
)

RESULTS_NAME = "results.jsonl"
MAX_FILE_BYTES = 2**31
MAX_LINE_BYTES = 2**24
_SHAPES = {
    "run": RunRecord,
    "target": TargetRecord,
    "case": CaseRecord,
    "known": KnownRecord,
    "rewrite": records.RewriteRecord,
    "signature": SignatureRecord,
    "item": ItemRecord,
    "end": EndRecord,
}


def to_line(record: Mapping[str, Any]) -> str:
    return json.dumps(record, separators=(",", ":"), allow_nan=False) + "\n"


def write_records(path: Path, lines: Iterable[Mapping[str, Any]]) -> None:
    data = "".join(map(to_line, lines)).encode()
    write_output(path, gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


_ITEM_START = re.compile(rb'\{"type":"item","case":"([\w.-]+)",')


class Results:
    """A stored run. Its items stay on disk and are read as needed, so memory does not grow with them."""

    def __init__(self, path: Path, check_items: bool = True) -> None:
        """Without `check_items` it opens several times faster, and only `items_of` may be used."""
        self.path = _find(path)
        require_small(self.path, MAX_FILE_BYTES)
        self.targets: dict[str, TargetRecord] = {}
        self.cases: dict[str, CaseRecord] = {}
        self.known: dict[str, KnownRecord] = {}
        self.rewrites: dict[tuple[str, str], str] = {}
        self.signatures: dict[tuple[str, str], SignatureRecord] = {}
        self.end: EndRecord = {"type": "end", "complete": False, "reason": "the results file ends early"}
        lines = self._numbered(None if check_items else ())
        if (first := next(lines, None)) is None:
            raise InputError(f"{self.path}:1: this is not a results file: it has no complete first line")
        self.run: RunRecord = first[1]
        for number, record in lines:
            self._take(number, record)

    @property
    def complete(self) -> bool:
        return self.end["complete"]

    @property
    def target_names(self) -> list[str]:
        """PyTorch first, as the one that the others are ported from."""
        return sorted(self.targets, key=lambda name: (self.targets[name]["framework"] != "torch", name))

    @functools.cached_property
    def counted_as(self) -> dict[str, str]:
        """By API: a method and its in-place form count as their function."""
        apis = {case["api"] for case in self.cases.values()}
        counted = {
            case["api"]: case["counts_as"] for case in self.cases.values() if case["counts_as"] != case["api"]
        }
        for api in apis - counted.keys():
            plain = api if api.endswith("__") else api.removesuffix("_")
            spellings = (plain.replace("torch.Tensor.", "torch."), plain, api)
            counted[api] = next(name for name in spellings if name in apis)
        return counted

    def counted_api(self, api: str) -> str:
        """Empty for a whole model or a round trip, which no total of APIs counts."""
        return "" if api.startswith("tensorparity.") else self.counted_as[api]

    @functools.cached_property
    def families(self) -> dict[str, str]:
        """By counted API: the family of its case with the shortest id."""
        longest_first = sorted(self.cases.values(), key=lambda c: (len(c["id"]), c["id"]), reverse=True)
        return {api: case["family"] for case in longest_first if (api := self.counted_api(case["api"]))}

    def cells(self) -> dict[tuple[str, str, str], Cell]:
        """By case, dtype and target."""
        return {(i["case"], i["dtype"], cell["target"]): cell for i in self.items() for cell in i["cells"]}

    def records(self) -> Iterator[Any]:
        return (record for _, record in self._numbered())

    def items(self) -> Iterator[ItemRecord]:
        return (record for record in self.records() if record["type"] == "item")

    def items_of(self, case_ids: Collection[str]) -> Iterator[ItemRecord]:
        for number, record in self._numbered(case_ids):
            if record["type"] == "item" and record.get("case") in case_ids:
                self._take(number, record)
                yield record

    def _take(self, number: int, record: Any) -> None:
        kind = record["type"]
        if problem := _misfit(record, _SHAPES[kind], kind):
            raise InputError(f"{self.path}:{number}: {problem}")
        if kind == "target":
            self.targets[record["name"]] = record
        elif kind in ("case", "known"):
            (self.cases if kind == "case" else self.known)[record["id"]] = record
        elif kind == "rewrite":
            self.rewrites[record["framework"], record["api"]] = record["source"]
        elif kind == "signature":
            self.signatures[record["framework"], record["api"]] = record
        elif kind == "end":
            self.end = record
        elif kind == "run":
            raise InputError(f"{self.path}:{number}: a second run starts here; use `tensorparity merge`")
        elif record["case"] not in self.cases or any(
            c["target"] not in self.targets for c in record["cells"]
        ):
            raise InputError(f"{self.path}:{number}: this item's case or target is not described above it")

    def _numbered(self, case_ids: Collection[str] | None = None) -> Iterator[tuple[int, Any]]:
        """`case_ids` spares it the parsing of other cases' items."""
        for number, line in enumerate(self._lines(), 1):
            item = None if case_ids is None or number == 1 else _ITEM_START.match(line)
            if not line.strip() or (item and item[1].decode() not in (case_ids or ())):
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                if not line.endswith(b"\n"):  # cut off in mid-line
                    return
                raise InputError(f"{self.path}:{number}: this line is not JSON") from None
            kind = record.get("type") if isinstance(record, dict) else None
            if number == 1:
                if kind != "run":
                    raise InputError(f"{self.path}:1: this is not a results file")
                require_format(self.path, record.get("format"), RESULTS_FORMAT)
                if problem := _misfit(record, RunRecord, "run"):
                    raise InputError(f"{self.path}:1: {problem}")
            if not isinstance(kind, str) or kind not in _SHAPES:
                raise InputError(f"{self.path}:{number}: this line is not a record of a run")
            yield number, record

    def _lines(self) -> Iterator[bytes]:
        total = 0
        try:
            with gzip.open(self.path) if self.path.suffix == ".gz" else self.path.open("rb") as file:
                while line := file.readline(MAX_LINE_BYTES + 1):
                    total += len(line)
                    if len(line) > MAX_LINE_BYTES or total > MAX_FILE_BYTES:
                        limits = f"{MAX_LINE_BYTES} bytes a line, {MAX_FILE_BYTES} in all"
                        raise InputError(f"{self.path}: past the limits of a results file ({limits})")
                    yield line
        except EOFError:  # a cut-off archive
            return
        except (OSError, zlib.error) as error:
            raise InputError(f"{self.path}: cannot be read: {error}") from None


def _find(path: Path) -> Path:
    if not path.is_dir():
        return path
    compressed = path / f"{RESULTS_NAME}.gz"
    return compressed if compressed.exists() and not (path / RESULTS_NAME).exists() else path / RESULTS_NAME


_AS_JSON: dict[Any, Any] = {float: (int, float), tuple: list}
_FIELDS = {
    shape: typing.get_type_hints(shape) for shape in vars(records).values() if typing.is_typeddict(shape)
}


def _misfit(value: Any, shape: Any, name: str) -> str | None:
    """What keeps `value` from having the type `shape`, if anything does."""
    if shape in _FIELDS:
        if not isinstance(value, dict):
            return f"{name} is not an object"
        fields = _FIELDS[shape].items()
        parts = [
            (value.get(k), field, k) for k, field in fields if k in value or k in shape.__required_keys__
        ]
    else:
        kind, inner = typing.get_origin(shape) or shape, typing.get_args(shape)
        if shape is not Any and not isinstance(value, _AS_JSON.get(kind, kind)):
            return f"{name} is missing, or is not of type {kind.__name__}"
        if name in ("as_written", "rewritten") and value not in (*records.OUTCOMES, ""):
            return f"{value!r} is not an outcome"
        if not inner or inner[-1] not in _FIELDS:
            return None
        parts = [(item, inner[-1], name) for item in (value.values() if kind is dict else value)]
    return next(filter(None, (_misfit(*part) for part in parts)), None)
