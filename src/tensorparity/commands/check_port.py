"""`tensorparity check-port`."""

from __future__ import annotations

import argparse
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from tensorparity.core.errors import InputError
from tensorparity.core.text import printable
from tensorparity.core.values import MAX_ELEMENTS
from tensorparity.engine.options import declare_engine_options, read_pythons
from tensorparity.engine.targets import frameworks
from tensorparity.engine.weights import WeightsError
from tensorparity.port.check import PortMismatch, check_port

_INPUT = "a .npy or .npz file, a shape of normal floats (8x3x32x32), or of integers below N (8:N)"


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    for name in frameworks():
        parser.add_argument(f"--{name}", dest=name, metavar="MODULE:NAME", help=f"the builder for {name}")
    parser.add_argument(
        "--on", default="", metavar="LIST", help="also run the PyTorch builder on the library: paddle,jittor"
    )
    parser.add_argument("--input", action="append", required=True, help=f"repeat it for each: {_INPUT}")
    parser.add_argument("--steps", type=int, default=3, metavar="N", help="optimizer steps (default: 3)")
    parser.add_argument(
        "--accept", action="append", default=[], metavar="ID", help="allow a known difference"
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="of the weights and the drawn inputs"
    )
    parser.add_argument("--device", default="cpu", help="cpu (the default) or cuda")
    declare_engine_options(parser, "--python")
    options = parser.parse_args(arguments)
    if not 0 <= options.seed < 2**31:
        raise InputError("--seed must be from 0 to 2147483647")
    random = np.random.default_rng(options.seed)
    try:
        report = check_port(
            inputs=[array for text in options.input for array in _read_input(text, random)],
            python=read_pythons(options.python, Path.cwd()),
            **{
                name: getattr(options, name)
                for name in ("on", "steps", "accept", "seed", "device", *frameworks())
            },
        )
    except PortMismatch as mismatch:
        report = mismatch.report
    except WeightsError as error:
        print(printable(str(error)))
        return 1
    print(printable(str(report)))
    return 1 if report.partings else 0


def _read_input(text: str, random: np.random.Generator) -> list[Any]:
    if drawn := re.fullmatch(r"(\d+(?:x\d+)*)(?::([1-9]\d{0,15}))?", text):
        shape = [int(size) for size in drawn[1].split("x")]
        if np.prod([max(size, 1) for size in shape], dtype=object) > MAX_ELEMENTS:
            raise InputError(f"--input {text}: past the limit of {MAX_ELEMENTS} elements")
        return [
            random.integers(int(drawn[2]), size=shape)
            if drawn[2]
            else random.standard_normal(shape, "float32")
        ]
    try:
        loaded = np.load(Path(text).expanduser())
        return [loaded] if isinstance(loaded, np.ndarray) else list(loaded.values())
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"--input {text}: {error}. Give {_INPUT}") from None
