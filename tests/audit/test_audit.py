import json
import subprocess
import sys

import pytest
from support import tensorparity, write

TRAINING = """
    import sys
    import torch
    import torch.nn.functional as F

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(4, 6), torch.nn.BatchNorm1d(6), torch.nn.Dropout())
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
    for step in range(int(sys.argv[1])):
        x = torch.randn(5, 4)
        hidden = F.relu(model(x))
        best = hidden.max(1)[0]
        loss = (2 - best[1:] * 3).mean() + torch.special.i0(x).sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    print("loss", loss.item())
"""


def audit(folder, *arguments):
    done = tensorparity("audit", "--json", "audit.json", *arguments, cwd=folder)
    assert "Traceback" not in done.stdout
    return done, json.loads((folder / "audit.json").read_text())


def by_api(document):
    return {call["api"]: call for call in document["calls"]}


def test_one_call_gets_its_numbers_its_cause_and_its_rewrite(tmp_path):
    code = "import torch; torch.nn.functional.cross_entropy(torch.tensor([[0.,-100.]]), torch.tensor([1]))"
    done, document = audit(tmp_path, "-c", code, "--targets", "paddle-cpu")
    assert done.returncode == 1
    assert "gives 64 where 100 is right" in done.stdout
    assert "from tensorparity.compat.paddle.nn import functional as F" in done.stdout
    verdict = by_api(document)["torch.nn.functional.cross_entropy"]["targets"]["paddle-cpu"]
    assert (verdict["as_written"], verdict["rewritten"]) == ("differs", "same")
    assert verdict["known"] == ["paddle-softmax-floors-logits"]


def test_a_training_loop(tmp_path):
    write(tmp_path / "train.py", TRAINING)
    done, document = audit(tmp_path, "train.py", "--targets", "torch-cpu,paddle-cpu,jittor-cpu", "--", "30")
    calls = by_api(document)

    def verdict(api, framework):
        return calls[api]["targets"][f"{framework}-cpu"]

    assert (done.returncode, document["format"]) == (1, 1)
    assert {call["targets"]["torch-cpu"]["as_written"] for call in calls.values()} == {"same", "not_run"}
    assert (calls["torch.Tensor.max"]["line"], calls["torch.Tensor.max"]["count"]) == (11, 30)
    assert calls["torch.Tensor.max"]["replayed"] <= 8
    assert "jittor-max-returns-no-indices" in verdict("torch.Tensor.max", "jittor")["known"]
    assert verdict("torch.optim.AdamW", "jittor")["known"] == ["jittor-adamw-does-not-decay-by-default"]
    assert verdict("torch.optim.AdamW", "jittor")["rewritten"] == "same"
    assert verdict("torch.nn.Linear", "paddle")["as_written"] == "same"
    assert verdict("torch.nn.BatchNorm1d", "jittor")["as_written"] == "differs"
    assert "paddle-relu-drops-nan" in verdict("torch.nn.functional.relu", "paddle")["elsewhere"]
    assert {"torch.Tensor.__rsub__", "torch.Tensor.__mul__", "torch.Tensor.__getitem__"} <= set(calls)
    assert not calls["torch.special.i0"]["in_catalogue"]
    assert verdict("torch.special.i0", "torch")["as_written"] == "same"
    for api in ("torch.randn", "torch.nn.Dropout", "torch.Tensor.backward"):
        assert verdict(api, "torch")["as_written"] == "not_run"


def test_recording_leaves_the_scripts_results_alone(tmp_path):
    write(tmp_path / "train.py", TRAINING)
    plain = subprocess.check_output([sys.executable, "train.py", "3"], cwd=tmp_path, text=True)
    done, _ = audit(tmp_path, "train.py", "--targets", "torch-cpu", "--", "3")
    assert done.returncode == 0
    assert plain in done.stdout


def test_max_calls_ends_an_endless_script(tmp_path):
    code = "import torch\nwhile True:\n    try: torch.ones(2).exp()\n    except Exception: pass"
    done, document = audit(tmp_path, "-c", code, "--targets", "torch-cpu", "--max-calls", "50")
    assert (done.returncode, document["script"]["ended"], document["script"]["calls"]) == (0, "stopped", 50)


@pytest.mark.parametrize(
    ("ending", "text"),
    [("raise ValueError('<script>')", "ValueError: <script>"), ("import os; os._exit(3)", "status 3")],
)
def test_a_failing_script_is_reported_with_what_was_recorded(tmp_path, ending, text):
    code = f"import time, torch; x = torch.ones(2).exp(); time.sleep(2.1); x.neg(); {ending}"
    done, document = audit(tmp_path, "-c", code, "--targets", "torch-cpu", "--html", "audit.html")
    assert done.returncode == 2
    assert text in done.stdout
    assert by_api(document)["torch.Tensor.exp"]["targets"]["torch-cpu"]["as_written"] == "same"
    assert "<script>" not in (tmp_path / "audit.html").read_text()


def test_what_cannot_be_replayed_is_never_the_same(tmp_path):
    code = "import torch; torch.eye(2).to_sparse().sum(); torch.ones(2).apply_(abs)"
    calls = by_api(audit(tmp_path, "-c", code, "--targets", "torch-cpu")[1])
    for api in ("torch.Tensor.sum", "torch.Tensor.apply_"):
        assert calls[api]["targets"]["torch-cpu"]["as_written"] == "not_run"
        assert calls[api]["targets"]["torch-cpu"]["reason"]
