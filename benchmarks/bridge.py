"""Times a round trip through the bridge against one through `.numpy()` copies. Prints a Markdown table."""

import argparse
import importlib
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tensorparity.bridge import convert

IMPORT_ORDER = ("torch", "jittor", "paddle")
COPYING_CONSTRUCTORS = {"torch": "tensor", "paddle": "to_tensor", "jittor": "array"}


def from_numpy(array: np.ndarray, framework: str) -> Any:
    return getattr(importlib.import_module(framework), COPYING_CONSTRUCTORS[framework])(array)


def through_numpy(tensor: Any, framework: str) -> Any:
    return from_numpy(tensor.numpy(), framework)


def median_seconds(move: Callable[[Any, str], Any], tensor: Any, home: str, away: str, repeats: int) -> float:
    def round_trip() -> Any:
        result = move(move(tensor, away), home)
        return result.sync() if home == "jittor" else result

    np.testing.assert_array_equal(round_trip().detach().numpy(), tensor.detach().numpy())  # also a warm-up
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        round_trip()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def row(home: str, away: str, size: int, repeats: int) -> str:
    tensor = from_numpy(np.random.default_rng(0).random(size // 4, dtype="float32"), home)
    plain = median_seconds(through_numpy, tensor, home, away, repeats)
    bridged = median_seconds(partial(convert, no_gradient=True), tensor, home, away, repeats)
    tensor.requires_grad = True
    recorded = median_seconds(convert, tensor, home, away, repeats)
    label = f"{size / 1e6:g} MB" if size >= 1e6 else f"{size / 1e3:g} kB"
    cells = [f"{home}, {away}", label, *(f"{seconds * 1e3:.3g}" for seconds in (plain, bridged, recorded))]
    return f"| {' | '.join(cells)} | {plain / bridged:.4g} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bytes", type=int, nargs="+", default=[10**3, 10**8])
    parser.add_argument("--repeats", type=int, default=21)
    parser.add_argument("--pairs", nargs="+", default=["torch,paddle", "torch,jittor", "paddle,jittor"])
    options = parser.parse_args()
    pairs = [pair.split(",") for pair in options.pairs]
    for name in IMPORT_ORDER:
        if any(name in pair for pair in pairs):
            print(name, importlib.import_module(name).__version__)
    print(f"float32, median of {options.repeats}\n")
    print("| There and back | Size | `.numpy()`, ms | Bridge, ms | Bridge with a gradient, ms | Speed-up |")
    print("|---|---|--:|--:|--:|--:|")
    for home, away in pairs:
        for size in options.bytes:
            print(row(home, away, size, options.repeats), flush=True)


if __name__ == "__main__":
    main()
