"""Whole models: small faults are caught, rounding is not, and a model that cannot be judged says so."""

import dataclasses

import numpy as np
import pytest
from support import ROOT, rows, tensorparity, write

from tensorparity.case.case_files import load_cases
from tensorparity.case.edges import plain_sample
from tensorparity.case.model_files import model_case
from tensorparity.core.errors import InputError
from tensorparity.core.values import is_inexact
from tensorparity.judge.compare import compare, value_bound
from tensorparity.judge.reference import Reference

# What a port could get slightly wrong: the text that is right, and what stands in for it.
FAULTS = {
    "anchor_detector": [("weight_decay=1e-4", "weight_decay=0"), ("+ 1e-5", "+ 1e-4")],
    "bert": [("weight_decay=0.01", "weight_decay=0"), ("size, padding_idx=0", "size")],
    "diffusion": [("GroupNorm(2, channels", "GroupNorm(2, channels, 1e-4"), ("eps=1e-5", "eps=1e-8")],
    "gpt": [('approximate="tanh"', ""), ("(0.9, 0.95)", "(0.9, 0.96)")],
    "gradient_penalty_gan": [("create_graph=True", "create_graph=False")],
    "graph_network": [("weight_decay=5e-4", "weight_decay=4e-4")],
    "grid_detector": [("iou.detach()", "iou"), ("momentum=0.937", "momentum=0.936")],
    "llama": [("eps: float = 1e-5", "eps: float = 1e-6")],
    "mixture_of_experts": [("        optimizer.zero_grad()\n", ""), ("decay=0.1", "decay=0.09")],
    "mobilenet": [("momentum=0.01", "momentum=0.011"), ("eps=1e-3", "eps=1e-5")],
    "momentum_contrast": [("weight_decay=1e-4", "weight_decay=0")],
    "proximal_policy": [("advantages + values.detach()", "advantages + values"), ("eps=1e-5", "eps=1e-8")],
    "re_identification": [("bias.requires_grad_(False)", "bias.requires_grad_(True)")],
    "recommender": [("lr=0.05,", "lr=0.05, lr_decay=1e-3,")],
    "resnet": [("weight_decay=5e-4", "weight_decay=4e-4"), ("BatchNorm2d(4)", "BatchNorm2d(4, 1e-4)")],
    "seq2seq": [("rho=0.95", "rho=0.951"), ("fill_(1.0)", "fill_(1.001)")],
    "soft_actor_critic": [("[agent.log_alpha], 0.02", "[agent.log_alpha], 0.02, (0.9, 0.99)")],
    "spectral_norm_gan": [("nn.Conv2d(2, 4, 4, 2, 1))", "nn.Conv2d(2, 4, 4, 2, 1), n_power_iterations=2)")],
    "speech_recogniser": [("max_norm=1)", "max_norm=1.001)")],
    "style_transfer": [("affine=True", "affine=True, eps=1e-4")],
    "translator": [("dropout=0.0", "dropout=0.0, layer_norm_eps=1e-6")],
    "unet": [("power=0.9", "power=0.901")],
    "variational_autoencoder": [("lr=1e-2", "lr=1e-2, eps=1e-6")],
    "vector_quantiser": [("inputs.abs() > 1", "inputs.abs() > 9")],
    "vision_transformer": [("LayerNorm, eps=1e-6", "LayerNorm, eps=1e-5")],
    "wavenet": [("eps=1e-5", "eps=1e-5, weight_decay=0")],
}
SMALL = """
    "Mine: two layers."
    import torch

    def build():
        return torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Tanh(), torch.nn.Linear(4, 1))

    def make_batch(random):
        return (random.randn(5, 3),)

    def train(model, batches):
        optimizer = torch.optim.Adam(model.parameters(), 0.1)
        for (x,) in batches:
            optimizer.zero_grad()
            loss = (model(x) ** 2).mean()
            loss.backward()
            optimizer.step()
            yield loss
"""


@pytest.fixture(scope="module")
def expectations(harness):
    """By name, since measuring the noise is most of the cost."""
    found = {}
    for case in harness.catalogue.cases.values():
        if case.kind == "model":
            reference = Reference(case, "float32", harness.engine.oracle(case))
            found[case.id.removeprefix("model-")] = reference.expect([plain_sample(case, "float32")])[0]
    return found


def on_pytorch(harness, case, **inputs):
    (seen,) = harness.engine.oracle(case).as_given([{"seed": 0, **inputs}])
    assert seen.status == "returned", seen.message
    return seen


def test_every_model_has_a_planted_fault(expectations):
    assert len(expectations) >= 25
    assert set(expectations) == set(FAULTS)


@pytest.mark.parametrize(
    ("name", "right", "wrong"), [(n, *f) for n, faults in FAULTS.items() for f in faults]
)
def test_a_small_fault_is_caught(harness, expectations, name, right, wrong):
    text = expectations[name].case.text
    assert text.count(right) == 1
    seen = on_pytorch(harness, model_case(name, text.replace(right, wrong), ""))
    assert compare(expectations[name], seen).mismatches


@pytest.mark.parametrize("name", FAULTS)
def test_no_kink_lies_within_many_roundings(harness, expectations, name):
    """Another CPU rounds otherwise, so weights that start 64 roundings away must cause no jump."""
    expectation = expectations[name]
    moved = dataclasses.replace(expectation.case, source=f"{expectation.case.source}\nNUDGE *= 64\n")
    seen = on_pytorch(harness, moved, nudge=100)
    assert compare(expectation, seen).mismatches
    for path, leaf in expectation.leaves.items():
        if is_inexact(leaf.dtype):
            room = 32 * value_bound(expectation, path, leaf.dtype)
            assert np.all(np.abs(seen.leaves[path].array - leaf.array) <= room), path


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("torch.nn.Tanh()", "torch.nn.Dropout()", "in PyTorch itself"),
        ("torch.nn.Tanh()", "torch.nn.BatchNorm1d(4)", "Adam on a gradient that is only rounding"),
        ("return (random.randn(5, 3),)", "return random.randn(5, 3)", "must return a tuple of NumPy arrays"),
        ("yield loss", "yield from ()", "yields nothing"),
    ],
)
def test_a_model_that_cannot_be_judged_is_refused(harness, tmp_path, right, wrong, message):
    write(tmp_path / "models" / "mine.py", SMALL.replace(right, wrong))
    checked = harness.check(load_cases([tmp_path])["model-mine"], "float32")
    assert message in checked.failure
    assert {cell["as_written"] for cell in checked.item["cells"]} == {"not_run"}


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [("def train", "def fit", r"mine.py: a model file must define train\(\)"), ("():", "(:", "mine.py:4: ")],
)
def test_a_bad_model_file_is_named(tmp_path, right, wrong, message):
    write(tmp_path / "models" / "mine.py", SMALL.replace(right, wrong, 1))
    with pytest.raises(InputError, match=message):
        load_cases([tmp_path])


def test_other_code_in_a_folder_named_models_is_left_alone(tmp_path):
    write(tmp_path / "models" / "network.py", "import torch\n")
    write(tmp_path / "mine.py", "from tensorparity import unary\nunary('torch.exp(x)', None)\n")
    assert "exp" in load_cases([tmp_path])


def test_a_model_of_your_own_gets_a_row_and_is_no_api(tmp_path):
    write(tmp_path / "mine" / "models" / "mine.py", SMALL)
    options = [
        "--cases",
        tmp_path / "mine",
        "--report-dir",
        tmp_path / "r",
        "--targets",
        "torch-cpu,paddle-cpu",
    ]
    done = tensorparity("run", "-k", "model-mine", *options, cwd=ROOT)
    assert done.returncode == 0, done.stdout
    assert "0 APIs" in done.stdout
    assert "paddle-cpu: 1 of 1 whole models train as in PyTorch" in done.stdout
    cells = {
        row["target"]: (row["as_written"], row["rewritten"]) for row in rows(tmp_path / "r" / "matrix.csv")
    }
    assert cells == {"torch-cpu": ("baseline", ""), "paddle-cpu": ("not_run", "same")}
    assert "Mine: two layers." in (tmp_path / "r" / "index.html").read_text()
