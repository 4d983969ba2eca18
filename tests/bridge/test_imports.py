"""What the bridge does to a fresh process."""

import json

from bridge.isolation import ENVIRONMENT, run_script

REPORT = """
import json, sys
watched = "torch jittor paddle pytest hypothesis pandas".split()
ours = sorted({name.split(".")[1] for name in sys.modules if name.startswith("tensorparity.")})
print("REPORT", json.dumps([[name for name in sys.modules if name in watched], ours]))
"""


def imported_by(script, **options):
    output = run_script("-c", script + REPORT, **options)
    return json.loads(next(line for line in output.splitlines() if line.startswith("REPORT"))[6:])


def test_importing_the_libraries_imports_nothing_else():
    script = """
from tensorparity import bridge, sampler
assert bridge.translate_device("cuda:1", "paddle") == "gpu:1"
assert bridge.convert([1], "jittor") == [1]
"""
    assert imported_by(script) == [[], ["bridge", "sampler"]]


def test_pytorch_is_imported_before_paddle_and_jittor_not_at_all():
    script = "from tensorparity import bridge; bridge.wrap(abs, guest='paddle', host='torch')"
    assert imported_by(script) == [["torch", "paddle"], ["bridge"]]


def test_jittor_brings_neither_pytorch_nor_flush_to_zero():
    script = """
import os, struct
from tensorparity import bridge

def keeps_subnormals():
    smallest = struct.unpack("d", struct.pack("q", 1))[0]
    return struct.pack("d", smallest + smallest) == struct.pack("q", 2)

double = bridge.wrap(lambda v: v + v, guest="jittor", host="paddle")
import jittor, paddle
x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
double(x).sum().backward()
assert x.grad.tolist() == [2, 2]
assert keeps_subnormals()
assert "FIX_TORCH_ERROR" not in os.environ
"""
    environment = {name: value for name, value in ENVIRONMENT.items() if name != "FIX_TORCH_ERROR"}
    assert imported_by(script, environment=environment) == [["jittor", "paddle"], ["bridge"]]


def test_a_missing_framework_is_named():
    script = """
import sys
sys.path[:] = [entry for entry in sys.path if "site-packages" not in entry]
try:
    bridge.wrap(abs, "torch", "paddle")
except ModuleNotFoundError as error:
    print(error)
"""
    assert "needs torch, which is not installed" in run_script(
        "-c", "from tensorparity import bridge" + script
    )
