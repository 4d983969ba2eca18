"""What Jittor 1.3.11 needs to compile for a GPU. Without these it fails only after minutes of compiling."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

NEEDS = "Jittor on a GPU needs CUDA 12, cuDNN 8, g++ 13 at most, and CuPy"


def find_nvcc() -> str | None:
    """In Jittor's own order. It would download CUDA if it found none."""
    if (given := os.environ.get("nvcc_path")) is not None:  # noqa: SIM112 (Jittor's own spelling)
        return shutil.which(given)
    own = sorted(Path.home().glob(".cache/jittor/jtcuda/*/bin/nvcc"), reverse=True)
    places = [*map(str, own), "nvcc", "/usr/local/cuda/bin/nvcc", "/opt/cuda/bin/nvcc"]
    return next(filter(None, map(shutil.which, places)), None)


def unmet(compiler: str) -> list[str]:
    """CuPy belongs to the worker's interpreter, so the driver checks that."""
    found = []
    if (nvcc := find_nvcc()) is None:
        found.append("no nvcc (set nvcc_path)")
    elif (cuda := _number(r"release (\d+)", _output(nvcc, "--version"))) != 12:
        found.append(f"{nvcc} is CUDA {cuda or 'of an unknown version'} (set nvcc_path)")
    if nvcc and (cudnn := _cudnn_version(Path(nvcc).parents[1])) != 8:
        found.append(f"cuDNN is {cudnn or 'absent'}")
    if (gxx := _number(r"^(\d+)", _output(compiler, "-dumpversion"))) > 13 and "clang" not in compiler:
        found.append(f"g++ is {gxx} (set cc_path)")
    return found


def _cudnn_version(cuda_home: Path) -> int:
    for folder in (cuda_home / "include", *cuda_home.glob("targets/*/include"), Path("/usr/include")):
        if (header := folder / "cudnn_version.h").is_file():
            return _number(r"define CUDNN_MAJOR (\d+)", header.read_text(errors="replace"))
    return 0


def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout


def _number(pattern: str, text: str) -> int:
    match = re.search(pattern, text)
    return int(match[1]) if match else 0
