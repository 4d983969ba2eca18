"""Loads case files by path, so the catalogue and a user's own folder go the same way."""

from __future__ import annotations

import runpy
import traceback
from collections.abc import Iterable
from pathlib import Path

from tensorparity.case.declarations import CaseFile, loading
from tensorparity.case.model import Case
from tensorparity.case.model_files import load_model
from tensorparity.case.source import parse_file
from tensorparity.core.errors import InputError, require_format, require_small, unknown

CASE_FORMAT = 1
MAX_FILE_BYTES = 2**20


def load_cases(folders: Iterable[Path]) -> dict[str, Case]:
    cases: dict[str, Case] = {}
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder}: there is no such folder of cases")
        found = [case for path in _python_files(folder) for case in _load_file(path)]
        found += [case for path in _record_files(folder) for case in _load_file(path)]
        found += _load_models(_python_files(folder / "models"))
        if not found:
            raise InputError(f"{folder}: no .py file here declares a case")
        for case in found:
            if (first := cases.setdefault(case.id, case)) is not case:
                raise InputError(
                    f"{case.location}: the case name {case.id!r} is taken by {first.location}; "
                    "choose another with name="
                )
    return cases


def _python_files(folder: Path) -> list[Path]:
    return [path.resolve() for path in sorted(folder.glob("*.py")) if not path.name.startswith(("_", "."))]


def _record_files(folder: Path) -> list[Path]:
    """A file there that imports nothing of ours is the user's own code."""
    return [path for path in _python_files(folder / "records") if b"tensorparity" in path.read_bytes()]


def _load_models(paths: list[Path]) -> list[Case]:
    """A folder `models` where no file makes batches is the user's own code, and holds no cases."""
    if not any(b"def make_batch(" in path.read_bytes() for path in paths):
        return []
    for path in paths:
        require_small(path, MAX_FILE_BYTES)
    return list(map(load_model, paths))


def _load_file(path: Path) -> list[Case]:
    require_small(path, MAX_FILE_BYTES)
    file = CaseFile(path, [])
    token = loading.set(file)
    try:
        version = _declared_format(path)
        require_format(path, version, CASE_FORMAT)
        runpy.run_path(str(path))
    except InputError:
        raise
    except SyntaxError as error:
        raise InputError(f"{path}:{error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        raise InputError(f"{path}:{lines[-1] if lines else 1}: {_explain(error)}") from None
    finally:
        loading.reset(token)
    return file.cases


def _declared_format(path: Path) -> object:
    """Read `FORMAT = n` before running the file, which a newer format might not survive."""
    for statement in parse_file(path).body:
        if [getattr(target, "id", "") for target in getattr(statement, "targets", [])] == ["FORMAT"]:
            return getattr(getattr(statement, "value", None), "value", None)
    return 1


def _explain(error: BaseException) -> str:
    import tensorparity

    if isinstance(error, NameError) and error.name in tensorparity.__all__:
        return f"{error}; add `from tensorparity import {error.name}`"
    if isinstance(error, NameError) and error.name:
        return unknown("name", error.name, tensorparity.__all__)
    if isinstance(error, ImportError) and error.name == "tensorparity":
        return unknown("name", str(error).split("'")[1], tensorparity.__all__)
    if isinstance(error, AttributeError) and error.name and error.obj is not None:
        return unknown("attribute", error.name, dir(error.obj))
    return str(error) if type(error) in (ValueError, TypeError) else f"{type(error).__name__}: {error}"
