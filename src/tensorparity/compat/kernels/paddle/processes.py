"""Paddle in a loader's worker."""

from __future__ import annotations

import paddle


def before_fork() -> None:
    """Paddle leaves nothing pending."""


def after_fork() -> None:
    paddle.set_device("cpu")  # a card cannot be used after a fork
