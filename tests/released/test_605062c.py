"""What users stored with release 605062c still opens. Its folder holds copies, which are never edited."""

from unittest import mock

import pytest
from support import ROOT, rows, settings, tensorparity

from tensorparity import load_results
from tensorparity.case.case_files import load_cases
from tensorparity.engine import catalogue
from tensorparity.judge.known_files import load_known
from tensorparity.suite.harness import Harness

RELEASED = ROOT / "tests" / "released" / "605062c"
RESULTS = RELEASED / "results.jsonl.gz"


def test_its_results_give_its_matrix(tmp_path):
    assert tensorparity("report", RESULTS, "-o", "site", cwd=tmp_path).returncode == 0
    now, then = rows(tmp_path / "site" / "matrix.csv"), rows(RELEASED / "matrix.csv")
    assert [list(row.items())[: len(then[0])] for row in now] == [list(row.items()) for row in then]
    assert len(load_results(RESULTS)) == len(rows(RELEASED / "matrix.csv"))


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (("explain", "prod", "--all", "--results", RESULTS), "paddle-prod-gradient-divides-the-product"),
        (("diff", RESULTS, ROOT / "reports" / "baseline"), " as before."),
        (("merge", RESULTS, RESULTS, "-o", "merged"), "merged"),
    ],
    ids=["explain", "diff", "merge"],
)
def test_the_commands_read_its_results(tmp_path, command, text):
    done = tensorparity(*command, cwd=tmp_path)
    assert done.returncode in (0, 1)
    assert text in done.stdout


def test_its_entries_explain_its_cases():
    cases = load_cases([RELEASED / "cases"])
    known = load_known([RELEASED / "known"], cases, ["paddle"])
    with mock.patch.multiple(catalogue, load_cases=lambda _: cases, load_known=lambda *_: known):
        harness = Harness(catalogue.Catalogue(ROOT), settings("--targets=paddle-cpu"))
    try:
        checked = [harness.check(cases[name], "float32") for name in ("F.relu", "F.mish", "F.softmax-dim")]
    finally:
        harness.close()
    assert [one.failure for one in checked] == ["", "", ""]
    assert all(one.item["cells"][0]["findings"] for one in checked)
