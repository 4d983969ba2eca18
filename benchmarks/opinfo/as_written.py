"""What each stored call does natively, and whether an entry explains it. `tensorparity audit` says both."""

import json
import subprocess
import sys
from pathlib import Path

_HEAD = """\
import contextlib, pathlib, pickle, sys, warnings
import torch
sys.path.append({folder!r})
from calls import mapped, revived
warnings.simplefilter("ignore")
CALLS = [mapped(revived, call[1:3]) for call in pickle.loads(pathlib.Path({calls!r}).read_bytes())]
quiet = contextlib.suppress(Exception)
"""


def audited(names, calls, framework):
    """Audit's verdict for each call, or None where it has recorded none."""
    script, output = calls.with_suffix(".py"), calls.with_suffix(".json")
    head = _HEAD.format(folder=str(Path(__file__).parent), calls=str(calls))
    lines = [f"with quiet: {_text(name, at)}\n" for at, name in enumerate(names)]
    script.write_text(head + "".join(lines))
    command = ["-m", "tensorparity", "audit", f"--targets={framework}-cpu", f"--json={output}", script]
    subprocess.run([sys.executable, *command], stdout=subprocess.DEVNULL, check=False)
    verdicts = [None] * len(names)
    for call in json.loads(output.read_text())["calls"]:
        at = call["line"] - head.count("\n") - 1
        if Path(call["file"]).name == script.name and at >= 0 and call["api"] != "torch.tensor":
            verdicts[at] = call["targets"][f"{framework}-cpu"]
    return verdicts


def _text(name, at):
    if name.startswith("Tensor."):
        return f"CALLS[{at}][0][0].{name.removeprefix('Tensor.')}(*CALLS[{at}][0][1:], **CALLS[{at}][1])"
    return f"torch.{name}(*CALLS[{at}][0], **CALLS[{at}][1])"
