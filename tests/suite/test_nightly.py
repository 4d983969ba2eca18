"""The nightly run, as far as it goes without a card."""

import copy
import re
import subprocess
import sys
import tomllib

import pytest
from support import ROOT, catalogue_without, settings, tensorparity, write

from tensorparity.adapters import jittor
from tensorparity.report.drafts import draft_known_file
from tensorparity.results.store import Results, write_records
from tensorparity.suite.harness import Harness

# The first major version of each that runs on Node 24.
ACTIONS = {"checkout": 5, "setup-python": 6, "cache": 5, "upload-artifact": 6}
ACTIONS |= {"upload-pages-artifact": 5, "deploy-pages": 5}


def as_if_on_a_card(records, target):
    """For the logic that reads results. These never leave the test's folder."""
    card = target.replace("cpu", "cuda")
    for record in copy.deepcopy(list(records)):
        if record["type"] == "target" and record["name"] == target:
            record |= {"name": card, "device": "cuda:0"}
        for cell in record.get("cells", ()):
            cell["target"] = card if cell["target"] == target else cell["target"]
        yield record


def publishable(path):
    return subprocess.check_output(
        [sys.executable, ROOT / ".github" / "publishable.py", path], text=True
    ).strip()


def test_a_jittor_that_cannot_start_is_red_and_shown_and_keeps_no_result_back(tmp_path):
    options = ("-k", "[neg-float32]", "--targets=torch-cpu,jittor-cpu", "--require-targets")
    done = tensorparity("run", *options, cwd=tmp_path, cc_path="no-cc")
    report = tmp_path / "reports" / "latest"
    assert done.returncode == 1
    assert done.stdout.index("jittor-cpu will not run") < done.stdout.index("1 passed")
    assert "jittor-cpu did not run: Jittor needs a C++ compiler" in (report / "index.html").read_text()
    assert publishable(report) == "publish=false"
    records = list(as_if_on_a_card(Results(report).records(), "torch-cpu"))
    write_records(tmp_path / "night", records)
    write_records(tmp_path / "cut-off", records[:-1])
    assert [publishable(tmp_path / name) for name in ("night", "cut-off")] == [
        "publish=true",
        "publish=false",
    ]


@pytest.mark.parametrize(
    ("cuda", "cudnn", "gxx", "lacking"),
    [(12, 8, 13, ""), (13, 8, 13, "is CUDA 13"), (12, 9, 12, "cuDNN is 9"), (12, 8, 14, "g++ is 14")],
)
def test_jittors_needs_are_checked_without_starting_it(tmp_path, monkeypatch, cuda, cudnn, gxx, lacking):
    write(tmp_path / "include" / "cudnn_version.h", f"#define CUDNN_MAJOR {cudnn}\n")
    for variable, output in dict(nvcc_path=f"Cuda compilation tools, release {cuda}.2", cc_path=gxx).items():
        program = write(tmp_path / "bin" / variable, f"#!/bin/sh\necho {output}\n")
        program.chmod(0o755)
        monkeypatch.setenv(variable, str(program))
    found = (jittor.lacks("cuda:0") or "").partition("; here, ")[2]
    assert lacking in found
    assert bool(found) == bool(lacking)
    assert jittor.lacks("cpu") is None


def test_jittor_downloads_nothing_on_a_card():
    assert {jittor.environment("cuda:0")[f"use_{name}"] for name in ("cutt", "cutlass", "nccl", "mkl")} == {
        "0"
    }


def test_the_nightlys_cpu_targets_share_an_interpreter_so_round_trips_run():
    tox = (ROOT / "tox.ini").read_text()
    names = re.findall(r"--python=([\w-]+)=", tox)
    chosen = settings(re.search(r"--targets=\S+", tox)[0], *(f"--python={name}=/bin/sh" for name in names))
    assert {(t.kind, t.python) for t in (*chosen.targets, chosen.oracle)} == {
        ("cpu", sys.executable),
        ("cuda", "/bin/sh"),
    }
    assert "tox -e gpu-bridge" in (ROOT / ".github" / "workflows" / "nightly.yml").read_text()


def test_round_trips_that_cannot_run_are_counted_aloud(tmp_path):
    options = ("-k", "[round_trip-numpy-via-jittor-float32] or [neg-float32]", "--targets=torch-cpu")
    done = tensorparity("run", *options, cwd=tmp_path, cc_path="no-cc")
    assert "torch-cpu: 1 round trips did not run: needs jittor" in done.stdout


def test_the_workflows_use_actions_that_runners_still_have_and_a_new_pip():
    for workflow in (ROOT / ".github" / "workflows").iterdir():
        used = re.findall(r"uses: actions/([\w-]+)\S*@v(\d+)", workflow.read_text())
        assert used
        assert [name for name, version in used if int(version) < ACTIONS[name]] == []
    for script in ("setup", "setup-gpu"):
        assert "--upgrade pip" in (ROOT / "bin" / script).read_text()


def test_a_draft_has_one_entry_for_a_cause_and_names_the_device(catalogue, tmp_path):
    without = catalogue_without("paddle-prod")
    chosen = settings("--targets=paddle-cpu", "--no-shrink")
    harness = Harness(without, chosen)
    try:
        items = [
            item for item in chosen.items(catalogue) if item[0].api in ("torch.prod", "torch.Tensor.prod")
        ]
        records = [record for item in items for record in harness.check(*item).records]
    finally:
        harness.close()
    records = [Results(ROOT / "reports" / "baseline", check_items=False).run, *records]
    write_records(tmp_path / "cpu", records)
    write_records(tmp_path / "cuda", as_if_on_a_card(records, "paddle-cpu"))
    drafts = {kind: draft_known_file(Results(tmp_path / kind), f"paddle-{kind}") for kind in ("cpu", "cuda")}
    on_cpu, on_card = (tomllib.loads(text)["difference"] for text in drafts.values())
    assert len(on_card) <= 3 < len(items)
    assert max(len(entry["cases"]) for entry in on_card) > 3
    assert {str(entry.get("devices")) for entry in on_cpu} == {"None"}
    assert {str(entry.get("devices")) for entry in on_card} == {"['cuda']"}

    finished = re.sub(r'(?m)^(when|values) = ""', r'\1 = "1"', drafts["cuda"])
    write(tmp_path / "known" / "night.toml", finished.replace('summary = ""', 'summary = "seen on a card"'))
    with_draft = type(catalogue)(ROOT, (), [tmp_path / "known"])
    harness = Harness(with_draft, chosen)
    try:
        assert [harness.check(*item).failure for item in items] == [""] * len(items)
    finally:
        harness.close()
