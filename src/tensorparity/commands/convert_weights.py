"""`tensorparity convert-weights`."""

from __future__ import annotations

import argparse
from pathlib import Path

from tensorparity.core.errors import InputError
from tensorparity.core.text import counted, printable
from tensorparity.engine.options import REPEATED, read_pythons
from tensorparity.engine.targets import frameworks, library_of, parse_target
from tensorparity.engine.weight_names import Naming, WeightsError
from tensorparity.port.check import require_name
from tensorparity.port.conversion import convert_checkpoint
from tensorparity.port.options import declare_port_options, read_pairs


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    native = list(filter(library_of, frameworks()))
    parser.add_argument("checkpoint", type=Path, help="PyTorch's weights: a .safetensors or a .pt file")
    parser.add_argument("output", type=Path, help="the .safetensors file to write")
    declare_port_options(parser, native)
    parser.add_argument(
        "--tie", metavar="NAME=OTHER", help="two names of one weight in the checkpoint", **REPEATED
    )
    options = parser.parse_args(arguments)
    named = [name for name in native if getattr(options, name)]
    if len(named) != 1:
        raise InputError(f"name the builder of one port, with {' or '.join(f'--{name}' for name in native)}")
    if not options.timeout > 0:
        raise InputError("--timeout must be above 0")
    builder = getattr(options, named[0])
    require_name(f"--{named[0]}", builder)
    try:
        count = convert_checkpoint(
            options.checkpoint.expanduser(),
            options.output.expanduser(),
            parse_target(f"{named[0]}-cpu", read_pythons(options.python, Path.cwd())),
            builder,
            Naming.of(read_pairs("--rename", options.rename), options.skip),
            read_pairs("--tie", options.tie),
            options.timeout,
        )
    except WeightsError as error:
        print(printable(f"{error}\nMend that with --rename, --skip or --tie."))
        return 1
    print(
        printable(f"wrote {counted(count, 'weight')} to {options.output}, in {named[0]}'s names and layouts")
    )
    return 0
