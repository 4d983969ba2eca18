"""Runs the snippets of a JSON file one after another in one namespace, as if they were pasted into one file.

It writes each one's answer, the value of its last line, beside that file.
"""

import ast
import importlib
import json
import sys
from pathlib import Path

import numpy as np

from tensorparity.case.literals import from_literal
from tensorparity.engine.targets import adapter_for
from tensorparity.worker.marshalling import build_input, leaves


def is_wrapped(value):
    return type(value).__module__.startswith(("torch", "tensorparity"))


def plain(value):
    """Nested lists, with floats rounded to four decimals."""
    if hasattr(value, "numpy"):
        value = np.array((value.detach() if is_wrapped(value) else value).numpy())
    if isinstance(value, np.ndarray):
        return (value.astype("float64").round(4) if value.dtype.kind == "f" else value).tolist()
    return value


def flat(value):
    """Every number of a result. Jittor's own tensors have no rank 0, and its complex ones are pairs."""
    numbers = []
    for _, leaf in leaves(lambda one: hasattr(one, "numpy") or hasattr(one, "imag"), value):
        is_pair = type(leaf).__name__ == "ComplexNumber"
        array = np.ravel(leaf.real.numpy() + 1j * leaf.imag.numpy() if is_pair else plain(leaf))
        numbers += (array.astype("complex128").view("float64") if array.dtype.kind == "c" else array).tolist()
    return numbers


def built(literal):
    if "python" in literal:
        return eval(literal["python"], {"inf": np.inf, "nan": np.nan})
    tensor = from_literal(literal)
    return build_input(driver, tensor.array, tensor.dtype, False)


def answer(source, inputs=None, adopt=False):
    namespace.update({name: built(literal) for name, literal in (inputs or {}).items()})
    if adopt:
        from tensorparity.compat import from_native

        for name in (name for name in inputs if driver.is_tensor(namespace[name])):
            namespace[name] = from_native(namespace[name], None if inputs[name]["shape"] else ()).detach()
    *statements, last = ast.parse(source).body
    has_value = isinstance(last, ast.Expr)
    exec(compile(ast.Module(statements + [last] * (not has_value), []), "<snippet>", "exec"), namespace)
    value = eval(compile(ast.Expression(last.value), "<snippet>", "eval"), namespace) if has_value else None
    return repr(plain(value)) if inputs is None else flat(value)


framework, path = sys.argv[1], Path(sys.argv[2])
driver = importlib.import_module(f"tensorparity.adapters.{framework}.driver")
if speedup := adapter_for(framework).speedup:  # so that Jittor finds the kernels that the suite builds
    importlib.import_module(speedup).enable()
driver.start("cpu")
namespace, answers = {}, {}
for name, snippet in json.loads(path.read_text()).items():
    try:
        answers[name] = answer(**snippet)
    except Exception as error:
        answers[name] = f"raises {type(error).__name__}: {error}"[:300]
path.with_suffix(".out").write_text(json.dumps(answers))
