"""Which files of a report folder we can prove that we wrote."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tensorparity.core.errors import InputError, require_format
from tensorparity.core.outputs import write_output
from tensorparity.report.file_names import api_page, repro_path
from tensorparity.results.store import RESULTS_NAME, Results

MARK = ".tensorparity"
PREVIOUS = "previous"
_FILES_OF_THE_FIRST_RELEASE = (
    RESULTS_NAME,
    "matrix.csv",
    "findings.csv",
    "index.html",
    "causes.html",
    "matrix.html",
    "devices.html",
)
FILES = (*_FILES_OF_THE_FIRST_RELEASE, "key.html")
FOLDERS = ("repro", "api", "cause", "assets")
_MANIFEST_FORMAT = 1

Files = dict[str, str]  # the checksum of each, by its path within one report


def files_in(report: Path) -> Files:
    """All that stands where a report puts its files, whoever wrote it. A link is never ours."""
    paths = [report / name for name in FILES]
    for folder in (report / name for name in FOLDERS):
        paths += folder.iterdir() if folder.is_dir() and not folder.is_symlink() else [folder]
    return {
        str(path.relative_to(report)): _checksum(path) for path in paths if path.is_symlink() or path.exists()
    }


class Manifest:
    """The checksums of what we wrote to a folder and to its `previous/`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / MARK / "files.json"
        self._written: dict[str, set[str]] = defaultdict(set)
        if self._path.exists():
            self._read()
        elif (folder / MARK).is_dir():
            for report in (folder, folder / PREVIOUS):
                found = files_in(report)
                self._add({name: found[name] for name in _named_by_results(report) if found.get(name)})

    def sort(self, report: Path) -> tuple[Files, list[str]]:
        """Ours, and the names of the others."""
        found = files_in(report)
        ours = {name: checksum for name, checksum in found.items() if checksum in self._written.get(name, ())}
        return ours, sorted(found.keys() - ours.keys())

    def mentions(self, name: str) -> bool:
        return name in self._written

    def save(self, *reports: Files) -> None:
        self._written.clear()
        for files in reports:
            self._add(files)
        files_by_name = {name: sorted(checksums) for name, checksums in self._written.items()}
        write_output(self._path, json.dumps({"format": _MANIFEST_FORMAT, "files": files_by_name}).encode())

    def _add(self, files: Files) -> None:
        for name, checksum in files.items():
            self._written[name].add(checksum)

    def _read(self) -> None:
        try:
            stored = json.loads(self._path.read_bytes())
            require_format(self._path, stored["format"], _MANIFEST_FORMAT)
            self._written.update({name: set(checksums) for name, checksums in stored["files"].items()})
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(
                f"{self._path} is damaged; remove the report, or choose another folder"
            ) from None


def _checksum(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def _named_by_results(report: Path) -> Iterator[str]:
    """A report that has our mark and no manifest is of the first release. Its results name its files."""
    try:
        results = Results(report / RESULTS_NAME)
    except InputError:
        return
    yield from (*_FILES_OF_THE_FIRST_RELEASE, "assets/copy.js", "assets/matrix.js", "assets/style.css")
    yield from (api_page(case["api"]) for case in results.cases.values())
    for item in results.items():
        for cell in item["cells"]:
            yield from (repro_path(item, cell, number) for number in range(len(cell["findings"])))
