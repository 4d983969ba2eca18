"""A difference fails the run until an entry explains it, and an entry fails it once it is wrong."""

import copy
import dataclasses

import pytest
from support import settings, tensorparity, write

from tensorparity.suite.harness import Harness

CASE = """
    import numpy as np
    from tensorparity import EXACT, unary

    unary("F.relu(x)", lambda x: np.maximum(x, 0), name="mine", dtypes=("float32",), tolerance=EXACT)
"""
ENTRY = """
    format = 1
    framework = "paddle"

    [[difference]]
    id = "my-relu"
    kind = "defect"
    summary = "relu gives 0 for NaN."
    cases = ["mine"]
    aspect = "value"
    when = "np.isnan(x)"
    values = "{model}"
    witness = [{{ case = "mine", class = "non_finite", x = [{witness}] }}]
"""
RUN = ("run", "-q", "--cases", "cases", "-k", "[mine-float32]", "--targets", "paddle-cpu")


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "cases" / "own.py", CASE)
    return tmp_path


def test_a_new_difference_shows_its_smallest_input_and_can_be_drafted(folder):
    done = tensorparity(*RUN, cwd=folder)
    assert done.returncode == 1
    assert "NEW on paddle-cpu, value, non_finite input" in done.stdout
    assert "x = float32 [nan]\n" in done.stdout
    assert "Rerun: tensorparity run -k '[mine-float32]'" in done.stdout
    assert 'cases = ["mine"]' in tensorparity("draft", "reports/latest", cwd=folder).stdout


@pytest.mark.parametrize(
    ("model", "witness", "status", "text"),
    [
        ("0", "nan", 0, "1 passed"),
        ("0", "1.0", 1, "STALE on paddle-cpu"),
        ("1", "nan", 1, "NEW on paddle-cpu"),
    ],
)
def test_an_entry_must_show_on_its_witness_and_model_the_answer(folder, model, witness, status, text):
    entry = write(folder / "known" / "own.toml", ENTRY.format(model=model, witness=witness))
    entry.write_bytes(b"\xef\xbb\xbf" + entry.read_bytes().replace(b"\n", b"\r\n"))  # as Notepad saves it
    done = tensorparity(*RUN, "--known", "known", cwd=folder)
    assert done.returncode == status
    assert text in done.stdout


def test_deleting_a_shipped_entry_turns_the_run_red(catalogue):
    without = copy.copy(catalogue)
    without.known = [
        known for known in catalogue.known if known.id != "paddle-prod-gradient-divides-the-product"
    ]
    harness = Harness(without, dataclasses.replace(settings("--targets=paddle-cpu"), shrink=False))
    try:
        assert "NEW on paddle-cpu, gradient" in harness.check(catalogue.cases["prod"], "float32").failure
    finally:
        harness.close()
