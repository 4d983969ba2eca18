"""`tensorparity check-port`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from tensorparity.core.ending import COULD_NOT_FINISH
from tensorparity.core.errors import InputError
from tensorparity.core.text import printable
from tensorparity.engine.options import REPEATED, read_pythons
from tensorparity.engine.targets import frameworks
from tensorparity.engine.weight_names import WeightsError
from tensorparity.port.check import PortMismatch, PortUnchecked, check_port
from tensorparity.port.inputs import INPUT_FORMS, cut_into_batches, read_inputs
from tensorparity.port.options import declare_port_options, read_pairs

_PASSED_ON = ("on", "steps", "free_steps", "accept", "skip", "html", "timeout", "seed", "device")


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    declare_port_options(parser, frameworks())
    add = parser.add_argument
    add("--on", default="", metavar="LIST", help="also run the PyTorch builder on the library: paddle,jittor")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--input", action="append", help=f"repeat it for each: {INPUT_FORMS}")
    source.add_argument("--batches", metavar="MODULE:NAME", help="a loader, or a function that returns one")
    add("--batch-size", type=int, metavar="N", help="cut the inputs into batches of N rows")
    add("--steps", type=int, default=3, metavar="N", help="optimizer steps (default: 3)")
    add("--free-steps", type=int, default=0, metavar="N", help="also let each model train on its own")
    add("--accept", metavar="ID", help="allow a known difference", **REPEATED)
    add("--html", metavar="FILE", help="write a page with every parting, and the curves")
    add("--seed", type=int, default=0, metavar="N", help="of the weights and the drawn inputs")
    add("--device", default="cpu", help="cpu (the default) or cuda")
    options = parser.parse_args(arguments)
    if not 0 <= options.seed < 2**31:
        raise InputError("--seed must be from 0 to 2147483647")
    try:
        report = check_port(
            batches=_batches(options),
            rename=read_pairs("--rename", options.rename),
            python=read_pythons(options.python, Path.cwd()),
            **{name: getattr(options, name) for name in (*_PASSED_ON, *frameworks())},
        )
    except (PortMismatch, PortUnchecked) as failure:
        report = failure.report
    except WeightsError as error:
        print(printable(str(error)))
        return 1
    print(printable(str(report)))
    return 1 if report.partings else COULD_NOT_FINISH if report.unchecked else 0


def _batches(options: argparse.Namespace) -> Any:
    if options.batches is not None:
        if options.batch_size is not None:
            raise InputError("--batch-size cuts up --input; a loader has its own")
        return options.batches
    arrays = read_inputs(options.input, options.seed)
    return [arrays] if options.batch_size is None else cut_into_batches(arrays, options.batch_size)
