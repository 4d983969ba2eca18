"""Guards against a fault of Jittor's that spoils numbers at random. See docs/judging.md.

A one-element array that feeds two kernels is first copied by a third. That one's name lacks the dtype, so it
is built once in a process, for the first dtype that it meets, and copies only that many bytes ever after.
"""

from __future__ import annotations

import warnings

import jittor as jt

_EIGHT_BYTES = 0x0102030405060708


def build_for_the_widest_dtype() -> None:
    """Jittor pads every variable's memory, so a copy of eight bytes is right for narrower ones too."""
    number = jt.array([_EIGHT_BYTES], "int64")
    copies = jt.array([0, 0], "int64") * (number * number) + number
    copies.sync(False, False)  # before anything that is pending
    if copies.numpy()[0] != _EIGHT_BYTES:
        warnings.warn(
            "Jittor has already computed in this process, in a way that makes it drop bytes of wider numbers "
            "from now on, so results may be wrong: load tensorparity.compat before anything runs on Jittor",
            RuntimeWarning,
            stacklevel=2,
        )
