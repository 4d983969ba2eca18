"""A fourth framework plugs in from an environment of its own, and its author can test the adapter."""

import shutil
import subprocess
import sys

import pytest
from support import ROOT, environment, rows, tensorparity

from tensorparity import check_adapter
from tensorparity.adapters import BUILT_IN
from tensorparity.results.store import Results

PIP = ("-m", "pip", "install", "--quiet")
EXAMPLE, RELEASED = ROOT / "examples" / "jax", ROOT / "tests" / "released" / "605062c" / "jax"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jax")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin" / "python", *PIP, "jax"], check=True)
    return folder / "bin" / "python"


def install(adapter, folder):
    source = shutil.copytree(adapter, folder / "source")
    subprocess.run(
        [sys.executable, *PIP, "--no-build-isolation", "--target", folder / "site", source], check=True
    )
    return folder / "site"


def checked(site, python):
    code = f"import tensorparity; tensorparity.check_adapter('jax-cpu', python={str(python)!r})"
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=environment(PYTHONPATH=site), capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("framework", BUILT_IN)
def test_our_adapters_keep_the_contract(framework):
    assert check_adapter(f"{framework}-cpu") is None


@pytest.mark.parametrize("adapter", [EXAMPLE, RELEASED], ids=["today", "605062c"])
def test_the_jax_adapter_keeps_the_contract_and_runs(adapter, python, tmp_path):
    site = install(adapter, tmp_path)
    assert checked(site, python).stderr == ""
    options = ("--targets=jax-cpu", f"--python=jax={python}", "-k", "[neg-float32] or [isnan-float32]")
    done = tensorparity("run", *options, cwd=tmp_path, PYTHONPATH=site)
    assert done.returncode == 0, done.stdout
    report = tmp_path / "reports" / "latest"
    outcomes = {row["case"]: (row["as_written"], row["rewritten"]) for row in rows(report / "matrix.csv")}
    assert outcomes == {"neg": ("missing", "same"), "isnan": ("same", "")}
    assert Results(report).targets["jax-cpu"]["facts"]["numpy"].startswith("2.")


def test_each_breach_of_the_contract_is_named(python, tmp_path):
    package = install(EXAMPLE, tmp_path) / "tensorparity_jax"
    for file, old, new in [
        ("driver.py", "def backward(", "def backwards("),
        ("driver.py", "pull_back(weights(results))", "pull_back(weights(results))[::-1]"),
        ("driver.py", '{"version": jax.__version__}', '{"release": 1}'),
        ("rewrites/elementwise.py", "jax.numpy as", "jax.numby as"),
    ]:
        (package / file).write_text((package / file).read_text().replace(old, new))
    printed = checked(package.parent, python).stderr
    for text in ("lacks backward", "`gradients` must", "`version`", "torch.neg does not load"):
        assert text in printed
