"""The Python examples of docs/check-port.md run. tests/test_docs.py runs its commands."""

import re
import shutil
import subprocess
import sys

from support import ROOT, environment

CHECK, WEIGHTS = re.findall(
    r"^```python\n(.*?)^```", (ROOT / "docs" / "check-port.md").read_text(), re.MULTILINE | re.DOTALL
)


def test_the_examples_run(tmp_path):
    examples = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    subprocess.run(
        [sys.executable, "-c", f"{CHECK}\ntest_my_port()\n{WEIGHTS}"],
        cwd=examples,
        env=environment(),
        check=True,
    )
    assert (examples / "original.safetensors").is_file()
