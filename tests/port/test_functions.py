"""`check_port` on plain functions, and on what users get wrong."""

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import tensorparity, write

from tensorparity import PortMismatch, PortUnchecked, WeightsError, check_port
from tensorparity.cli import main
from tensorparity.core.errors import InputError

X = np.linspace(-2, 2, 6, dtype="float32").reshape(2, 3)
TORCH = """
    import argparse, collections, types
    import torch

    def gate(x):
        return torch.tanh(x) * x

    def loss(x):
        return torch.nn.functional.log_softmax(x, -1)

    def noisy(x):
        return x + torch.rand_like(x)

    def layer():
        return torch.nn.Linear(3, 2)

    def gem(x):
        return (x**3).mean(1) ** (1 / 3)

    def pair(x):
        return collections.namedtuple("Pair", "low high")(x.exp(), x.sin())

    def boxed(x):
        return types.SimpleNamespace(value=x.exp(), name="exp")

    def opaque(x):
        return x.exp(), iter([x])

    def huge(x):
        return x[0, 0].expand(2**16, 2**15)

    def stack():
        return torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.Tanh(), torch.nn.Linear(2, 2))

    def with_spare():
        layer = torch.nn.Linear(3, 2)
        layer.spare = torch.nn.Linear(2, 2)
        return layer

    def creeping():
        model = layer()
        return model, torch.optim.SGD(model.parameters(), 1e-12)

    def plateau():
        model = layer()
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, patience=10)
        parts = dict(model=model, optimizer=optimizer, scheduler=scheduler, total_steps=100)
        return parts | {"forward": lambda x: model(x).square().mean()}

    def hidden_schedule():
        model = layer()
        optimizer = torch.optim.SGD(model.parameters(), 0.1)

        def update(loss):
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            optimizer.param_groups[0]["lr"] /= 2

        return dict(model=model, optimizer=optimizer, update=update)

    def embedding():
        return torch.nn.Embedding(2**15 + 1, 2**9)

    class Rows(torch.utils.data.Dataset):
        def __len__(self):
            return 6

        def __getitem__(self, index):
            return torch.full((3,), float(index))

    def loader():
        argparse.ArgumentParser().parse_args()
        return torch.utils.data.DataLoader(Rows(), 2, num_workers=1, multiprocessing_context="spawn")
"""
PADDLE = """
    import collections, time, types
    import paddle

    def gate(x):
        return paddle.tanh(x) * x

    def cut_gate(x):
        return paddle.tanh(x) * x.detach()

    def loss(x):
        return paddle.nn.functional.log_softmax(x, -1)

    def layer():
        return paddle.nn.Linear(3, 2)

    def wider():
        return paddle.nn.Linear(3, 4, bias_attr=False)

    def gem(x):
        return (x**3).mean(1) ** (1 / 3)

    def pair(x):
        return x.exp(), x.sin()

    def reordered(x):
        return collections.namedtuple("Pair", "high low")(x.sin(), x.exp())

    def boxed(x):
        return types.SimpleNamespace(value=x.exp() + 1, name="exp")

    def opaque(x):
        return x.exp(), iter([-x])

    def raising(second=paddle.nn.Tanh):
        model = paddle.nn.Sequential(paddle.nn.Linear(3, 2), second(), paddle.nn.Linear(2, 2))
        model[2].forward = lambda x: 1 / 0
        return model

    def wrong_and_raising():
        return raising(paddle.nn.Sigmoid)

    def with_spare():
        layer = paddle.nn.Linear(3, 2)
        layer.spare = paddle.nn.Linear(2, 2)
        return layer

    def creeping():
        model = layer()
        return model, paddle.optimizer.SGD(2e-12, model.parameters())

    def plateau(patience=10):
        model, rate = layer(), paddle.optimizer.lr.ReduceOnPlateau(0.1, patience=patience)
        parts = dict(model=model, optimizer=paddle.optimizer.SGD(rate, model.parameters()), scheduler=rate)
        return parts | {"forward": lambda x: model(x).square().mean()}

    def impatient():
        return plateau(5)

    def hidden_schedule():
        model = layer()
        optimizer = paddle.optimizer.SGD(0.1, model.parameters())

        def update(loss):
            loss.backward()
            optimizer.step()
            optimizer.clear_grad()
            optimizer.set_lr(optimizer.get_lr() / 2)

        return dict(model=model, optimizer=optimizer, update=update)

    def last_row_cut():
        class Embedding(paddle.nn.Embedding):
            def forward(self, words):
                rows = super().forward(words)
                return paddle.where((words == 2**15)[:, None], rows.detach(), rows)

        return Embedding(2**15 + 1, 2**9)

    def late(x):
        return paddle.tanh(x) * x + (x > 3.5).astype("float32")

    def hanging():
        time.sleep(600)

    def broken():
        return 1 / 0
"""


@pytest.fixture(autouse=True)
def modules(tmp_path, monkeypatch):
    write(tmp_path / "original.py", TORCH)
    write(tmp_path / "ported.py", PADDLE)
    monkeypatch.chdir(tmp_path)


def test_a_right_value_with_a_wrong_gradient_is_caught():
    assert (
        check_port(torch="original:gate", paddle="ported:gate", inputs={"x": X}).compared["paddle-cpu"] == 3
    )
    with pytest.raises(PortMismatch, match="parts at the gradient of input 0"):
        check_port(torch="original:gate", paddle="ported:cut_gate", inputs=X)


def test_a_strategy_finds_what_one_input_misses():
    logits = arrays("float32", (1, 2), elements=st.sampled_from([0.0, 100.0]))
    with pytest.raises(PortMismatch, match="paddle-softmax-floors-logits"):
        check_port(torch="original:loss", paddle="ported:loss", inputs=logits)


def test_weights_that_do_not_fit_are_all_named():
    with pytest.raises(WeightsError, match=r"bias is left over(.|\n)*weight has the shape \(2, 3\)"):
        check_port(torch="original:layer", paddle="ported:wider", inputs=X)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (dict(paddle="ported:broken"), r"ported.py.*line \d+(.|\n)*ZeroDivisionError"),
        (dict(torch="original:noisy"), "two runs on the same input part"),
        (dict(inputs=[[1.0]]), "input 0 is a list"),
        (dict(padle="ported:gate"), "did you mean 'paddle'"),
        (dict(torch="original:huge"), r"output of the model has the shape \(65536, 32768\), past the limit"),
        (dict(batches=[X]), "either inputs or batches"),
        (dict(inputs=None, batches=[]), "gives no batch"),
        (dict(free_steps=5), "needs builders that return an optimizer"),
        (dict(torch="original:layer", paddle="ported:layer", skip=["bais"]), "did you mean 'bias'"),
        (dict(html="original.py"), "tensorparity did not write it"),
        (dict(accept=["paddle-relu-drop-nan"]), "did you mean 'paddle-relu-drops-nan'"),
    ],
)
def test_a_mistake_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        check_port(**dict(torch="original:gate", paddle="ported:gate", inputs=X) | changes)


def test_the_command(tmp_path):
    done = tensorparity(
        "check-port", "--torch=original:layer", "--paddle=ported:layer", "--input=4x3", cwd=tmp_path
    )
    assert done.returncode == 0
    assert "paddle-cpu agrees with torch-cpu at 5 places" in done.stdout.splitlines()
    assert "Not covered: an optimizer" in done.stdout


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("gem", X, "torch-cpu gives NaN at the output of the model"),
        ("gate", X[:0], "input 0 is empty"),
        ("opaque", X, r"output\[1\] of the model is a list_iterator"),
        ("with_spare", X, "spare never ran"),
        ("hidden_schedule", X, "the learning rate after step 3"),
        ("creeping", X, "moves no weight"),
    ],
)
def test_what_cannot_be_judged_is_no_pass(name, inputs, message):
    with pytest.raises(PortUnchecked, match=message):
        check_port(torch=f"original:{name}", paddle=f"ported:{name}", inputs=inputs)


def test_the_command_exits_2_for_nan_on_both_sides(capsys):
    assert main(["check-port", "--torch=original:gem", "--paddle=ported:gem", "--input=8x3"]) == 2
    assert "this is no pass" in capsys.readouterr().out


def test_a_layer_that_never_runs_can_be_skipped():
    report = check_port(torch="original:with_spare", paddle="ported:with_spare", inputs=X, skip=["spare"])
    assert "what is skipped: spare" in report.not_covered


@pytest.mark.parametrize("port", ["pair", "reordered"])
def test_a_named_tuple_is_matched_by_name_or_else_by_position(port):
    assert check_port(torch="original:pair", paddle=f"ported:{port}", inputs=X).compared["paddle-cpu"] == 5


def test_a_result_inside_any_object_is_compared():
    with pytest.raises(PortMismatch, match=r"output\['value'\] of the model"):
        check_port(torch="original:boxed", paddle="ported:boxed", inputs=X)


def test_a_port_that_raises_has_its_earlier_layers_reported():
    with pytest.raises(InputError, match=r"ZeroDivisionError(.|\n)*5 places agreed, up to the input of 2"):
        check_port(torch="original:stack", paddle="ported:raising", inputs=X)
    with pytest.raises(PortMismatch, match=r"parts at the output of 1(.|\n)*ZeroDivisionError"):
        check_port(torch="original:stack", paddle="ported:wrong_and_raising", inputs=X)


def test_one_wrong_row_is_found_in_a_weight_too_large_for_a_message():
    with pytest.raises(PortMismatch, match=r"gradient of weight(.|\n)*at \[32768, \d+\]; 512 of 16777728"):
        check_port(torch="original:embedding", paddle="ported:last_row_cut", inputs=np.array([0, 2**15]))


def test_a_spawned_loader_in_a_file_that_reads_its_arguments_gives_the_batches():
    with pytest.raises(PortMismatch, match="in step 3"):
        check_port(torch="original.py:gate", paddle="ported.py:late", batches="original.py:loader")


@pytest.mark.parametrize("file", ["rows.npy", "big-endian.npy", "rows.npz", "rows.safetensors"])
def test_a_file_is_cut_into_batches(file, capsys):
    rows = np.arange(6, dtype="float32")[:, None].repeat(3, 1)
    np.save("rows.npy", rows)
    np.save("big-endian.npy", np.asfortranarray(rows, ">f4"))
    np.savez_compressed("rows.npz", images=rows)
    safetensors.numpy.save_file({"x": rows}, "rows.safetensors")
    builders = ["--torch=original:gate", "--paddle=ported:late"]
    assert main(["check-port", *builders, f"--input={file}", "--batch-size=2"]) == 1
    assert "output of the model, in step 3" in capsys.readouterr().out


def test_a_scheduler_that_takes_a_metric_is_followed():
    report = check_port(torch="original:plateau", paddle="ported:plateau", inputs=X, free_steps=3)
    assert {"the learning rate over 100 steps", "a free run of 3 steps"} < set(report.covered)
    with pytest.raises(PortMismatch, match="parts at the learning rate"):
        check_port(torch="original:plateau", paddle="ported:impatient", inputs=X)


def test_a_builder_may_be_saved_as_windows_saves_it(tmp_path):
    text = (tmp_path / "ported.py").read_text()
    (tmp_path / "my port.py").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert (
        check_port(torch="original.py:layer", paddle="my port.py:layer", inputs=X).compared["paddle-cpu"] == 5
    )


def test_a_builder_that_hangs_is_given_up():
    with pytest.raises(InputError, match=r"asked to build.*no answer in 3 s.*raise the timeout"):
        check_port(paddle="ported:hanging", jittor="ported:hanging", inputs=X, timeout=3)
