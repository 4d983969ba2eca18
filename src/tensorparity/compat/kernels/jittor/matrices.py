"""Factorisations of batches of matrices, without gradients. A failure raises ArithmeticError.

`jt.linalg` is `jt.numpy_code` around LAPACK, or around CuPy on a GPU. These are the same operator, with the
shapes that it lacks, and with errors that come at once and not out of a later call.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jittor as jt
import numpy as np


def _computed(compute: Callable[..., Any], inputs: list[Any], *tails: list[int]) -> tuple[Any, ...]:
    """`tails` are the shapes of the results for one matrix."""
    batch, failures = list(inputs[0].shape)[:-2], []

    def forward(arrays: Any, data: dict[str, Any]) -> None:
        try:
            with np.errstate(all="ignore"):
                results = compute(arrays.linalg, *data["inputs"])
        except np.linalg.LinAlgError:
            failures.append(True)
            return
        for target, result in zip(data["outputs"], results, strict=True):
            target[...] = result

    shapes = [batch + tail or [1] for tail in tails]
    outputs = jt.numpy_code(shapes, [inputs[0].dtype] * len(tails), inputs, forward)
    jt.sync(outputs)
    if failures:
        raise ArithmeticError
    return tuple(output.stop_grad() for output in outputs)


def solve(a: Any, b: Any) -> Any:
    return _computed(lambda linalg, a, b: [linalg.solve(a, b)], [a, b], list(b.shape)[-2:])[0]


def slogdet(a: Any) -> tuple[Any, ...]:
    return _computed(lambda linalg, a: linalg.slogdet(a), [a], [], [])


def det(a: Any) -> Any:
    return _computed(lambda linalg, a: [linalg.det(a)], [a], [])[0]


def cholesky(a: Any) -> Any:
    return _computed(lambda linalg, a: [linalg.cholesky(a)], [a], list(a.shape)[-2:])[0]


def qr(a: Any, complete: bool) -> tuple[Any, ...]:
    rows, columns = list(a.shape)[-2:]
    inner, mode = (rows, "complete") if complete else (min(rows, columns), "reduced")
    return _computed(lambda linalg, a: linalg.qr(a, mode), [a], [rows, inner], [inner, columns])


def svd(a: Any, full: bool) -> tuple[Any, ...]:
    rows, columns = list(a.shape)[-2:]
    rank = min(rows, columns)
    left, right = (rows, columns) if full else (rank, rank)
    return _computed(lambda linalg, a: linalg.svd(a, full), [a], [rows, left], [rank], [right, columns])


def eigh(a: Any) -> tuple[Any, ...]:
    size = a.shape[-1]
    return _computed(lambda linalg, a: linalg.eigh(a), [a], [size], [size, size])


def eig(a: Any) -> tuple[Any, ...]:
    """The real and the imaginary parts of the values, then of the vectors."""

    def parts(linalg: Any, a: Any) -> list[Any]:
        return [part for z in linalg.eig(a) for part in (z.real, z.imag)]

    size = a.shape[-1]
    return _computed(parts, [a], [size], [size], [size, size], [size, size])
