"""The library takes what PyTorch takes, and drops none of it."""

import ast
import inspect
import json
import subprocess
import sys
from pathlib import Path

from support import ROOT, environment

LIBRARY = ROOT / "src/tensorparity/compat"
OTHER_SIGNATURES = {
    "PyTorch's stub is wrong, and PyTorch itself refuses that call": (
        "Tensor.requires_grad_ full tensor Tensor.new_tensor Tensor.new Tensor.random_"
    ),
    "alpha by position is taken before the signature is": "subtract Tensor.subtract Tensor.subtract_ rsub",
    "a number given by keyword has another name, which is refused": "result_type isin",
    "private to PyTorch, or after its private parameters": (
        "random.fork_rng nn.modules.padding._ConstantPadNd "
        "_utils._rebuild_tensor_v2 _utils._rebuild_parameter _softmax_backward_data"
    ),
    "it raises whenever it is called": (
        "nn.parallel.scatter_gather.scatter_kwargs utils.tensorboard.SummaryWriter onnx.export"
    ),
    "it takes anything and does nothing": "autograd.profiler.record_function profiler.record_function",
}
UNREAD = {
    "it only speeds PyTorch up": "foreach cudnn_enabled cudnn_enable assume_unique mmap cache_enabled",
    "the result is always stable, sorted, or of weights only": ("stable sorted weights_only"),
}
# All that these take is without effect, as docs/library.md says; or Python or pickle is the caller.
IDLE_FILES = "speedups recomputation storages unpickling host loading".split()
IDLE_FUNCTIONS = ["Identity.__init__", "log_abs_det_jacobian", "wrap_array", "flat"]


def words(table):
    return {word for text in table.values() for word in text.split()}


def test_every_signature_is_pytorchs():
    command = [sys.executable, Path(__file__).with_name("support_signatures.py")]
    printed = subprocess.run(command, env=environment(), check=True, stdout=subprocess.PIPE).stdout
    found = json.loads(printed)
    assert sum(problems is not None for problems in found.values()) > 2000
    other = {name.removeprefix("torch."): problems for name, problems in found.items() if problems}
    assert other.keys() == words(OTHER_SIGNATURES), other


def test_a_missing_moved_or_changed_parameter_is_seen():
    sys.path.insert(0, str(Path(__file__).parent))
    from support_signatures import against_builtin, against_python

    right = inspect.signature(lambda x, dim=0, eps=1e-5: 0)
    wrong = [lambda x, dim=0: 0, lambda x, eps=1e-5, dim=0: 0, lambda x, dim=0, eps=1e-6: 0]
    wrong = list(map(inspect.signature, wrong))
    assert [len(list(against_python(own, right, 0))) for own in [right, *wrong]] == [0, 1, 2, 1]
    assert [len(against_builtin(own, ["x", "dim", "eps"], [])) for own in [right, *wrong]] == [0, 1, 1, 0]


def unread(source):
    """The parameters that a module's functions and methods never read."""
    top = ast.parse(source).body
    methods = [
        (f"{c.name}.{f.name}", f) for c in top if isinstance(c, ast.ClassDef) for f in functions(c.body)
    ]
    for name, function in [*((f.name, f) for f in functions(top)), *methods]:
        is_hook = function.name.startswith("_") and function.name != "__init__"
        only_raises = isinstance(function.body[-1], ast.Raise) and len(function.body) <= 2
        if is_hook or only_raises or name.endswith(tuple(IDLE_FUNCTIONS)):
            continue
        read = {n.id for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
        for parameter in ast.walk(function.args):
            if isinstance(parameter, ast.arg) and parameter.arg not in {*read, "self", "cls"}:
                yield name, parameter.arg


def functions(body):
    return [node for node in body if isinstance(node, ast.FunctionDef)]


def test_every_parameter_is_read_or_refused():
    assert list(unread("def f(x, dim, eps):\n    del eps\n    return x")) == [("f", "dim"), ("f", "eps")]
    files = [p for p in LIBRARY.rglob("*.py") if "kernels" not in p.parts and p.stem not in IDLE_FILES]
    found = [(path.stem, *pair) for path in files for pair in unread(path.read_text())]
    assert [place for place in found if place[2] not in words(UNREAD)] == []
    assert {place[2] for place in found} == words(UNREAD)
