"""Converts a PyTorch checkpoint into the names and layouts of a native port."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from tensorparity.core.errors import InputError
from tensorparity.engine import weights
from tensorparity.engine.checkpoints import claim_safetensors, read_safetensors, write_safetensors
from tensorparity.engine.targets import Target, library_of
from tensorparity.engine.weight_names import Naming
from tensorparity.port.hosts import hosting


def convert_checkpoint(
    source: Path,
    output: Path,
    target: Target,
    builder: str,
    naming: Naming,
    tie: Mapping[str, str],
    timeout: float,
) -> int:
    """Returns the number of weights written. The port is built, since only its layers know their layouts."""
    if not source.is_file():
        raise InputError(f"{source} is not a file")
    if output.exists() and output.samefile(source):
        raise InputError(f"{output} is the checkpoint itself; choose another name")
    claim_safetensors(output)
    with source.open("rb") as file:
        is_safetensors = file.read(9)[8:] == b"{" or source.suffix == ".safetensors"
    with hosting({target: (builder, "")}, 0, timeout) as hosts:
        model = hosts.build(target)
        if is_safetensors:
            arrays = read_safetensors(source)
        else:
            library = library_of(target.framework)
            stored = model.shelved("read_checkpoint", path=str(source.resolve()), library=library)
            arrays = {name: each.load() for name, each in stored.items()}
        state = hosts.scratch.put(weights.fitted(arrays, model.weights, naming, tie))
        native = model.shelved("convert", state=state)
        write_safetensors(output, {name: each.load() for name, each in native.items()}, target.framework)
    return len(native)
