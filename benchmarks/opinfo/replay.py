"""Runs the stored calls on the library, and prints a line of JSON for each."""

import json
import os
import pickle
import sys
import warnings
from pathlib import Path

import numpy as np
from calls import Stored, run

from tensorparity.compat import NotSupported

SHARE = {"float16": 5e-3, "bfloat16": 4e-2, "float64": 1e-9, "complex128": 1e-9}


def difference(got, right, exact, kind):
    """An element may be off by 2e-5 of the largest, and by 10 times PyTorch's own worst error."""
    if not (isinstance(got, Stored) and isinstance(right, Stored)):
        is_near = isinstance(right, float) and np.isclose(got, right, equal_nan=True)
        return "" if is_near or got == right else f"{got!r} for {right!r}"
    if repr(got) != repr(right):
        return f"{got!r} for {right!r}"
    if kind == "layout":
        return ""
    a, b, c = (np.abs(x.values) if kind == "sizes" else x.values for x in (got, right, exact))
    bound = 0
    if b.dtype.kind in "fc":
        noise = np.abs(b - c)[np.isfinite(b - c)].max(initial=0) if b.shape == c.shape else 0
        bound = SHARE.get(right.dtype, 2e-5) * np.abs(b[np.isfinite(b)]).max(initial=0.05) + 10 * noise
    wrong = ~np.isclose(a, b, 0, bound, equal_nan=True)
    return f"{a[wrong][0]} for {b[wrong][0]}, in {wrong.sum()} of {wrong.size}" if wrong.any() else ""


def without_null_space(factors, name):
    """Any basis of it is right."""
    left, values, right = factors
    rank = values.values.shape[-1]
    kept = right.values[..., :rank] if name == "svd" else right.values[..., :rank, :]
    return left._replace(values=left.values[..., :rank]), values, right._replace(values=kept)


def outcome(name, arguments, keywords, kind, right, exact):
    try:
        got = run(name, arguments, keywords, kind != "sizes")
    except NotSupported as error:
        return "refused by name", str(error).partition(" (used at")[0].partition("support ")[2]
    except Exception as error:
        if isinstance(error, AttributeError) and "type object 'Tensor'" in str(error):
            return "refused by name", name
        return "raises", f"{arguments} {keywords} {type(error).__name__}: {str(error)[:200]}"
    if len(got) != len(right):
        return "WRONG", f"{arguments} {keywords} {len(got)} results and gradients for {len(right)}"
    if name.endswith("svd") and len(right) == 3:
        got, right, exact = map(without_null_space, (got, right, exact), [name] * 3)
    found = [(at, difference(*three, kind)) for at, three in enumerate(zip(got, right, exact, strict=True))]
    wrong = [f"{arguments} {keywords} [{at}] {text}" for at, text in found if text]
    return ("WRONG", wrong[0]) if wrong else ("right", "")


def say(name, verdict, detail):
    print(json.dumps([name, verdict, detail]), flush=True)


def in_a_fork(calls):
    """Gives the number of calls that ended, since one may kill its process."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        for call in calls:
            say(call[0], *outcome(*call))
            os.write(writer, b".")
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as ended:
        count = len(ended.read())
    os.waitpid(child, 0)
    return count


warnings.simplefilter("ignore")
left = pickle.loads(Path(sys.argv[1]).read_bytes())
while left := left[in_a_fork(left) :]:
    name, arguments, keywords, *_ = left.pop(0)
    say(name, "crashes", f"{arguments} {keywords}")
