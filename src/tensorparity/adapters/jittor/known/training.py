"""The formulas of training.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas import Lookup


def each_tie_counted(rows: Any, extreme: Lookup) -> Any:
    """The rows' extremes. The imaginary part carries a derivative, to which every tie adds its own."""
    best = extreme(rows.real, 1)
    return best + 1j * (rows.imag * (np.abs(rows.real - best[:, None]) < 1e-13)).sum(1)


def training_loss(weights: Any, images: Any, others: Any, one_hot: Any) -> Any:
    kernel, classifier, scale, shift = np.split(weights, [12, 21, 24])
    windows = np.lib.stride_tricks.sliding_window_view(images[:, 0], (1, 2, 2)).reshape(-1, 4, 4)
    maps = windows @ kernel.reshape(3, 4).T
    maps = maps - maps.mean((0, 1))
    maps = maps / np.sqrt((maps**2).mean((0, 1)) + 1e-5) * scale + shift
    features = (maps * (maps.real > 0)).mean(1)
    squares = ((features[:, None] - features) ** 2).sum(2)
    far, near = (
        each_tie_counted(squares - 1000 * others, np.max),
        each_tie_counted(squares + 1000 * (1 - others), np.min),
    )
    hinge = np.sqrt(far + 1e-12) - np.sqrt(near + 1e-12) + 0.3
    logits = features @ classifier.reshape(3, 3).T
    logs = logits - np.log(np.exp(logits).sum(1, keepdims=True))
    return (hinge * (hinge.real > 0)).mean() - ((one_hot * 0.9 + 0.1 / 3) * logs).sum(1).mean()


def trained(kernel: Any, classifier: Any, *data: Any) -> Any:
    """The second loss and the last kernel, with gradients by complex steps."""
    weights, velocity = np.concatenate([kernel.ravel(), classifier.ravel(), np.ones(3), np.zeros(3)]), 0
    for _ in range(2):
        losses = np.array([training_loss(weights + step, *data) for step in 1e-30j * np.eye(weights.size)])
        velocity = 0.9 * velocity + losses.imag * 1e30 + 5e-4 * weights
        weights = weights - 0.1 * velocity
    return {"[0][1]": losses[0].real, "[1]": weights[:12].reshape(kernel.shape)}
