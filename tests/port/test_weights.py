"""Weights are renamed, skipped and tied, and go to and from safetensors."""

import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from support import environment, write

from tensorparity import WeightsError, copy_weights
from tensorparity.cli import main
from tensorparity.core.errors import InputError
from tensorparity.engine.checkpoints import read_safetensors
from tensorparity.engine.weight_names import Naming, Outline, pair

NAMES = st.lists(st.sampled_from(["a", "ab", "b", "0", "10"]), min_size=1, max_size=4).map(".".join)
ORIGINAL = """
    import paddle_port, safetensors.torch, torch
    from tensorparity import copy_weights

    model = torch.nn.ModuleDict(dict(
        words=torch.nn.Embedding(5, 3), mix=torch.nn.Linear(3, 3), norm=torch.nn.BatchNorm1d(3),
        head=torch.nn.Linear(3, 5, bias=False), extra=torch.nn.Linear(1, 1),
    ))
    model.head.weight = model.words.weight
    torch.save({"epoch": 3, "state_dict": model.state_dict()}, "last.pt")
    copy_weights(model, "ours.safetensors")
    model.load_state_dict(safetensors.torch.load_file("ours.safetensors"))
    safetensors.torch.save_file({"w": torch.tensor([1.5, -3e30]).bfloat16()}, "half.safetensors")
    for source in (model, model.state_dict(), "ours.safetensors"):
        port = paddle_port.build()
        tie = {"head.weight": "words.weight"} if isinstance(source, str) else None
        copy_weights(source, port, rename={"words": "embedding"}, skip=["extra.*"], tie=tie)
        assert (port.mix.weight.numpy() == model.mix.weight.detach().numpy().T).all()
        assert (port.embedding.weight.numpy() == model.head.weight.detach().numpy()).all()
"""
PORT = """
    import torch  # before Paddle, which must come last in a process with both
    from paddle import nn

    def build():
        return nn.LayerDict(dict(embedding=nn.Embedding(5, 3), mix=nn.Linear(3, 3), norm=nn.BatchNorm1D(3)))
"""
FITTING = ["--paddle=native.py:build", "--rename=words=embedding", "--skip=extra.*"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    write(folder / "paddle_port.py", PORT)
    write(folder / "native.py", PORT.replace("import torch", ""))
    script = write(folder / "original.py", ORIGINAL)
    subprocess.run([sys.executable, script], cwd=folder, env=environment(), check=True)
    return folder


@pytest.mark.parametrize("checkpoint", ["last.pt", "ours.safetensors"])
def test_a_checkpoint_is_converted(saved, checkpoint, monkeypatch):
    monkeypatch.chdir(saved)
    tie = ["--tie=head.weight=words.weight"]
    assert main(["convert-weights", checkpoint, "out.safetensors", *FITTING, *tie]) == 0
    source, native = map(safetensors.numpy.load_file, ("ours.safetensors", "out.safetensors"))
    assert {"embedding.weight", "norm._mean", "norm._variance"} < native.keys()
    assert (native["mix.weight"] == source["mix.weight"].T).all()
    with pytest.raises(InputError, match="already converted for paddle"):
        copy_weights("out.safetensors", "again.safetensors")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["last.pt", "new.safetensors"], 1, "head.weight is left over"),
        (["last.pt", "half.safetensors"], 2, "tensorparity did not write it"),
        (["ours.safetensors", "ours.safetensors"], 2, "the checkpoint itself"),
        (["last.pt", "new.pdparams"], 2, "end the name in .safetensors"),
        (["native.py", "new.safetensors"], 2, "native.py"),
        (["last.pt", "new.safetensors", "--tie=mix.bias=norm.bias"], 1, "are to be tied, but differ"),
        (["last.pt", "new.safetensors", "--skip=mix.bais"], 2, "did you mean 'mix.bias'"),
    ],
)
def test_a_conversion_that_cannot_be_made_writes_nothing(
    saved, arguments, status, message, monkeypatch, capsys
):
    monkeypatch.chdir(saved)
    before = {file: file.read_bytes() for file in saved.glob("*.*")}
    assert main(["convert-weights", *arguments, *FITTING]) == status
    assert message in "".join(capsys.readouterr())
    assert {file: file.read_bytes() for file in saved.glob("*.*")} == before


def test_bfloat16_is_read_as_float32(saved):
    assert read_safetensors(saved / "half.safetensors")["w"].tolist() == pytest.approx(
        [1.5, -3e30], rel=2**-8
    )


def test_a_file_that_is_cut_short_is_named(saved, tmp_path):
    (cut := tmp_path / "cut.safetensors").write_bytes((saved / "ours.safetensors").read_bytes()[:-3])
    with pytest.raises(InputError, match=r"cut\.safetensors cannot be read"):
        copy_weights(cut, tmp_path / "new.safetensors")


def test_a_file_is_written_under_new_names(tmp_path):
    weights = {"a.0.w": np.arange(6.0).reshape(2, 3).T, "b": np.ones(2), "c": np.zeros(2)}
    copy_weights(weights, tmp_path / "w.safetensors", rename={"a.*": "z.*.x"}, skip=["c"], tie={"d": "b"})
    written = read_safetensors(tmp_path / "w.safetensors")
    assert written.keys() == {"z.0.x.w", "b", "d"}
    assert (written["z.0.x.w"] == weights["a.0.w"]).all()


@given(NAMES, NAMES, NAMES)
def test_a_rule_renames_whole_parts_at_the_start_only(old, new, name):
    renamed = Naming({old: new}).renamed(name)
    assert renamed == (new + name[len(old) :] if f"{name}.".startswith(f"{old}.") else name)


@given(st.sets(NAMES, max_size=5), st.sets(NAMES, max_size=5))
def test_no_weight_is_dropped_or_left_unfilled_in_silence(source, model):
    sides = [{name: Outline((2,), name) for name in names} for names in (source, model)]
    if source == model:
        assert {name: piece.source for name, piece in pair(*sides, Naming()).items()} == {n: n for n in model}
    else:
        with pytest.raises(WeightsError) as caught:
            pair(*sides, Naming())
        assert len(str(caught.value).splitlines()) == 1 + len(source ^ model)
