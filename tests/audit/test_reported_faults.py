"""Each reported fault is flagged on its line, explained, and mended by the library."""

from pathlib import Path

import pytest
from audit_support import audit

SCRIPT = Path(__file__).with_name("reported_faults.py")


@pytest.mark.parametrize("framework", ["paddle", "jittor"])
def test_each_line_gets_its_cause(tmp_path, framework):
    code = f"import reported_faults; reported_faults.on_{framework}()"
    found = audit(tmp_path, "-c", code, targets=f"{framework}-cpu", PYTHONPATH=SCRIPT.parent)
    verdicts = [(call["line"], call["targets"][f"{framework}-cpu"]) for call in found.document["calls"]]
    assert (found.status, found.unchecked) == (1, set())
    assert {verdict["library"] for _, verdict in verdicts} <= {"agrees", "runs", "has_the_name"}
    assert [seen for _, verdict in verdicts for seen in verdict["seen"] if not seen["known"]] == []
    lines = SCRIPT.read_text().splitlines()
    wanted = {line: lines[line - 1].partition("  # ")[2] for line, _ in verdicts if "  # " in lines[line - 1]}
    assert len(wanted) == SCRIPT.read_text().split("def on_jittor")[framework == "jittor"].count("  # ")
    for line, cause in wanted.items():
        causes = {name for at, verdict in verdicts if at == line for name in verdict["known"]}
        assert not causes if cause == "same" else f"{framework}-{cause}" in causes, lines[line - 1]
