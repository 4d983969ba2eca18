"""Which causes the model cases meet with only the import swapped. It writes the site's list of traps.

It audits two training steps of each model, which takes about 10 minutes; or give it the JSON of such audits.
A replay hands a layer its weights in the target's layout, and skips what the target names otherwise, so the
traps of the layers themselves are found by watching which layers run.
"""

import csv
import itertools
import json
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from torch import nn

MODELS = sorted((Path(__file__).parents[1] / "cases" / "models").glob("*.py"))
STEPS = 2


def train(path):
    file, random = runpy.run_path(str(path)), np.random.RandomState(0)
    torch.manual_seed(0)
    batches = [
        tuple(
            torch.tensor(a.astype("float32") if a.dtype.kind == "f" else a)
            for a in file["make_batch"](random)
        )
        for _ in range(STEPS)
    ]
    list(itertools.islice(file["train"](file["build"](), batches), STEPS))


def causes_of(layer):
    if isinstance(layer, nn.Linear):
        yield "paddle-linear-weight-is-transposed"
    if isinstance(layer, nn.modules.batchnorm._BatchNorm) and layer.training and layer.track_running_stats:
        yield "paddle-batch-norm-momentum-weighs-the-old-value"
    if hasattr(layer, "first_weight") and torch.equal(layer.weight, layer.first_weight):
        yield "paddle-layers-start-from-other-weights"
    if isinstance(layer, nn.LSTM | nn.GRU) and layer.batch_first:
        yield "jittor-batch-first-output-is-time-first"
    if isinstance(layer, nn.LSTM | nn.GRU) and not layer.batch_first:
        yield "paddle-recurrent-layers-are-batch-first"
    if isinstance(layer, nn.TransformerEncoderLayer) and not layer.self_attn.batch_first:
        yield "paddle-transformers-are-batch-first"
    is_own = not type(layer).__module__.startswith("torch.")
    if is_own and any(buffer.is_floating_point() for buffer in layer.buffers(recurse=False)):
        yield "jittor-every-variable-is-a-parameter"


def noting_first_weight(kind):
    reset = kind.reset_parameters

    def reset_and_note(layer):
        reset(layer)
        layer.first_weight = layer.weight.detach().clone()

    return mock.patch.object(kind, "reset_parameters", reset_and_note)


def watched(path):
    met = set()
    with (
        noting_first_weight(nn.Conv1d),
        noting_first_weight(nn.Conv2d),
        noting_first_weight(nn.Embedding),
        nn.modules.module.register_module_forward_pre_hook(lambda layer, _: met.update(causes_of(layer))),
    ):
        train(path)
    return met


def audited():
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "audit.json")
        command = [sys.executable, "-m", "tensorparity", "audit", __file__, "--json", file, "--", "--train"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        return json.loads(file.read_text())


def main(arguments):
    from tensorparity.report.measurements import MODEL_TRAPS

    met = {(cause, path.stem): True for path in MODELS for cause in watched(path)}
    for audit in [json.loads(Path(name).read_text()) for name in arguments] or [audited()]:
        for call in (call for call in audit["calls"] if Path(call["file"]).parent.name == "models"):
            for verdict in call["targets"].values():
                for key in ((cause, Path(call["file"]).stem) for cause in verdict["known"]):
                    met[key] = met.get(key, False) or verdict["as_written"] == "differs"
    with MODEL_TRAPS.open("w", newline="") as file:
        rows = [(*key, int(silent)) for key, silent in sorted(met.items())]
        csv.writer(file, lineterminator="\n").writerows([("cause", "model", "silent"), *rows])


if __name__ == "__main__" and sys.argv[1:] == ["--train"]:
    for model in MODELS:
        train(model)
elif __name__ == "__main__":
    main(sys.argv[1:])
