"""One real run of a few cases on the three frameworks, and what it leaves behind."""

import subprocess
import sys

import pytest
from support import environment, rows, tensorparity

import tensorparity as package

CASES = (
    "[max-float32] or [round-float32] or [prod-float32] or [F.relu-float32] or [Tensor.__floordiv__-int32]"
)
WITHOUT_US = (
    "import runpy, sys; sys.modules['tensorparity'] = None; runpy.run_path(sys.argv[1], None, '__main__')"
)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    done = tensorparity("run", "-q", "-k", CASES, "--require-targets", cwd=folder)
    assert done.returncode == 0, done.stdout
    return done.stdout, folder / "reports" / "latest"


def test_it_writes_its_files_and_sums_up(run):
    printed, report = run
    for name in ("results.jsonl", "matrix.csv", "findings.csv", "index.html", "repro"):
        assert (report / name).exists()
    assert printed.rstrip().endswith(f"Report: {report / 'index.html'}")
    for target in ("torch-cpu", "paddle-cpu", "jittor-cpu"):
        assert f"\n{target} " in printed


@pytest.mark.parametrize(
    ("case", "target", "aspect", "inputs", "outcome"),
    [
        ("max", "jittor-cpu", "value", "non_finite", "differs"),
        ("max", "jittor-cpu", "gradient", "ties", "differs"),
        ("round", "jittor-cpu", "value", "ties", "differs"),
        ("Tensor.__floordiv__", "jittor-cpu", "value", "ordinary", "differs"),
        ("Tensor.__floordiv__", "jittor-cpu", "error", "invalid", "crashes"),
        ("prod", "paddle-cpu", "gradient", "ties", "differs"),
        ("F.relu", "paddle-cpu", "value", "non_finite", "differs"),
        ("F.relu", "jittor-cpu", "value", "non_finite", "differs"),
    ],
)
def test_ordinary_cases_find_it_and_its_script_shows_it(run, case, target, aspect, inputs, outcome):
    wanted = dict(case=case, target=target, aspect=aspect, inputs=inputs, as_written=outcome)
    found = [row for row in rows(run[1] / "findings.csv") if wanted.items() <= row.items()]
    assert found
    script = subprocess.run(
        [sys.executable, "-c", WITHOUT_US, run[1] / found[0]["repro"]],
        env=environment(),
        capture_output=True,
        text=True,
        check=False,
    )
    assert script.returncode == 1, script.stderr
    assert "DIFFERS" in script.stdout


def test_load_results_agrees_with_the_matrix(run):
    table = package.load_results(run[1])
    columns = ["api", "case", "target", "dtype", "as_written", "rewritten"]
    assert table[columns].to_dict("records") == [
        {c: row[c] for c in columns} for row in rows(run[1] / "matrix.csv")
    ]
    assert table.attrs["complete"]
    assert "jittor-max-drops-nan" in table.query("case == 'max' and target == 'jittor-cpu'")["known"].item()


def test_two_shards_merged_equal_the_whole_run(run, tmp_path):
    for number in (1, 2):
        options = ["-k", CASES, "--shard", f"{number}/2", "--report-dir", f"part{number}"]
        assert tensorparity("run", *options, cwd=tmp_path).returncode == 0
    assert tensorparity("merge", "part1", "-o", "half", cwd=tmp_path).returncode == 1
    assert tensorparity("merge", "part1", "part2", "-o", "whole", cwd=tmp_path).returncode == 0
    for name in ("matrix.csv", "findings.csv"):
        assert (tmp_path / "whole" / name).read_text() == (run[1] / name).read_text()
