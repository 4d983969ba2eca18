"""`explain` and `diff`, on the shipped baseline."""

import copy
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import tensorparity

from tensorparity.core.text import fenced
from tensorparity.report.explanation import SCREEN_LINES, Explanation, Plain
from tensorparity.report.file_names import api_page, cause_page
from tensorparity.report.guide import guides
from tensorparity.report.parameters import parameter_rows
from tensorparity.results.diff import compare_runs
from tensorparity.results.record import not_run_cell
from tensorparity.results.store import Results, write_records


@pytest.mark.parametrize(
    ("typed", "status", "text"),
    [
        ("y = x.max(1)", 0, "torch.Tensor.max\n"),
        ("paddle.nn.BatchNorm2D", 0, "torch.nn.BatchNorm2d\n"),
        ("cuda.device", 0, "paddle.CUDAPlace(i)"),
        ("softmx", 2, "did you mean torch.softmax"),
        ("unpool", 2, "did you mean torch.nn.MaxUnpool1d"),
        ("()", 2, "no case covers '()'"),
    ],
)
def test_explain_takes_any_dialect_and_suggests_near_names(tmp_path, typed, status, text):
    done = tensorparity("explain", typed, cwd=tmp_path)
    assert (done.returncode, text in done.stdout) == (status, True), done.stdout


def test_explain_answers_in_one_screen_for_every_api_and_all_adds_the_rest(baseline):
    for api, guide in guides(baseline, baseline.items()).items():
        explanation = Explanation(baseline, guide)
        brief, whole = explanation.brief(), explanation.whole(Plain())
        assert len(brief.splitlines()) <= SCREEN_LINES, api
        assert all(sight.cause in whole for on in guide.targets.values() for sight in on.sights), api


def test_explain_imports_no_framework_and_no_pandas():
    code = "from tensorparity.cli import *; main(['explain', 'max', '--markdown']); print(*sys.modules)"
    *page, modules = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert page[0] == "# torch.max"
    assert not {"torch", "paddle", "jittor", "pandas", "hypothesis"} & set(modules.split())


def test_a_default_that_differs_stands_out(baseline):
    api = "torch.nn.functional.grid_sample"
    table = parameter_rows(baseline.signatures["torch", api], baseline.signatures["paddle", api])
    assert [row.target for row in table if row.default_differs] == ["align_corners=True"]


def test_a_run_does_not_differ_from_itself(baseline):
    assert not any(compare_runs(baseline, baseline).changes.values())


def test_diff_tells_broken_from_fixed_and_untested(baseline, tmp_path):
    worse = next(item for item in baseline.items_of({"prod"}) if item["dtype"] == "float32")
    better = copy.deepcopy(worse)
    for cell in better["cells"]:
        cell |= {"as_written": "same", "rewritten": "", "findings": []}
    gap = worse | {
        "cells": [
            c if c["target"] == "torch-cpu" else not_run_cell(c["target"], "gone") for c in worse["cells"]
        ]
    }
    head = [baseline.run, *baseline.targets.values(), *baseline.known.values(), baseline.cases["prod"]]
    for name, item in dict(worse=worse, better=better, gap=gap).items():
        write_records(tmp_path / name, [*head, item, baseline.end])
    for old, new, status, heading in [
        ("better", "worse", 1, "BROKE"),
        ("worse", "better", 0, "FIXED"),
        ("worse", "gap", 0, "LEFT UNTESTED (2)"),
    ]:
        done = tensorparity("diff", old, new, "--html", "diff.html", cwd=tmp_path)
        assert done.returncode == status
        assert heading in done.stdout
        assert "paddle-cpu" in (tmp_path / "diff.html").read_text()


@given(st.sampled_from([api_page, cause_page]), st.text(), st.text())
def test_page_names_stay_in_their_folder_and_apart(page_of, first, second):
    assert page_of(first).count("/") == 1
    assert first == second or page_of(first) != page_of(second)


@given(st.text(alphabet="`a\n"))
def test_text_cannot_close_its_fence(text):
    block = fenced(text)
    assert block.rpartition("\n")[2] not in text


@pytest.mark.parametrize(
    ("seed", "version", "kind"), [(7, "", "changed"), (0, "", "broke"), (7, "9", "broke")]
)
def test_a_known_cause_that_one_seed_draws_broke_nothing(baseline, tmp_path, seed, version, kind):
    tonight = next(item for item in baseline.items_of({"prod"}) if item["dtype"] == "float32")
    before = copy.deepcopy(tonight)
    for cell in before["cells"]:
        cell |= {"as_written": "same", "rewritten": cell["rewritten"] and "same", "findings": []}
    rest = [*baseline.known.values(), baseline.cases["prod"]]
    targets = [target | {"version": target["version"] + version} for target in baseline.targets.values()]
    write_records(tmp_path / "old", [baseline.run, *baseline.targets.values(), *rest, before, baseline.end])
    write_records(tmp_path / "new", [baseline.run | {"seed": seed}, *targets, *rest, tonight, baseline.end])
    changes = compare_runs(Results(tmp_path / "old"), Results(tmp_path / "new")).changes
    assert [name for name, found in changes.items() if found] == [kind]
