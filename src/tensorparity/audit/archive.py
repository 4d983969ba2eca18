"""The file of `--record` and `--replay`. docs/formats.md describes it."""

from __future__ import annotations

import contextlib
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensorparity.core.errors import InputError
from tensorparity.core.outputs import replacing

RECORDING_FORMAT = 1
_INDEX = "tensorparity-recording.json"
BEGINNING = re.compile(rb"PK\x03\x04.{26}" + re.escape(_INDEX.encode()), re.DOTALL)
_PLACE = {"api": str, "file": str, "line": int}
_SITE = _PLACE | {"count": int, "unchecked": str, "note": str, "stand_ins": [str], "examples": [dict]}
_SHAPE = {"name": str, "ended": str, "error": str, "calls": int, "sites": [_SITE], "mentions": [_PLACE]} | {
    "missed": [str],
    "packages": [str],
}


def write(path: Path, recording: dict[str, Any], folder: Path) -> None:
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(_INDEX, json.dumps({"format": RECORDING_FORMAT, **recording}))
        for name in sorted({one["arrays"] for site in recording["sites"] for one in site["examples"]}):
            archive.write(folder / name, name)


@contextlib.contextmanager
def opened(path: Path) -> Iterator[tuple[dict[str, Any], zipfile.Path]]:
    """The recording, and where its arrays are. Nothing is unpacked."""
    with contextlib.ExitStack() as stack:
        try:
            archive = stack.enter_context(zipfile.ZipFile(path))
            recording = json.loads(archive.read(_INDEX))
            version = recording["format"]
        except (zipfile.BadZipFile, KeyError, TypeError, ValueError):
            raise InputError(f"{path} is not a whole recording of `audit --record`") from None
        if version != RECORDING_FORMAT:
            raise InputError(f"{path} is of format {version}, which is newer than this program: upgrade it")
        if not _fits(recording, _SHAPE):
            raise InputError(f"{path} is damaged: its list of calls is not as `audit --record` writes it")
        yield recording, zipfile.Path(archive)


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_fits(value.get(key), part) for key, part in shape.items())
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    return isinstance(value, shape)
