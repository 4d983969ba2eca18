"""Jittor builds its copy of a one-element array for the first dtype of a process."""

import subprocess
import sys

import pytest
from support import environment

from tensorparity.adapters import jittor

PROGRAM = """
import jittor as jt

def polynomial(value, dtype):
    y = jt.array([value], dtype)
    return (jt.array([1, 1], dtype) * (y * y) + y).numpy()[0]

{before}
polynomial(1, "int8")
{after}
right = polynomial(2.5, "float32") == 8.75, polynomial(2**30 + 1, "int64") == 2**60 + 3 * 2**30 + 2
print("right:", *right)
"""
LIBRARY = "import tensorparity.compat.jittor"
DRIVER = "from tensorparity.adapters.jittor import driver; driver.start('cpu')"


def run(before="", after=""):
    command = [sys.executable, "-c", PROGRAM.format(before=before, after=after)]
    settings = environment() | jittor.environment("cpu") | jittor.python_config()
    done = subprocess.run(command, capture_output=True, text=True, env=settings, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_bare_jittor_drops_bytes_after_a_narrow_dtype():
    assert "right: False False" in run()


@pytest.mark.parametrize("guard", [LIBRARY, DRIVER], ids=["library", "driver"])
def test_every_dtype_is_right_after_the_guard(guard):
    output = run(before=guard)
    assert "right: True True" in output
    assert "results may be wrong" not in output


def test_the_library_warns_when_it_comes_too_late():
    assert "load tensorparity.compat before anything runs on Jittor" in run(after=LIBRARY)
