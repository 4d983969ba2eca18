"""The formulas of optimizers.toml."""

from __future__ import annotations

from typing import Any

import numpy as np


def jittor_adam(
    x: Any,
    g: Any,
    lr: float,
    eps: float = 1e-08,
    betas: tuple[float, float] = (0.9, 0.999),
    weight_decay: float = 0,
    backwards_per_step: int = 1,
    decoupled: bool = False,
) -> Any:
    mean = square = 0
    for step, gradient in enumerate(g, 1):
        gradient, count = gradient + (0 if decoupled else weight_decay * x), step * backwards_per_step
        mean = betas[0] * mean + (1 - betas[0]) * gradient
        square = betas[1] * square + (1 - betas[1]) * gradient**2
        seen = np.sqrt(1 - betas[1] ** count)
        size = np.sqrt(square) + eps * (seen if decoupled else 1)
        x = x * (1 - lr * weight_decay * decoupled) - lr * seen / (1 - betas[0] ** count) * mean / size
    return x
