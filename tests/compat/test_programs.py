"""Each check of `programs/` is plain PyTorch code, and gives PyTorch's results on the library."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import environment

RUNNER = Path(__file__).with_name("support_programs.py")
PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.py"))
ROUNDING = {"torch.float16": 4e-3, "torch.bfloat16": 3e-2, "torch.float64": 1e-10, "torch.complex128": 1e-10}


def differences(got, right, path="", share=2e-5):
    """Floats may be off by `share` of the largest finite value."""
    if isinstance(got, dict) and isinstance(right, dict) and got.keys() == right.keys():
        for key in right:
            yield from differences(
                got[key], right[key], f"{path} {key}", ROUNDING.get(right.get("dtype"), share)
            )
    elif not agrees(got, right, share):
        yield f"{path}: {got!r:.300} where {right!r:.300} is right"


def agrees(got, right, share):
    if type(got) is not type(right) and not (isinstance(got, float) and isinstance(right, float)):
        return False
    if not isinstance(right, (np.ndarray, float, complex)):
        return not isinstance(right, dict) and got == right
    got, right = np.asarray(got), np.asarray(right)
    if got.shape != right.shape or right.dtype.kind not in "fc":
        return np.array_equal(got, right)
    scale = float(np.abs(right[np.isfinite(right)]).max(initial=0)) or 0.05  # around an exact zero
    return np.allclose(got, right, rtol=0, atol=share * scale, equal_nan=True)


def failures(found, expected):
    for key, (right, own_trace) in expected.items():
        got, trace = found[key]
        if own_trace and "raise" not in key[1]:
            yield f"{key[1]} fails on PyTorch, and its name does not say `raise`:\n{own_trace}"
        elif lines := list(differences(got, right))[:4]:
            yield "\n  ".join([key[1], *([trace] if trace and not own_trace else lines)])


def run(folder, *interpreter):
    separator = ["--"] if interpreter else []
    command = [sys.executable, *interpreter, RUNNER, *separator, folder / "results", *PROGRAMS]
    subprocess.run(command, env=environment(), check=True, cwd=folder)
    return pickle.loads((folder / "results").read_bytes())


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return run(tmp_path_factory.mktemp("torch"))


@pytest.fixture(scope="module", params=["paddle", "jittor"])
def found(request, tmp_path_factory):
    return run(tmp_path_factory.mktemp(request.param), "-m", "tensorparity", "exec", "--on", request.param)


@pytest.mark.parametrize("program", [path.stem for path in PROGRAMS])
def test_a_program_gives_pytorchs_results(program, found, expected):
    own = {key: result for key, result in expected.items() if key[0] == program}
    assert own
    assert "\n".join(failures(found, own)) == ""


def test_a_wrong_value_dtype_or_error_is_a_difference():
    right = {"dtype": "torch.float32", "values": np.array([1, 2], "float32")}
    wrong = [right | {"values": right["values"] + 1e-4}, right | {"dtype": "torch.float64"}, {"raises": "E"}]
    assert [len(list(differences(got, right))) for got in [right, *wrong]] == [0, 1, 1, 1]
