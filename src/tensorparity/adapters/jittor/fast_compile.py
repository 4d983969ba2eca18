"""Builds Jittor's CPU kernels with the same flags in a fraction of the time, and shares them between workers.

This leans on the internals of one Jittor version. TENSORPARITY_JITTOR_FAST=0 turns it off.
"""

from __future__ import annotations

import fcntl
import hashlib
import itertools
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import jittor as jt

from tensorparity.core.folders import cache_folder

_KNOWN_VERSION = "1.3.11."
_HEADERS = ("<cmath>", "<algorithm>", "<limits>", '"var.h"', '"op.h"', '"ops/op_register.h"', '"fused_op.h"')


def enable(forks_compile: bool = False) -> bool:
    """Call right after importing Jittor. Returns whether the fast path is on.

    With `forks_compile`, a fork may compile while its parent does, as a data loader's worker would.
    """
    if (
        os.environ.get("TENSORPARITY_JITTOR_FAST") == "0"
        or not jt.__version__.startswith(_KNOWN_VERSION)
        or jt.flags.cc_type != "g++"
        or jt.has_cuda  # nvcc's kernels bypass the store
        or not all(map(shutil.which, ("bash", "sha256sum", "cksum")))
    ):
        return False
    store = cache_folder("jittor", _store_key())
    header = _precompiled_header(store)
    _work_at_a_desk(store)
    if forks_compile:
        os.register_at_fork(after_in_child=lambda: _work_at_a_desk(store))
    os.environ["TENSORPARITY_KERNEL_STORE"] = str(store)
    os.environ["TENSORPARITY_KERNEL_PYTHON"] = jt.flags.python_path
    jt.flags.cc_flags += f' -include "{header}" ' + (" -fuse-ld=gold " if _can_link_with_gold() else "")
    jt.flags.python_path = f'bash "{Path(__file__).with_name("compile_kernel.sh")}"'
    jt.flags.disable_lock = 1
    return True


def kernels_compiled() -> int | None:
    """How many kernels this process has compiled; None where the fast path, which counts them, is off."""
    desk = os.environ.get("TENSORPARITY_KERNEL_DESK")
    return os.stat(f"{desk}/compiled").st_size if desk else None


def _work_at_a_desk(store: Path) -> None:
    """Jittor's one lock would serialise all workers. With a folder each, they need none."""
    desk = _take_a_desk(store)
    (desk / "compiled").write_bytes(b"")
    os.environ["TENSORPARITY_KERNEL_DESK"] = jt.flags.cache_path = str(desk)


def _take_a_desk(store: Path) -> Path:
    """A folder that no living process uses. It keeps its links into the store, which spares the script."""
    for number in itertools.count():
        desk = store / f"desk-{number}"
        (desk / "jit").mkdir(parents=True, exist_ok=True)
        lock = os.open(desk / "lock", os.O_CREAT | os.O_WRONLY, 0o644)  # open until this process ends
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            os.close(lock)
    for entry in os.scandir(desk / "jit"):
        if entry.name.endswith(".so") and not _is_as_checked(entry):
            os.unlink(entry)
    return desk


def _is_as_checked(link: os.DirEntry[str]) -> bool:
    """The script makes a link after it has checked the kernel, whose name ends in its size."""
    try:
        kernel = link.stat()
        unchanged = kernel.st_ctime_ns <= link.stat(follow_symlinks=False).st_ctime_ns
        return unchanged and os.readlink(link).endswith(f"-{kernel.st_size}.so")
    except OSError:
        return False


def _can_link_with_gold() -> bool:
    """A compiler that brings its own linker, as conda-forge's does, passes options that gold may not know."""
    linker = subprocess.run(
        [jt.flags.cc_path, "-print-prog-name=ld"], capture_output=True, check=False
    ).stdout
    return linker.strip() == b"ld" and shutil.which("ld.gold") is not None


def _store_key() -> str:
    # -march=native makes the code depend on the CPU; the flags hold the core's path.
    native = subprocess.run(
        [jt.flags.cc_path, "-march=native", "-Q", "--help=target"], capture_output=True, check=False
    ).stdout
    build = f"{jt.__version__} {jt.flags.cc_path} {jt.flags.cc_flags} {jt.flags.cache_path}"
    return hashlib.sha256(build.encode() + native).hexdigest()[:16]


def _precompiled_header(store: Path) -> Path:
    header = store / "kernel.h"
    compiled = store / "kernel.h.gch"
    with (store / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not compiled.exists():
            includes = "".join(f"#include {name}\n" for name in _HEADERS)
            header.write_text("#define JIT 1\n#define JIT_cpu 1\n" + includes)
            flags = [f for f in shlex.split(jt.flags.cc_flags) if not f.startswith(("-l", "-L", "-shared"))]
            unfinished = store / "unfinished.gch"
            unfinished.mkdir(exist_ok=True)
            # g++ uses a header only if it was built the same way, and some kernels ask for -O2.
            for name, extra in (("plain", []), ("strict", ["-O2"])):
                command = [jt.flags.cc_path, "-x", "c++-header", str(header), *flags, *extra]
                subprocess.run([*command, "-o", str(unfinished / name)], check=True)
            unfinished.rename(compiled)
    return header
