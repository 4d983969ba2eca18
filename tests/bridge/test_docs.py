import pytest
from bridge.isolation import ROOT, python_blocks, run_script
from bridge.kits import with_frameworks


@pytest.mark.parametrize("number", range(len(python_blocks("bridge.md"))))
@with_frameworks
def test_example_runs(number):
    source = python_blocks("bridge.md")[number]
    assert "assert " in source, "an example checks its own claim"
    exec(source, {"__name__": "example"})


def test_the_benchmark_runs():
    table = run_script(
        ROOT / "benchmarks" / "bridge.py", "--bytes", "1000", "--repeats", "1", "--pairs", "torch,paddle"
    )
    assert "| torch, paddle | 1 kB |" in table
