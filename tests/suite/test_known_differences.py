"""A difference fails the run until an entry explains it, and an entry fails it once it is wrong."""

import dataclasses
import re
import shlex
import subprocess
import sys

import pytest
from support import catalogue_without, settings, tensorparity, write

from tensorparity.adapters import paddle
from tensorparity.results.store import Results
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
    without = catalogue_without("paddle-prod-gradient-divides-the-product")
    harness = Harness(without, dataclasses.replace(settings("--targets=paddle-cpu"), shrink=False))
    try:
        assert "NEW on paddle-cpu, gradient" in harness.check(catalogue.cases["prod"], "float32").failure
    finally:
        harness.close()


def test_a_cause_that_needs_a_fact_neither_explains_nor_goes_stale_without_it(folder):
    entry = ENTRY.format(model="0", witness="nan") + "    facts = { flush_to_zero = true }\n"
    write(folder / "known" / "own.toml", entry)
    printed = tensorparity(*RUN, "--known", "known", cwd=folder).stdout
    assert "1 NEW, 0 STALE" in printed


def test_a_folder_without_entries_is_refused(folder):
    write(folder / "known" / "own.toml.txt", ENTRY)
    done = tensorparity(*RUN, "--known", "known", cwd=folder)
    assert done.returncode == 4
    assert "holds no .toml file" in done.stdout


@pytest.mark.parametrize("name", ["激活函数", "relu(x),a=1"])
def test_the_rerun_line_selects_a_case_of_any_name(folder, name):
    write(folder / "cases" / "own.py", CASE.replace("mine", name))
    done = tensorparity("run", "-q", "--cases=cases", "--family=own", "--targets=paddle-cpu", cwd=folder)
    rerun = shlex.split(re.search("^Rerun: tensorparity (.*)", done.stdout, re.MULTILINE)[1])
    assert "1 failed, " in tensorparity(*rerun, cwd=folder).stdout


def test_a_script_runs_whatever_its_summary_says_and_exits_1_only_for_the_difference(folder):
    entry = ENTRY.format(model="0", witness="nan").replace("relu gives", "encoding: x gives")
    write(folder / "known" / "own.toml", entry)
    assert tensorparity(*RUN, "--known", "known", cwd=folder).returncode == 0
    (script,) = (folder / "reports" / "latest" / "repro").iterdir()
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "DIFFERS")
    without_packages = subprocess.run([sys.executable, "-S", script], capture_output=True, check=False)
    assert without_packages.returncode == 3


ONCE = """
    import numpy as np
    from tensorparity import scenario

    @scenario("torch.zeros", lambda: np.zeros(1))
    def mine(torch):
        import os

        first = not os.path.exists(os.environ["FLAG"])
        open(os.environ["FLAG"], "w").close()
        return torch.zeros(1) + float(first)

    @scenario("torch.zeros", lambda: np.zeros(1))
    def mine_shouts(torch):
        raise ValueError("\\x1b]0;title\\x07\\x1b[2J")
"""


def test_a_wrong_answer_that_does_not_repeat_is_news_in_a_complete_run(folder):
    write(folder / "cases" / "own.py", ONCE)
    done = tensorparity(
        "run", "--cases=cases", "--family=own", "--targets=paddle-cpu", cwd=folder, FLAG=folder / "f"
    )
    assert done.returncode == 1
    assert "result is 1.0, not 0.0; it did not repeat in a fresh worker" in done.stdout
    assert Results(folder / "reports" / "latest").complete
    assert "varies = true" in tensorparity("draft", "reports/latest", cwd=folder).stdout
    assert "title" in done.stdout
    assert not set("\x1b\x07") & set(done.stdout)


def test_a_finding_on_a_platform_that_is_not_confirmed_says_so(catalogue, monkeypatch):
    without = catalogue_without("paddle-prod")
    for platform, warns in [("Sparc", True), (paddle.ADAPTER.confirmed[0], False)]:
        monkeypatch.setattr("tensorparity.engine.descriptions.platform_of", lambda _, name=platform: name)
        harness = Harness(without, dataclasses.replace(settings("--targets=paddle-cpu"), shrink=False))
        try:
            failure = harness.check(catalogue.cases["prod"], "float32").failure
        finally:
            harness.close()
        assert "NEW" in failure
        assert (f"not been confirmed on this platform ({platform})" in failure) == warns


BY_API = """
    format = 2
    framework = "paddle"
    formulas = "models.py"

    [[difference]]
    id = "my-relu"
    kind = "defect"
    summary = "relu gives 0 for NaN."
    apis = ["torch.mine"]
    versions = "<99"
    aspect = "value"
    when = "is_nan"
    values = "0"
    witness = [{ case = "mine", class = "non_finite", x = [nan] }]
    fix = { instead_of = "F.relu(x)", write = "paddle.where(x <= 0, paddle.zeros_like(x), x)" }
"""
NEVER_SHOWS = """
    [[difference.also]]
    aspect = "value"
    values = "7"
    witness = [{ case = "mine", class = "non_finite", x = [nan] }]
"""


@pytest.mark.parametrize(
    ("entry", "status", "text"),
    [
        (BY_API, 0, "1 passed"),
        (BY_API + NEVER_SHOWS, 1, "STALE on paddle-cpu: the witness of my-relu"),
        (
            BY_API.replace("x <= 0, paddle.zeros_like(x), x", "x > 0, x, 0 * x.isnan().astype('float32')"),
            1,
            "FIX FAILS",
        ),
        (BY_API.replace("<99", "<3"), 1, "1 NEW, 0 STALE"),
    ],
    ids=["right", "one stale effect", "wrong fix", "other versions"],
)
def test_each_effect_must_show_and_the_fix_must_mend_it(folder, entry, status, text):
    write(folder / "cases" / "own.py", CASE.replace('name="mine"', 'name="mine", api="torch.mine"'))
    write(folder / "known" / "own.toml", entry)
    write(folder / "known" / "models.py", "def is_nan(x):\n    return x != x\n")
    done = tensorparity(*RUN, "--known", "known", cwd=folder)
    assert (done.returncode, text in done.stdout) == (status, True), done.stdout
    if not status:
        explained = tensorparity("explain", "torch.mine", "--results=reports/latest", cwd=folder).stdout
        page = (folder / "reports" / "latest" / "api" / "torch.mine.html").read_text()
        for shown in (explained, page):
            assert "ixed in 99" in shown
            assert "paddle.where(x " in shown
