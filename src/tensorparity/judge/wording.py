"""One line on what is wrong with an answer, which names its worst element."""

from __future__ import annotations

import numpy as np

from tensorparity.core.values import Array, cast, widen
from tensorparity.judge.compare import Mismatch


def describe(mismatch: Mismatch) -> str:
    expected, got = mismatch.expected, mismatch.got
    where = {"gradient": f"the gradient of {mismatch.path}", "aliasing": f"the input {mismatch.path}"}
    subject = where.get(mismatch.aspect, f"result{mismatch.path}" if mismatch.path else "")
    if mismatch.message == "no gradient":
        return f"{mismatch.path} gets no gradient"
    if expected is None or got is None:
        text = mismatch.message.replace("structure ", "returns ", 1)
    elif got.array.dtype.kind == "U" != expected.array.dtype.kind:
        text = f"gives {got.array} where a {expected.dtype} tensor is right"
    elif mismatch.part == "dtype":
        text = f"has the dtype {got.dtype} where {expected.dtype} is right"
    elif mismatch.part == "shape":
        text = f"has the shape {got.array.shape} where {expected.array.shape} is right"
    else:
        assert mismatch.wrong is not None
        text = _worst_element(got.array, cast(expected.array, expected.dtype), mismatch.wrong)
    return f"{subject.strip()} {text}".strip() if mismatch.path or got is not None else text


def worst_index(got: Array, expected: Array, wrong: Array) -> tuple[np.intp, ...]:
    numeric = got.dtype.kind != "U" and expected.dtype.kind != "U"
    gaps = np.nan_to_num(np.abs(widen(got) - widen(expected)), nan=np.inf) if numeric else 1
    return np.unravel_index(np.argmax(np.where(wrong, gaps, -1)), got.shape)


def _worst_element(got: Array, expected: Array, wrong: Array) -> str:
    index = worst_index(got, expected, wrong)
    text = f"gives {_number(got[index])} where {_number(expected[index])} is right"
    if got.size == 1:
        return text
    return f"{text}, at {[int(i) for i in index]}; {int(wrong.sum())} of {got.size} elements differ"


def _number(value: object) -> str:
    return str(value).removesuffix(".0")
