"""Jittor in a loader's worker."""

from __future__ import annotations

import jittor as jt


def before_fork() -> None:
    jt.sync_all()  # else each worker would compute what is pending again


def after_fork() -> None:
    jt.jt_init_subprocess()  # a card cannot be used after a fork
