import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support import rows, tensorparity, write

from tensorparity.adapters.jittor import python_config

ONE_CASE = ("-k", "[neg-float32]")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--target=torch-cpu"], "did you mean '--targets'"),
        (["run", "--targets", "padle-cpu"], "did you mean 'paddle-cpu'"),
        (["run", "--profile", "gaet"], "did you mean 'gate'"),
        (["run", "--shard", "3/2"], "I from 1 to N"),
        (["run", "--python", "paddle=/no/such/python"], "is not a program"),
        (["run", "--cases", "absent"], "is not a folder"),
        (["explian", "max"], "did you mean 'explain'"),
        (["audit"], "either a script or -c"),
        (["audit", "absent.py"], "absent.py is not a file"),
        (["diff", "absent", "gone"], "absent"),
        (["check-port", "--torch", "a:b", "--input", "2x3"], "two frameworks or more"),
    ],
)
def test_a_mistake_gets_one_clear_message(tmp_path, arguments, message):
    done = tensorparity(*arguments, cwd=tmp_path)
    assert done.returncode > 1
    assert message in done.stdout
    assert "Traceback" not in done.stdout


def test_a_broken_case_file_is_named_with_its_line(tmp_path):
    write(tmp_path / "mine" / "broken.py", "from tensorparity import unary\n\nunary('torch.exp(x', None)\n")
    done = tensorparity("run", "--cases", "mine", cwd=tmp_path)
    assert "broken.py:3" in done.stdout
    assert "Traceback" not in done.stdout


def test_an_interpreter_without_its_framework_is_not_run_and_never_passes(tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    python = f"--python=paddle={tmp_path / 'bare' / 'bin' / 'python'}"
    alone = tensorparity("run", *ONE_CASE, "--targets=paddle-cpu", python, cwd=tmp_path)
    assert alone.returncode == 1
    assert "nothing was compared" in alone.stdout
    assert "pip install" in alone.stdout
    beside = tensorparity("run", *ONE_CASE, "--targets=torch-cpu,paddle-cpu", python, cwd=tmp_path)
    assert beside.returncode == 0
    outcomes = {row["target"]: row["as_written"] for row in rows(tmp_path / "reports/latest/matrix.csv")}
    assert outcomes == {"torch-cpu": "same", "paddle-cpu": "not_run"}


def test_another_interpreter_needs_no_tensorparity(tmp_path):
    venv.create(tmp_path / "other", symlinks=True)
    (packages,) = (tmp_path / "other").glob("lib/*/site-packages")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not any(word in entry.name for word in ("tensorparity", "hypothesis", "pandas", "pytest")):
            (packages / entry.name).symlink_to(entry)
    pythons = [f"--python={name}={tmp_path / 'other' / 'bin' / 'python'}" for name in ("torch", "paddle")]
    options = ("--targets=paddle-cpu", *pythons)
    assert tensorparity("run", *ONE_CASE, "--require-targets", *options, cwd=tmp_path).returncode == 0
    code = "import torch; torch.nn.Linear(2, 3)(torch.ones(1, 2))"
    audit = tensorparity("audit", "-c", code, *options, cwd=tmp_path)
    assert "2 calls compared, and none differs" in audit.stdout


def test_doctor_says_what_a_target_lacks(tmp_path):
    done = tensorparity(
        "doctor",
        "--targets=torch-cpu,jittor-cpu",
        f"--python=torch={sys.executable}",
        cwd=tmp_path,
        cc_path="no-cc",
    )
    assert "2.13.0" in done.stdout
    assert "install g++" in done.stdout


def test_an_unwritable_report_folder_is_refused_before_any_work(tmp_path):
    (tmp_path / "file").touch()  # no one can write below a file, not even root
    done = tensorparity("run", *ONE_CASE, "--report-dir", "file/report", cwd=tmp_path)
    assert done.returncode == 4
    assert "cannot write a report to" in done.stdout


def test_a_report_never_replaces_other_files(tmp_path):
    page = write(tmp_path / "site" / "index.html", "mine")
    assert "not from a report of ours" in tensorparity("run", "--report-dir", "site", cwd=tmp_path).stdout
    assert page.read_text() == "mine"


def test_jittor_is_told_where_python_config_is_only_if_it_would_not_find_it(monkeypatch):
    monkeypatch.delenv("python_config_path", raising=False)
    monkeypatch.setattr("sysconfig.get_python_version", lambda: "3.99")
    monkeypatch.setattr("sys.base_prefix", "/opt/python")
    assert python_config() == {"python_config_path": "/opt/python/bin/python3.99-config"}
    monkeypatch.setenv("python_config_path", "/my/own")
    assert python_config() == {}
