"""Reads the stack: who made a call, through which of PyTorch's functions, and what becomes of its result."""

from __future__ import annotations

import dis
import functools
import os
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

import torch

from tensorparity.audit.recording.origins import OURS, is_pythons

TORCH = os.path.dirname(torch.__file__) + os.sep
_PASSING_ON = frozenset(
    TORCH + name
    for name in "overrides.py _tensor.py functional.py _jit_internal.py nn/functional.py nn/init.py "
    "autograd/__init__.py utils/_device.py".split()
)
# These build, move, save or feed a model. What computes in them is recorded by other means.
_PLUMBING = tuple(
    TORCH + name
    for name in "optim/ nn/modules/ nn/parameter.py nn/parallel/ utils/ amp/ cuda/ multiprocessing/ jit/ "
    "autograd/function.py autograd/gra autograd/profiler autograd/anomaly autograd/__init__.py hub.py "
    "serialization.py storage.py random.py testing/ _tensor _utils.py _compile.py"
    " _dynamo/ _functorch/ __init__.py".split()
)


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


@functools.cache
def _is_users(file: str) -> bool:
    return not (file.startswith((TORCH, OURS)) or is_pythons(file))


def users_frame() -> FrameType:
    frame = sys._getframe(1)
    for frame in _stack(frame):  # noqa: B020
        if _is_users(frame.f_code.co_filename):
            break
    return frame


def caller(start: FrameType) -> FrameType:
    """Above those that only pass a call on."""
    return next((frame for frame in _stack(start) if frame.f_code.co_filename not in _PASSING_ON), start)


def entry(start: FrameType) -> FrameType | None:
    """The function of PyTorch's that the user called; None if that was a layer."""
    outermost = start
    for frame in _stack(start):
        file = frame.f_code.co_filename
        if _is_users(file):
            break
        if file.startswith(TORCH):
            if frame.f_code.co_name in ("_call_impl", "forward"):
                return None
            outermost = frame
    return outermost


def public_name(frame: FrameType) -> str:
    """Empty for what computes nothing of the model's."""
    code, module = frame.f_code, frame.f_globals["__name__"]
    if code.co_filename.startswith(_PLUMBING) or code.co_name in ("__init__", "<module>", "__repr__"):
        return ""
    if code.co_name == "__get__" and {"instance", "self"} <= frame.f_locals.keys():  # a lazy property
        owner = type(frame.f_locals["instance"])
        return f"torch.distributions.{owner.__name__}.{frame.f_locals['self'].wrapped.__name__}"
    parts, first = module.split("."), code.co_qualname.partition(".")[0]
    homes = (".".join(parts[:count]) for count in range(1, len(parts) + 1))
    home = next((name for name in homes if hasattr(vars(sys.modules[name]).get(first), "__call__")), module)  # noqa: B004
    return f"{home}.{code.co_qualname.partition('.<locals>')[0]}"


def dropped_arguments(function: Any, start: FrameType) -> dict[str, Any]:
    """PyTorch hands `l1_loss` to a mode without its `weight`."""
    frame = start.f_back if start.f_code.co_name == "handle_torch_function" else None
    if function is torch.nn.functional.l1_loss and frame and frame.f_locals.get("weight") is not None:
        return {"weight": frame.f_locals["weight"]}
    return {}


def _after_the_call(frame: FrameType) -> list[dis.Instruction]:
    later = [one for one in dis.get_instructions(frame.f_code) if one.offset > frame.f_lasti]
    return later[1:] if later and later[0].opname == "CALL" else later  # Python 3.11 may call in PRECALL


def drops_result(frame: FrameType) -> bool:
    return [one.opname for one in _after_the_call(frame)[:1]] == ["POP_TOP"]


def reads_again(frame: FrameType, tensor: Any) -> bool:
    """Whether the code goes on to read `tensor` by a name that it has now."""
    names = {name for name, value in frame.f_locals.items() if value is tensor}
    for one in _after_the_call(frame):
        named = set(one.argval) if isinstance(one.argval, tuple) else {one.argval}
        if one.opname.startswith(("STORE_FAST", "STORE_NAME")):
            names -= named
        elif one.opname.startswith(("LOAD_FAST", "LOAD_NAME", "LOAD_DEREF")) and names & named:
            return True
    return False
