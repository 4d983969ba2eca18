"""The commands and examples of the manual run. The bridge's and the sampler's have tests of their own."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import ROOT, environment, tensorparity, write

import tensorparity as package
from tensorparity.cli import COMMANDS
from tensorparity.engine.targets import BUILT_IN, adapter_for, has_gpu_driver
from tensorparity.suite.settings import OPTIONS

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def without_numbers(text):
    """Their last digits depend on the CPU."""
    return re.sub(r"-?\d[\d.e-]*", "#", text)


@pytest.fixture
def examples(tmp_path):
    (tmp_path / "reports").symlink_to(ROOT / "reports")
    return shutil.copytree(ROOT / "examples", tmp_path / "examples")


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda page: page.name)
def test_commands_run_and_print_what_is_shown(page, examples):
    if page.name in ("cases.md", "records.md"):
        write(examples / "mine" / "own.py", blocks(page, "python")[0])
    for command, shown in re.findall(
        r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks(page, "console")), re.MULTILINE
    ):
        if "without a GPU" in command and has_gpu_driver():
            continue
        done = tensorparity(*shlex.split(command, comments=True)[1:], cwd=examples)
        assert done.returncode == ("# exits 1" in command), done.stdout
        for line in shown.splitlines():
            assert without_numbers(line.removesuffix("...").strip()) in without_numbers(done.stdout)


@pytest.mark.parametrize("name", ["your-code.md", "api.md", "library.md"])
def test_examples_run(name, examples):
    for source in blocks(ROOT / "docs" / name, "python"):
        source += "".join(f"\n{test}()" for test in re.findall(r"^def (test_\w+)", source, re.MULTILINE))
        subprocess.run([sys.executable, "-c", source], cwd=examples, env=environment(), check=True)


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_public_surface_is_named():
    surface, running = ((ROOT / "docs" / name).read_text() for name in ("api.md", "running.md"))
    assert [name for name in (*package.__all__, *COMMANDS) if f"`{name}`" not in surface] == []
    assert [option for option in OPTIONS if f"`{option}" not in running] == []


def test_the_confirmed_platforms_are_listed():
    listed = set(re.findall(r"\| `([^`]+)` \| `bin/", (ROOT / "docs" / "ci.md").read_text()))
    assert listed == {platform for name in BUILT_IN for platform in adapter_for(name).confirmed}
