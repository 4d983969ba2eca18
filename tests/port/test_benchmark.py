"""The quick part of benchmarks/ports: nearly every wrong port, and the right ones on one seed."""

import runpy

import pytest
from support import ROOT

from tensorparity.port.partings import SUMMARY_LINES

CATALOGUE = runpy.run_path(str(ROOT / "benchmarks" / "ports" / "catalogue.py"))
RIGHT, WRONG = CATALOGUE["RIGHT"], CATALOGUE["WRONG"]
SLOW = ("summed in one float32", "keeps its graphs", "floor for round", "re-identification", "on the library")


def quick(ports):
    return [name for name in ports if not any(words in name for words in SLOW)]


@pytest.mark.parametrize("name", quick(WRONG))
def test_a_wrong_port_is_caught_and_located(name, tmp_path):
    report = WRONG[name].check(tmp_path)
    assert WRONG[name].is_located(report), str(report)
    assert len(str(report).splitlines()) <= SUMMARY_LINES


@pytest.mark.parametrize("name", quick(RIGHT))
def test_a_right_port_passes(name, tmp_path):
    report = RIGHT[name].check(tmp_path)
    assert not report.partings, str(report)
    assert not report.unchecked
    assert [line.partition(":")[0] for line in str(report).splitlines()[-2:]] == ["Covered", "Not covered"]


def test_an_untied_head_is_blamed_on_nothing_else(tmp_path):
    (parting,) = WRONG["an untied head"].check(tmp_path).all_partings
    assert (parting.known, parting.advice) == ([], ["fix: compute with wte.weight there"])


def test_several_mistakes_come_worst_first_each_with_its_line(tmp_path):
    names = ["eps of 1e-6 for 1e-5", "a warm-up with no cap", "exact GELU for tanh", "dropout of 0.9 for 0.1"]
    edits = [text for name in names for edit in WRONG[name].edits for text in edit]
    report = CATALOGUE["GPT_STEP"].wrong("", *edits).check(tmp_path)
    assert [parting.place for parting in report.all_partings] == [
        "input of blocks.0.down",
        "learning rate",
        "dropout of blocks.0.drop",
        "setting eps of blocks.0.ln_2",
    ]
    assert report.partings == report.all_partings[:1]
    source = (tmp_path / "gpt_paddle.py").read_text().splitlines()
    lines = [source[int(parting.line.rpartition(":")[2]) - 1] for parting in report.all_partings]
    for line, text in zip(lines, ["F.gelu", "def whole_step", "Dropout(0.9)", "epsilon=1e-6"], strict=True):
        assert text in line


def test_a_free_run_leaves_the_band_and_is_drawn(tmp_path):
    page = tmp_path / "port.html"
    port = CATALOGUE["RECURRENT"].wrong("", "SGD(0.1,", "SGD(0.11,").asking(free_steps=8, html=page)
    report = port.check(tmp_path)
    assert [parting.kind for parting in report.all_partings] == ["update", "free run"]
    assert "its update is 1.1 times" in report.all_partings[0].advice[0]
    assert set(report.costs) == {"torch-cpu", "paddle-cpu"}
    assert all(seconds > 0 and peak > 2**20 for seconds, peak in report.costs.values())
    assert page.read_text().count("<polyline") == 2 * (2 + 1)  # each model's curve, and the distance
