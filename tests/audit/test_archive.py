"""`--record` and `--replay`."""

import json
import zipfile

import pytest
from audit_support import audit
from support import tensorparity

from tensorparity.audit import archive, vetting
from tensorparity.core.errors import InputError

CODE = """
import torch
layer = torch.nn.Linear(2, 2)
optimizer = torch.optim.SGD([{"params": layer.parameters(), "lr": 0.5}], 0.1)
schedule = torch.optim.lr_scheduler.StepLR(optimizer, 1)
logits = layer(torch.ones(1, 2)) + torch.tensor([0., -100.])
torch.nn.functional.cross_entropy(logits, torch.tensor([1])).backward()
optimizer.step()
schedule.step()
"""


@pytest.fixture(scope="module")
def allowed(harness):
    return frozenset(harness.engine.workers.get(harness.engine.pytorch).ask(vetting.operations))


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("there")
    done = tensorparity("audit", "--record=calls.zip", "-c", CODE, cwd=folder)
    assert (done.returncode, "Nothing is checked yet" in done.stdout) == (0, True)
    return folder / "calls.zip"


def edited(recording, path, edit):
    with zipfile.ZipFile(recording) as old, zipfile.ZipFile(path, "w") as new:
        index, *arrays = old.namelist()
        content = json.loads(old.read(index))
        edit(content)
        new.writestr(index, json.dumps(content))
        for name in arrays:
            new.writestr(name, old.read(name))
    return path


def test_it_is_replayed_elsewhere_and_runs_only_tensor_operations(recording, tmp_path):
    def add_a_write(content):
        (site,) = [site for site in content["sites"] if site["api"] == "torch.ones"]
        site["examples"][0]["body"] = ["torch.save(1, 'written')"]

    found = audit(
        tmp_path, "--replay", edited(recording, tmp_path / "a.zip", add_a_write), targets="paddle-cpu"
    )
    assert (found.status, found.unchecked) == (1, {"torch.ones"})
    assert found.verdict("nn.functional.cross_entropy", "paddle")["known"] == ["paddle-softmax-floors-logits"]
    assert found.verdict("optim.lr_scheduler.StepLR", "paddle")["library"] == "agrees"
    assert "more than a tensor operation: torch.save" in found.text
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize(
    "line",
    [
        *("import os", "open('a')", "t0.__class__", "t0.numpy().tofile('a')", "torch.load('a')", "own.np"),
        *("torch.hub.load('a')", "np.load('a')", "torch.from_file('a')", "torch.code(t0)", "t0.apply_(t0)"),
        *("(lambda: 1)()", "[a for a in t0]", "a = torch; a.load", "t0.sum('a(); b')", "eval = 1", "F.torch"),
        *("t0.grad = t0", "set_up = t0", "[F.relu][0](t0)", "f'{t0}'", "torch.nn.Module.load_state_dict"),
    ],
)
def test_all_else_is_refused(allowed, line):
    vetting.vet(
        {"body": ["F.relu(t0[1:].sum(0, dtype=torch.float64))"], "dtypes": {"t0": "float32"}}, allowed
    )
    with pytest.raises(vetting.Refused):
        vetting.vet({"body": [line], "dtypes": {"t0": "float32"}}, allowed)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 2}, "upgrade"), ({"sites": [{}]}, "damaged"), (None, "not a whole recording")],
)
def test_a_file_that_cannot_be_read_is_named(recording, tmp_path, change, message):
    file = edited(recording, tmp_path / "a.zip", lambda content: content.update(change or {}))
    if not change:
        file.write_bytes(file.read_bytes()[:-40])
    with pytest.raises(InputError, match=message), archive.opened(file):
        pass


def test_a_recording_replaces_only_a_recording(recording, tmp_path):
    assert archive.BEGINNING.match(recording.read_bytes())
    (tmp_path / "mine.zip").write_text("mine")
    done = tensorparity("audit", "--record=mine.zip", "-c", "pass", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "mine.zip").read_text()) == (2, "mine")
