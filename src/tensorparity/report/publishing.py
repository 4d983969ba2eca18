"""Puts a run's files into the report folder without ever leaving half a report there."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from filelock import FileLock

from tensorparity.errors import InputError
from tensorparity.results.store import RESULTS_NAME, Results

PREVIOUS = "previous"
SITE_OUTPUTS = ("index.html", "causes.html", "matrix.html", "devices.html", "api", "assets")
_OUTPUTS = (RESULTS_NAME, "matrix.csv", "findings.csv", "repro", *SITE_OUTPUTS)
_MARK = ".tensorparity"  # says that the outputs here are ours to replace; also the lock


def claim(folder: Path) -> None:
    """Make sure, before any work is done, that a report can go here and would replace nothing else."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        foreign = [name for name in (*_OUTPUTS, PREVIOUS) if (folder / name).exists()]
        if foreign and not (folder / _MARK).exists() and not _holds_results(folder):
            raise InputError(
                f"{folder} holds {foreign[0]}, which is not from a report of ours; choose another folder"
            )
        (folder / _MARK).mkdir(exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write a report to {folder}: {error.strerror}") from None


def publish(results_file: Path, folder: Path) -> Results:
    """Build the report from a copy of `results_file`. The last complete one moves to `previous/`."""
    # pandas takes half a second to import, which no xdist worker should pay.
    from tensorparity.report import repro, site, tables

    with tempfile.TemporaryDirectory(dir=folder / _MARK) as temporary:
        new = Path(temporary)
        shutil.copyfile(results_file, new / RESULTS_NAME)
        results = Results(new)
        matrix = tables.matrix(results)
        tables.write_csv(matrix, new / "matrix.csv")
        tables.write_csv(tables.findings(results), new / "findings.csv")
        repro.write_repros(results, new)
        site.write_site(results, matrix, new)
        with FileLock(folder / _MARK / "lock"):
            if _is_complete(folder):
                shutil.rmtree(folder / PREVIOUS, ignore_errors=True)
                _move_outputs(folder, folder / PREVIOUS)
            else:
                _move_outputs(folder, new / "discarded")
            _move_outputs(new, folder)
    results.path = folder / RESULTS_NAME
    return results


def _move_outputs(source: Path, destination: Path) -> None:
    destination.mkdir(exist_ok=True)
    for name in _OUTPUTS:
        if (source / name).exists():
            (source / name).rename(destination / name)


def _holds_results(folder: Path) -> bool:
    try:
        Results(folder)
    except InputError:
        return False
    return True


def _is_complete(folder: Path) -> bool:
    """A file that we cannot read, one of a newer format say, is kept as if it were complete."""
    try:
        return (folder / RESULTS_NAME).exists() and Results(folder).complete
    except InputError:
        return True
