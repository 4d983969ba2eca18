"""The whole catalogue on a simulated device: what would land on the wrong side of a card shows here first."""

import dataclasses
from importlib import metadata

from support import settings

from tensorparity.engine import targets
from tensorparity.suite.harness import Harness

PLACED = ("ordinary", "empty", "zero_d", "non_contiguous")  # other values take the same path
# The simulation lacks inference_mode, assignment to `data`, and packed sequences, whose lengths stay behind.
# It has no autocast and dies in sgn_; and under a default device, PyTorch's l1_loss drops its weight.
NOT_SIMULATED = ("model-llama", "model-momentum_contrast", "model-seq2seq")
NOT_SIMULATED += ("autocast-", "Tensor.sgn_-calls", "F.l1_loss-weight")


def news(cell, on_cpu):
    """The numbers are the CPU's, so what differs there too is not of the device."""
    shared = {(finding["aspect"], finding["inputs"]) for finding in on_cpu["findings"]}
    return [
        f["message"] for f in cell["findings"] if not f["known"] and (f["aspect"], f["inputs"]) not in shared
    ]


def test_every_case_leaves_its_results_where_it_says(catalogue, monkeypatch):
    entry = metadata.EntryPoint("simulated", "simulated:ADAPTER", "tensorparity.adapters")
    monkeypatch.setitem(targets._entry_points(), "simulated", entry)
    chosen = settings("--targets=torch-cpu", "--no-shrink")
    chosen = dataclasses.replace(chosen, profile=dataclasses.replace(chosen.profile, draws=0))
    device = dataclasses.replace(
        chosen.targets[0], name="simulated", framework="simulated", device="simulated:0"
    )
    harness = Harness(catalogue, dataclasses.replace(chosen, targets=(*chosen.targets, device)))
    misplaced, ran = {}, 0
    try:
        for case, dtype in chosen.items(catalogue):
            if case.needs or case.id.startswith(NOT_SIMULATED) or dtype != case.dtypes[0]:
                continue
            plain = dataclasses.replace(case, classes=tuple(c for c in case.classes if c in PLACED))
            item = harness.check(plain, dtype).item
            on_cpu, cell = item["cells"]
            ran += 1
            if found := news(cell, on_cpu) or item["errors"] or (not cell["examples"] and cell["reason"]):
                misplaced[case.id] = found
    finally:
        harness.close()
    assert misplaced == {}
    assert ran > 2100
