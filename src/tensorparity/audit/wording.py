"""One line on what a replayed call got wrong."""

from __future__ import annotations

import numpy as np

from tensorparity.case.values import Array, cast, widen
from tensorparity.suite.trial import Cause


def describe_cause(cause: Cause) -> str:
    mismatch = cause.mismatch
    expected, got = mismatch.expected, mismatch.got
    where = {"gradient": f"the gradient of {mismatch.path}", "aliasing": f"the input {mismatch.path}"}
    subject = where.get(mismatch.aspect, f"result{mismatch.path}" if mismatch.path else "")
    if expected is None or got is None:
        text = mismatch.message.replace("structure ", "returns ", 1)
    elif got.array.dtype.kind == "U" != expected.array.dtype.kind:
        text = f"gives {got.array} where a {expected.dtype} tensor is right"
    elif mismatch.part == "dtype":
        text = f"has the dtype {got.dtype} where {expected.dtype} is right"
    elif mismatch.part == "shape":
        text = f"has the shape {got.array.shape} where {expected.array.shape} is right"
    else:
        assert cause.marked is not None
        text = worst_element(got.array, cast(expected.array, expected.dtype), cause.marked)
    return f"{subject.strip()} {text}".strip() if mismatch.path or got is not None else text


def worst_element(got: Array, expected: Array, wrong: Array) -> str:
    numeric = got.dtype.kind != "U" and expected.dtype.kind != "U"
    gaps = np.nan_to_num(np.abs(widen(got) - widen(expected)), nan=np.inf) if numeric else 1
    index = np.unravel_index(np.argmax(np.where(wrong, gaps, -1)), got.shape)
    text = f"gives {_number(got[index])} where {_number(expected[index])} is right"
    if got.size == 1:
        return text
    return f"{text}, at {[int(i) for i in index]}; {int(wrong.sum())} of {got.size} elements differ"


def _number(value: object) -> str:
    return str(value).removesuffix(".0")
