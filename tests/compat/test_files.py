"""Checkpoints pass between PyTorch and the library, and never run code."""

import subprocess
import sys

from support import ROOT, environment, tensorparity

SHARED = """
import argparse, collections, io, os, pathlib, pickle
import numpy as np, pytest, torch
from safetensors.torch import load_file, save_file

def tensors():
    grid = torch.arange(12.0).view(3, 4) / 8
    found = dict(grid=grid, turned=grid.t(), part=grid[1:, ::2], one=grid[2, 1], none=grid[:0], mask=grid > 1)
    return found | {n: (grid * 8).to(getattr(torch, n)) for n in "float16 float64 int64 uint8".split()}

def checkpoint():
    layer = torch.nn.BatchNorm1d(2)
    layer.tied = layer.weight
    optimizer = torch.optim.Adam(layer.parameters())
    layer.weight.grad = torch.ones(2)
    optimizer.step()
    return dict(
        tensors=tensors() | dict(half=torch.tensor([1.5, -3e30]).bfloat16()), weight=layer.weight,
        model=layer.state_dict(), optimizer=optimizer.state_dict(),
        scheduler=torch.optim.lr_scheduler.MultiStepLR(optimizer, [3]).state_dict()["milestones"],
        more=[argparse.Namespace(out=pathlib.Path("ü")), np.float64(0.5), np.arange(3), b"\\xff", {1}],
        facts=[torch.Size([2]), torch.float16, torch.device("cpu")],
    )

def same(got, right):
    if isinstance(right, torch.Tensor):
        assert (got.dtype, got.shape, got.requires_grad) == (right.dtype, right.shape, right.requires_grad)
        np.testing.assert_allclose(got.tolist(), right.tolist(), rtol=1e-6)
    elif isinstance(right, (dict, list)):
        assert len(got) == len(right)
        for key in right if isinstance(right, dict) else range(len(right)):
            same(got[key], right[key])
    else:
        assert np.array_equal(got, right), (got, right)

def own(tensors):
    return {name: tensor.contiguous().clone() for name, tensor in tensors.items()}
"""
PYTORCH_WRITES = """
class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)

torch.save(checkpoint(), "new.pt")
torch.save(checkpoint(), "old.pt", _use_new_zipfile_serialization=False)
torch.save(Trap(), "trap.pt")
torch.save(Trap(), "old-trap.pt", _use_new_zipfile_serialization=False)
save_file(own(checkpoint()["tensors"]), "theirs.safetensors")
"""
LIBRARY = """
for name in ("new.pt", "old.pt"):
    same(torch.load(name, map_location="cpu"), checkpoint())
same(load_file("theirs.safetensors"), checkpoint()["tensors"])
torch.save(checkpoint(), "ours.pt")
save_file(tensors(), "ours.safetensors")
model = torch.load("ours.pt")["model"]
model["tied"].zero_()
assert not model["weight"].any()

for name in ("trap.pt", "old-trap.pt"):
    with pytest.raises(pickle.UnpicklingError, match="mkdir"):
        torch.load(name, weights_only=False)
assert not os.path.exists("sprung")
for name in ("new.pt", "old.pt", "script.py"):
    for cut in range(1, 120):  # past the start of the last storage, whichever that is
        with pytest.raises(RuntimeError, match="not a whole PyTorch checkpoint"):
            torch.load(io.BytesIO(pathlib.Path(name).read_bytes()[:-cut]))

import hashlib, shutil
name = f"new-{hashlib.sha256(pathlib.Path('new.pt').read_bytes()).hexdigest()[:8]}.pt"
published = pathlib.Path(shutil.copy("new.pt", name)).resolve().as_uri()
same(torch.hub.load_state_dict_from_url(published, "kept", check_hash=True), checkpoint())
with pytest.raises(RuntimeError, match="hash"):
    torch.utils.model_zoo.load_url(published, "kept", check_hash=True, file_name="new-00000000.pt")
assert os.listdir("kept") == [name]

import resource
before = sorted(os.listdir())
with pytest.raises((pickle.PicklingError, AttributeError)):
    torch.save([torch.ones(2), lambda: 0], "ours.pt")
large = torch.ones(100_000)
large.tolist()
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, resource.RLIM_INFINITY))
with pytest.raises(OSError, match="too large"):
    torch.save(large, "ours.pt")
assert sorted(os.listdir()) == before
"""
PYTORCH_READS = """
same(torch.load("ours.pt", weights_only=False), checkpoint())
same(load_file("ours.safetensors"), tensors())
"""
TINY_GPT2 = """
import tokenizers, torch, transformers
torch.manual_seed(0)
sizes = dict(vocab_size=256, n_embd=16, n_head=2, n_layer=2, n_positions=64, initializer_range=0.5)
model = transformers.GPT2LMHeadModel(transformers.GPT2Config(**sizes, bos_token_id=0, eos_token_id=0)).eval()
model.save_pretrained("tiny")
tokenizer = tokenizers.ByteLevelBPETokenizer()
tokenizer.train_from_iterator([], vocab_size=256)
tokenizer.save("tiny/tokenizer.json")
tokens = torch.tensor([tokenizer.encode("The capital of France is").ids])
for _ in range(16):
    tokens = torch.cat([tokens, model(tokens).logits[:, -1:].argmax(-1)], 1)
print("text:", repr(tokenizer.decode(tokens[0].tolist())))
"""


def on_pytorch(source, folder):
    command = [sys.executable, "-c", source]
    return subprocess.run(command, cwd=folder, env=environment(), check=True, stdout=subprocess.PIPE).stdout


def test_checkpoints_pass_both_ways_and_a_failed_save_loses_nothing(framework, run_on, tmp_path):
    on_pytorch(SHARED + PYTORCH_WRITES, tmp_path)
    run_on(framework, SHARED + LIBRARY)
    on_pytorch(SHARED + PYTORCH_READS, tmp_path)


def test_the_gpt2_example_writes_the_published_models_text_and_resumes(tmp_path):
    text = on_pytorch(TINY_GPT2, tmp_path).decode().splitlines()[-1]
    done = tensorparity(
        "exec", "--on", "paddle", ROOT / "examples/gpt2.py", "--", "--model", "tiny", cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout
    written, _, going_on, resumed = done.stdout.splitlines()[-4:]
    assert written == text
    assert going_on.partition("[")[2] == resumed.partition("[")[2] != ""
