"""`--resume` keeps what passed, and runs the rest."""

from support import rows, tensorparity, write

CASES = """
    import numpy as np
    from tensorparity import operation, tensor

    operation("torch.neg(x)", np.negative, name="my-first", x=tensor("n"), dtypes="float32")
    operation("torch.neg(x)", np.{}, name="my-second", x=tensor("n"), dtypes="float32")
"""
RUN = "run", "--cases=mine", "-k", "my-", "--targets=torch-cpu", "--profile=full", "--no-shrink"


def test_only_what_failed_runs_again(tmp_path):
    write(tmp_path / "mine" / "own.py", CASES.format("positive"))
    assert tensorparity(*RUN, "--resume", cwd=tmp_path).returncode == 1
    write(tmp_path / "mine" / "own.py", CASES.format("negative"))
    for kept in (1, 2):
        done = tensorparity(*RUN, "--resume", cwd=tmp_path)
        assert done.returncode == 0, done.stdout
        assert f"{kept} items were kept" in done.stdout
        outcomes = {row["case"]: row["as_written"] for row in rows(tmp_path / "reports/latest/matrix.csv")}
        assert outcomes == {"my-first": "same", "my-second": "same"}
    other = tensorparity(*RUN, "--resume", "--profile=quick", cwd=tmp_path)
    assert other.returncode > 1
    assert "was made with --profile 'full'" in other.stdout
