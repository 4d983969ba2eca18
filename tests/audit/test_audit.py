"""What an audit reports."""

import pytest
from audit_support import audit
from support import write

from tensorparity.audit import summary, terminal

TRAINING = """
    import torch
    import torch.nn.functional as F

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(4, 6), torch.nn.BatchNorm1d(6), torch.nn.Dropout())
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min(1, step / 5))
    for step in range(30):
        x = torch.randn(5, 4)
        hidden = F.relu(model(x))
        best = hidden.max(1)[0]
        loss = (2 - best[1:] * 3).mean() + torch.special.i0(x).sum()
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 0.1)
        optimizer.step()
        schedule.step()
    if step > 100:
        torch.distributed.barrier()
    torch.special.airy_ai(x)
"""


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    write(folder / "train.py", TRAINING)
    return audit(folder, "train.py", targets="torch-cpu,paddle-cpu,jittor-cpu")


def test_one_call_gets_its_line_its_numbers_its_cause_and_its_fix(tmp_path):
    code = "import torch; torch.nn.functional.cross_entropy(torch.tensor([[0.,-100.]]), torch.tensor([1]))"
    found = audit(tmp_path, "-c", code, targets="paddle-cpu")
    _, change, cause, fix, *_ = found.text.splitlines()
    assert found.status == 1
    assert "<string>:1: F.cross_entropy silently differs: gives 64 where 100 is right" in change
    assert "paddle-softmax-floors-logits" in cause
    assert "from tensorparity.compat.paddle.nn import functional as F` (agrees on your data)" in fix


def test_a_training_loop(training):
    verdict, calls = training.verdict, training.document["calls"]
    assert (training.status, training.document["format"], training.unchecked) == (1, 1, set())
    assert {call["targets"]["torch-cpu"]["as_written"] for call in calls} == {"same", "not_run"}
    (largest,) = training.calls("Tensor.max")
    assert (largest["line"], largest["count"]) == (11, 30)
    assert largest["replayed"] <= 8
    assert "jittor-max-returns-no-indices" in verdict("Tensor.max", "jittor")["known"]
    assert verdict("optim.AdamW", "jittor")["known"] == ["jittor-adamw-does-not-decay-by-default"]
    assert verdict("nn.Linear", "paddle")["as_written"] == "same"
    assert {seen["known"] for seen in verdict("nn.BatchNorm1d", "jittor")["seen"]} == {
        "jittor-running-variance-is-biased"
    }
    assert "paddle-relu-drops-nan" in verdict("nn.functional.relu", "paddle")["elsewhere"]
    assert not training.calls("special.i0")[0]["in_catalogue"]
    for api in ("randn", "nn.Dropout", "Tensor.backward"):
        assert verdict(api)["as_written"] == "not_run"


def test_arithmetic_on_a_scalar_loss_is_checked_on_jittor(training):
    assert training.verdict("Tensor.__add__", "jittor")["as_written"] == "same"


@pytest.mark.parametrize("framework", ["paddle", "jittor"])
def test_one_run_lists_what_stands_before_exec(training, framework):
    for api in ("optim.AdamW", "optim.lr_scheduler.LambdaLR", "nn.utils.clip_grad_norm_"):
        assert training.verdict(api, framework)["library"] == "agrees"
    assert training.verdict("Tensor.backward", framework)["library"] == "runs"
    lacking = [line.split()[:2] for line in summary.obstacles(training.document, f"{framework}-cpu")]
    assert lacking == [["lacks", "special.airy_ai"], ["lacks", "distributed.barrier"]]
    assert "lacks distributed.barrier at train.py:19" in training.text


def test_the_answer_fits_a_screen_with_the_worst_first(training):
    lines = terminal.brief(training.document)
    assert len(lines) <= 40 < len("\n".join(terminal.whole(training.document)).splitlines())
    assert "\n".join(lines).splitlines()[-1] == training.text.splitlines()[-1] == "DIFFERS."
    assert not [line for line in lines if "possible cause" in line or "Agrees now" in line]
    harms = [change.harm for change in summary.changes(training.document, "jittor-cpu")]
    assert harms == sorted(harms, key=lambda harm: harm != "silently differs")
    assert len(set(harms)) > 1


def test_a_reader_of_the_first_json_finds_its_keys(training):
    document = training.document
    assert document["script"].keys() >= {"name", "calls", "error", "ended"}
    assert document.keys() >= {"format", "script", "calls", "targets", "known", "rewrites"}
    for call in document["calls"]:
        assert call.keys() >= {"api", "file", "line", "count", "replayed", "in_catalogue", "targets"}
        for target, verdict in call["targets"].items():
            assert verdict.keys() >= {"as_written", "rewritten", "reason", "seen"}
            assert {*verdict["known"], *verdict["elsewhere"]} <= document["known"].keys()
            assert set(verdict["rewrites"]) <= document["rewrites"][target].keys()


def test_what_was_not_checked_is_never_a_plain_pass(tmp_path):
    code = (
        "import torch; torch.eye(2).to_sparse().sum(); torch.ones(2).apply_(abs)\n"
        "torch.full((2,), float('nan')).exp(); torch.nn.utils.parameters_to_vector([torch.ones(2)])"
    )
    found = audit(tmp_path, "-c", code)
    assert (found.status, found.text.splitlines()[-1][:10]) == (2, "INCOMPLETE")
    for api in ("Tensor.sum", "Tensor.apply_", "Tensor.exp", "nn.utils.parameters_to_vector"):
        assert (found.verdict(api)["as_written"], found.verdict(api)["unchecked"]) == ("not_run", True)
    assert summary.exit_status(found.document, allow_unchecked=True) == 0


def test_a_worker_out_of_memory_is_no_pass(tmp_path):
    code = "import torch; x = torch.ones(1, 1, 600, 600).double(); torch.conv2d(x, x[..., :25, :25])"
    found = audit(tmp_path, "-c", code, "--worker-memory=1000")
    assert (found.status, found.unchecked) == (2, {"torch.conv2d"})


def test_a_failing_script_is_reported_with_what_was_recorded(tmp_path):
    found = audit(
        tmp_path, "--html=a.html", "-c", "import torch; torch.ones(2).exp(); raise ValueError('<script>')"
    )
    assert (found.status, found.verdict("Tensor.exp")["as_written"]) == (2, "same")
    assert found.text.splitlines()[-1] == "INCOMPLETE: the script failed: ValueError: <script>"
    assert "ValueError: <script>" not in (tmp_path / "a.html").read_text()
    assert "ValueError: &lt;script&gt;" in (tmp_path / "a.html").read_text()
