"""Every line that a page offers runs and gives the answer shown. All of one framework share one file.

Native fixes are not here: the suite itself runs them.
"""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from support import ROOT, environment

from tensorparity.adapters import LIBRARIES
from tensorparity.case.calls import sample_of
from tensorparity.case.edges import listed_samples
from tensorparity.case.literals import to_literal
from tensorparity.engine.library_usage import enabling, importing, on_native
from tensorparity.engine.targets import adapter_for
from tensorparity.report import device_mapping
from tensorparity.report.worked_examples import worked_examples

RUNNER = Path(__file__).with_name("run_snippets.py")
NATIVE = {
    "paddle": "import paddle\nimport paddle.nn.functional as F",
    "jittor": "import jittor as jt\nF = jt.nn",
}
PYTORCH = "import torch\nimport torch.nn.functional as F"
TRAINING = """
import numpy as np
arrays = make_batch(np.random.RandomState(0))
batch = [torch.tensor(a.astype("float32") if a.dtype.kind == "f" else a) for a in arrays]
all(bool(step["loss"].isfinite()) for step in train(build(), [batch]))
"""


def run(framework, snippets, folder):
    file = folder / "snippets.json"
    file.write_text(
        json.dumps({name: s if isinstance(s, dict) else {"source": s} for name, s in snippets.items()})
    )
    variables = environment(**adapter_for(framework).environment("cpu"))
    subprocess.run([sys.executable, RUNNER, framework, file], env=variables, check=True)
    return json.loads(file.with_suffix(".out").read_text())


def first_sample(case):
    """One that the gate runs too, so that Jittor builds no kernel for it alone."""
    dtype = case.dtypes[0]
    if case.form:
        return sample_of(case, case.spelling, dtype)
    return listed_samples(replace(case, classes=("ordinary",)), dtype, all_structures=False)[0]


def examples_of(framework):
    return {name: one for name, one in worked_examples().items() if name.startswith(f"{framework}-")}


@pytest.fixture(scope="module")
def calls(catalogue):
    return {case: call for case in catalogue.cases.values() if (call := on_native(case))}


@pytest.fixture(scope="module", params=LIBRARIES)
def pasted(request, calls, tmp_path_factory):
    """A framework, and the answers of its file: native code, the library's two imports, and a whole model."""
    framework, snippets = request.param, {}
    alias = adapter_for(framework).alias or framework
    snippets["imports"] = f"{NATIVE[framework]}\n{importing(framework)}\ntorch = {alias}"
    for name, example in examples_of(framework).items():
        snippets[f"gives {name}"] = example.ported or example.code
    snippets["enable"] = enabling(framework)
    for name, example in examples_of(framework).items():
        snippets[f"write {name}"] = example.write
    snippets["with"] = f"{device_mapping.BLOCKS[framework][0]}\nx"
    snippets["PyTorch's imports"] = PYTORCH
    for name, example in examples_of(framework).items():
        snippets[f"library {name}"] = example.code
    for case, call in calls.items():
        inputs = {name: to_literal(value) for name, value in first_sample(case).inputs.items()}
        seed = "torch.manual_seed(0)\n" * bool(case.check)  # a random call is judged by a check
        snippets[f"native {case.id}"] = {"source": seed + call, "inputs": inputs}
        snippets[f"enabled {case.id}"] = {"source": seed + case.text, "inputs": inputs, "adopt": True}
    snippets["model"] = (ROOT / "cases" / "models" / "resnet.py").read_text() + TRAINING
    return framework, run(framework, snippets, tmp_path_factory.mktemp(framework))


def test_the_examples_are_of_known_causes_and_show_what_pytorch_gives(catalogue, tmp_path):
    examples = worked_examples()
    assert examples.keys() <= catalogue.known.keys()
    assert all(one.code.count("\n") == 1 and one.gives != one.pytorch for one in examples.values())
    answers = run(
        "torch", {"imports": PYTORCH, **{name: one.code for name, one in examples.items()}}, tmp_path
    )
    assert answers == {"imports": "None", **{name: one.pytorch for name, one in examples.items()}}


def test_each_example_goes_wrong_as_shown_and_both_its_fix_and_the_library_mend_it(pasted):
    framework, answers = pasted
    shown = {
        f"{run} {name}": example.gives if run == "gives" else example.pytorch
        for name, example in examples_of(framework).items()
        for run in ("gives", "write", "library")
    }
    assert {name: answers[name] for name in shown} == shown


def test_a_call_on_native_tensors_gives_what_the_suite_saw_behind_import_torch(pasted, calls):
    _, answers = pasted
    assert len(calls) > 1000
    pairs = {case.id: (answers[f"native {case.id}"], answers[f"enabled {case.id}"]) for case in calls}
    assert {
        name: (native, enabled)
        for name, (native, enabled) in pairs.items()
        if isinstance(native, str) or native != pytest.approx(enabled, rel=1e-5, abs=2e-4, nan_ok=True)
    } == {}


def test_the_with_block_runs_and_a_model_still_trains_in_that_file(pasted):
    _, answers = pasted
    assert [answers[name] for name in ("imports", "enable", "with", "model")] == [
        "None",
        "None",
        "[0.0, 0.0]",
        "True",
    ]
