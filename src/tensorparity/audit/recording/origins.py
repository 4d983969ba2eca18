"""Whose code a file holds."""

from __future__ import annotations

import os

SNIPPET = "<string>"
OURS = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
_PYTHONS = os.path.dirname(os.__file__) + os.sep


def package_of(file: str) -> str:
    """Empty unless it is an installed one."""
    _, installed, rest = file.replace("dist-packages", "site-packages").rpartition("site-packages" + os.sep)
    return rest.partition(os.sep)[0].removesuffix(".py") if installed else ""


def is_pythons(file: str) -> bool:
    """With the backports, whose decorators stand between the user and PyTorch."""
    is_standard = file.startswith(("<frozen", _PYTHONS)) and not package_of(file)
    return is_standard or package_of(file) == "typing_extensions"


def is_users_own(file: str) -> bool:
    return file.endswith(".py") and not (package_of(file) or is_pythons(file) or file.startswith(OURS))
