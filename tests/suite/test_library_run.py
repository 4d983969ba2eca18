"""On Paddle and Jittor, the rewritten run of a case is its own source on the library."""

import subprocess
import sys

import pytest
from support import ROOT, rows, settings, tensorparity, write

from tensorparity.adapters import LIBRARIES
from tensorparity.engine.catalogue import Catalogue
from tensorparity.engine.library_usage import usage
from tensorparity.suite.harness import Harness
from tensorparity.worker.protocol import Program
from tensorparity.worker.supervisor import Call

CASES = """
    from functools import partial
    from tensorparity import EXACT, operation, tensor

    ON_LIBRARY = "type(x).__module__.startswith('tensorparity')"
    mine = partial(
        operation, x=tensor("n"), api="torch.neg", dtypes=("float32",), tolerance=EXACT, gradient=False,
        classes=("ordinary", "invalid"),
    )
    mine(f"x if {ON_LIBRARY} else -x", lambda x: -x, name="library_keeps")
    mine(f"-x if {ON_LIBRARY} else x", lambda x: -x, name="native_keeps")
    mine("torch.empty_quantized if b else -x", lambda x: -x, name="lacks", b=False, invalid=[dict(b=True)])
"""
ENTRY = """
    format = 2
    framework = "paddle"

    [[difference]]
    id = "keeps-the-sign"
    kind = "convention"
    summary = "The sign is kept."
    cases = ["{case}"]
    only_rewritten = true
    given_up = "A minus would cost too much."
    aspect = "value"
    values = "x"
    witness = [{{ case = "{case}" }}]
"""
FORK = """
    from dataclasses import replace
    from tensorparity.adapters import paddle

    ADAPTER = replace(paddle.ADAPTER, package=__name__, like="paddle", library=None)
"""
FORKS_REWRITE = """
    import paddle
    from tensorparity import rewrite

    @rewrite("torch.neg")
    def neg(input):
        assert isinstance(input, paddle.Tensor)
        return paddle.scale(input, -1)
"""
FORKS_CASE = """
    from tensorparity import EXACT, operation, tensor

    operation(
        "torch.neg(x.max(1)[0])", lambda x: -x.max(1), x=tensor("2 3"), name="mixed", dtypes=("float32",),
        tolerance=EXACT, classes=("ordinary",),
    )
"""


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "cases" / "own.py", CASES)
    return tmp_path


@pytest.fixture
def check(folder, harness):
    def check(case):
        write(folder / "known" / "own.toml", ENTRY.format(case=case))
        catalogue = Catalogue(ROOT, [folder / "cases"], [folder / "known"])
        own = Harness(catalogue, settings("--targets=paddle-cpu", "--no-shrink"), harness.engine.workers)
        return own.check(catalogue.cases[case], "float32")

    return check


def test_what_is_given_up_shows_with_its_reason_and_its_script(folder):
    write(folder / "known" / "own.toml", ENTRY.format(case="library_keeps"))
    options = ("--cases=cases", "--known=known", "--targets=paddle-cpu", "--report-dir=report")
    done = tensorparity("run", *options, "-k", "library_keeps", cwd=folder)
    assert done.returncode == 0, done.stdout
    (cell,), (finding,) = (rows(folder / "report" / name) for name in ("matrix.csv", "findings.csv"))
    assert (cell["as_written"], cell["rewritten"]) == ("same", "differs")
    explained = tensorparity("explain", "neg", "--results=report", cwd=folder).stdout
    for page in (explained, (folder / "report" / "api" / "torch.neg.html").read_text()):
        assert "Given up for speed: A minus would cost too much." in page
        assert "With the library" in page
        assert "tp.neg(" not in page  # a user's case has not been run on native tensors
    script = folder / "report" / finding["repro"]
    assert script.read_text().startswith("# Needs only paddle, tensorparity.compat and NumPy.")
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert (ran.returncode, ran.stdout.splitlines()[-1:]) == (1, ["DIFFERS"]), ran.stderr


def test_an_effect_of_the_library_alone_explains_nothing_as_written_and_goes_stale(check):
    failure = check("native_keeps").failure
    assert "NEW on paddle-cpu, value" in failure
    assert "STALE on paddle-cpu: the witness of keeps-the-sign" in failure


def test_what_the_library_lacks_does_not_pass_for_the_error_that_is_due(check):
    assert check("lacks").item["cells"][0]["classes"]["invalid"]["rewritten"] == "missing"


def test_the_library_is_judged_on_inputs_that_jittor_cannot_hold(harness):
    checked = harness.check(harness.catalogue.cases["neg"], "float32")
    (cell,) = [cell for cell in checked.item["cells"] if cell["target"] == "jittor-cpu"]
    assert (cell["classes"]["zero_d"]["as_written"], cell["classes"]["zero_d"]["rewritten"]) == (
        "not_run",
        "same",
    )


@pytest.mark.parametrize("library", LIBRARIES)
def test_each_function_that_a_page_says_to_import_is_there(harness, library):
    texts = {usage(library, case.api) for case in harness.catalogue.cases.values() if not case.guest}
    lookups = sorted(text.partition("(...)")[0] for text in texts if "enable(" not in text)
    assert len(lookups) > 200
    (target,) = [target for target in harness.settings.targets if target.framework == library]
    calls = [Call(Program(f"def case():\n    exec({text!r}, {{}})\n"), {}) for text in lookups]
    assert [seen.message for seen in harness.engine.workers.get(target).run(calls) if seen.message] == []


def test_an_adapter_like_paddle_mixes_its_own_rewrites_with_the_library(tmp_path):
    write(tmp_path / "fork" / "__init__.py", FORK)
    write(tmp_path / "fork" / "driver.py", "from tensorparity.adapters.paddle.driver import *")
    write(tmp_path / "fork" / "rewrites" / "own.py", FORKS_REWRITE)
    write(tmp_path / "fork-1.dist-info" / "METADATA", "Metadata-Version: 2.1\nName: fork\nVersion: 1\n")
    write(
        tmp_path / "fork-1.dist-info" / "entry_points.txt", "[tensorparity.adapters]\nfork = fork:ADAPTER\n"
    )
    write(tmp_path / "cases" / "own.py", FORKS_CASE)
    options = ("--cases=cases", "--targets=fork-cpu", "--no-shrink", "--report-dir=report")
    done = tensorparity("run", *options, "-k", "[mixed-float32]", cwd=tmp_path, PYTHONPATH=tmp_path)
    (cell,) = rows(tmp_path / "report" / "matrix.csv")
    assert (cell["as_written"], cell["rewritten"]) == ("differs", "same"), done.stdout
    assert "paddle.scale(input, -" in (tmp_path / "report" / "api" / "torch.neg.html").read_text()
