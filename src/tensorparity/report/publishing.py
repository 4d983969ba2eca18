"""Puts a run's files into the report folder. It replaces only our own files, and only by a whole report."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

from filelock import FileLock

from tensorparity.core.errors import InputError
from tensorparity.report.guide import without_bulk
from tensorparity.report.ownership import FILES, FOLDERS, MARK, PREVIOUS, Manifest, files_in
from tensorparity.results.store import RESULTS_NAME, Results


def claim(folder: Path, spared: Collection[str] = ()) -> None:
    """Make sure, before any work is done, that a report can go here. `spared` names files that it leaves."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        if (folder / MARK).is_dir():
            with FileLock(folder / MARK / "lock"):
                _check_early(folder, spared)
        else:
            _check_early(folder, spared)
    except OSError as error:
        raise InputError(f"cannot write a report to {folder}: {error.strerror}") from None


def publish(results_file: Path, folder: Path, spared: Collection[str] = ()) -> Results:
    """Build the report from a copy of `results_file`. The last complete one moves to `previous/`."""
    # pandas takes half a second to import, which no xdist worker should pay.
    from tensorparity.report import repro, site, tables

    (folder / MARK).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder / MARK) as temporary:
        new = Path(temporary)
        shutil.copyfile(results_file, new / RESULTS_NAME)
        results = Results(new)
        repro.write_repros(results, new)
        items = list(map(without_bulk, results.items()))
        matrix = tables.matrix(results, items)
        tables.write_csv(matrix, new / "matrix.csv")
        tables.write_csv(tables.findings(results, items), new / "findings.csv")
        site.write_site(results, items, matrix, new)
        with FileLock(folder / MARK / "lock"):
            _replace(folder, new, spared)
    results.path = folder / RESULTS_NAME
    return results


def _check_early(folder: Path, spared: Collection[str]) -> None:
    """The names of pages and scripts are not known yet, so only those that we have used before count."""
    manifest = Manifest(folder)
    for report in (folder, folder / PREVIOUS):
        ours, others = manifest.sort(report)
        in_the_way = [name for name in others if not ours or name in FILES or manifest.mentions(name)]
        _refuse(report, (name for name in in_the_way if report != folder or name not in spared))
    if (folder / PREVIOUS).is_symlink() or (folder / PREVIOUS).is_file():
        _refuse(folder, [PREVIOUS])


def _replace(folder: Path, new: Path, spared: Collection[str]) -> None:
    manifest, previous = Manifest(folder), folder / PREVIOUS
    incoming = {name: checksum for name, checksum in files_in(new).items() if name not in spared}
    (current, beside), (older, beside_older) = manifest.sort(folder), manifest.sort(previous)
    for name in spared:
        current.pop(name, None)
    rotates = RESULTS_NAME in current and _is_complete(folder)
    _refuse(folder, (name for name in beside if name in incoming or name in FOLDERS))
    _refuse(previous, (name for name in beside_older if rotates and (name in current or name in FOLDERS)))
    manifest.save(older, current, incoming)  # first, so that an end at any moment leaves every file provable
    for path in [previous / name for name in older] if rotates else [folder / name for name in current]:
        path.unlink()
    _move(current if rotates else (), folder, previous)
    _move(incoming, new, folder)
    manifest.save(current if rotates else older, incoming)


def _refuse(report: Path, names: Iterable[str]) -> None:
    for name in names:
        raise InputError(
            f"{report / name} is not from a report of ours, or has been changed; move it, or write elsewhere"
        )


def _move(names: Iterable[str], source: Path, destination: Path) -> None:
    for name in names:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).rename(destination / name)


def _is_complete(folder: Path) -> bool:
    """A file that we cannot read, one of a newer format say, is kept as if it were complete."""
    try:
        return Results(folder, check_items=False).complete
    except InputError:
        return True
