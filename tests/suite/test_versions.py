"""Two columns for one framework. The second has a label, and here the same version under it."""

import sys

import pytest
from support import rows, tensorparity

RUN = ("run", "-q", "-k", "[prod-float32]")
OLD = f"--python=paddle@old={sys.executable}"


def test_a_label_gives_a_column_in_the_matrix_the_site_merge_and_diff(tmp_path):
    for name, options in [("new", ["--targets=paddle-cpu"]), ("old", ["--targets=paddle-cpu@old", OLD])]:
        done = tensorparity(*RUN, *options, "--report-dir", name, cwd=tmp_path)
        assert done.returncode == 0, done.stdout
    assert tensorparity("merge", "new", "old", "-o", "both", cwd=tmp_path).returncode == 0
    cells = {row["target"]: row["as_written"] for row in rows(tmp_path / "both" / "matrix.csv")}
    assert cells == {"paddle-cpu": "differs", "paddle-cpu@old": "differs"}
    assert "paddle-cpu@old" in (tmp_path / "both" / "api" / "torch.prod.html").read_text()
    done = tensorparity("diff", "both", "--targets=paddle-cpu@old,paddle-cpu", cwd=tmp_path)
    assert done.returncode == 0
    assert "1 as before" in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--targets=paddle-cpu@old"], "add --python paddle@old=PATH"),
        (["--targets=paddle-cpu", OLD], "add, say, paddle-cpu@old to --targets"),
        (["--targets=paddle-cpu@o/d"], "unknown target"),
    ],
)
def test_half_a_label_is_refused_with_the_cure(tmp_path, options, message):
    done = tensorparity(*RUN, *options, cwd=tmp_path)
    assert done.returncode == 4
    assert message in done.stdout
