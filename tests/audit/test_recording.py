"""What the recorder sees, and that the script runs as it would alone."""

import subprocess
import sys
from pathlib import Path

import pytest
from audit_support import audit

SCRIPT = Path(__file__).with_name("odd_script.py")


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    return audit(tmp_path_factory.mktemp("odd"), SCRIPT, "--", "--epochs", "3")


def test_the_script_prints_what_it_prints_alone(odd):
    assert subprocess.check_output([sys.executable, SCRIPT, "--epochs", "3"], text=True) in odd.text
    assert odd.document["script"]["ended"] == "finished"


@pytest.mark.parametrize(
    "api",
    [
        *("Tensor.sinh", "Tensor.log1p", "Tensor.cosh", "Tensor.atan", "Tensor.neg", "nn.Softplus"),
        *("nn.utils.rnn.pad_sequence", "from_numpy", "distributions.Categorical.log_prob"),
        *("nn.functional.l1_loss", "nn.CrossEntropyLoss", "nn.GRU", "nn.TransformerEncoder"),
    ],
)
def test_it_is_one_call_and_is_compared(odd, api):
    assert {call["targets"]["torch-cpu"]["as_written"] for call in odd.calls(api)} == {"same"}


def test_what_has_no_values_to_compare_is_listed(odd):
    for api in ("nn.init.orthogonal_", "Tensor.uniform_", "autograd.grad", "compile"):
        assert (odd.verdict(api)["as_written"], odd.verdict(api)["unchecked"]) == ("not_run", False)
    assert not odd.calls("linalg.qr")


def test_what_is_missed_is_said_loudly(odd):
    assert odd.unchecked == {"torch.func", "torch.jit.script", "torch.jit.trace"}
    assert "NOT CHECKED: a child process does not load the recorder" in odd.text
    assert odd.status == 2


def test_max_calls_ends_a_script_that_swallows_everything(tmp_path):
    code = "import torch\nwhile True:\n    try: torch.ones(2).exp()\n    except: pass"
    found = audit(tmp_path, "-c", code, "--max-calls", "50")
    assert (found.status, found.document["script"]["ended"], found.document["script"]["calls"]) == (
        0,
        "stopped",
        50,
    )


@pytest.mark.parametrize(("ending", "status"), [("os._exit(0)", 0), ("os.kill(os.getpid(), 9)", 2)])
def test_a_sudden_end_loses_no_call(tmp_path, ending, status):
    found = audit(tmp_path, "-c", f"import os, torch; torch.ones(2).exp(); {ending}")
    assert (found.status, found.verdict("Tensor.exp")["as_written"]) == (status, "same")


def test_an_embedding_of_gpt2s_size_and_its_logits_are_replayed_on_a_part(tmp_path):
    code = (
        "import torch; table = torch.nn.Embedding(50257, 768); ids = torch.randint(50257, (2, 100))\n"
        "logits = table(ids) @ table.weight.T\n"
        "torch.nn.functional.cross_entropy(logits.view(-1, 50257), ids.view(-1))"
    )
    found = audit(tmp_path, "-c", code)
    assert (found.status, found.unchecked) == (0, set())
    assert found.calls("nn.Embedding")[0]["sampled"].endswith("x768 of 50257x768")
    assert found.calls("nn.functional.cross_entropy")[0]["sampled"].endswith("x50257 of 200x50257")
    assert "replayed on a part: nn.Embedding" in found.text
