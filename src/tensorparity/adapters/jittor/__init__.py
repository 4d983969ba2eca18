"""Jittor."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig

from tensorparity.adapters import Adapter, pinned_version
from tensorparity.adapters.jittor import cuda_needs


def environment(device: str) -> dict[str, str]:
    settings = {
        "use_mkl": "0",  # else Jittor downloads MKL
        "use_mpi": "0",
        "FIX_TORCH_ERROR": "0",  # else it imports PyTorch
        "cache_name": "tensorparity",  # else the cache is named after the git branch
        "use_parallel_op_compiler": "0",  # a kernel sets flush-to-zero in whichever thread loads it
    }
    # Recorded, so that a script in repro/ is built as the run was.
    settings |= {name: os.environ[name] for name in ("cc_path", "kernel_flags") if name in os.environ}
    if device == "cpu":
        return settings | {"nvcc_path": ""}  # else it uses any nvcc that it finds, and may download CUDA
    # Jittor computes on the first card that it can see.
    card = int(device.partition(":")[2])
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    cards = [str(card)] if visible is None else visible.split(",")[card : card + 1]
    downloads = dict.fromkeys(("use_cutt", "use_cutlass", "use_nccl"), "0")
    return settings | downloads | {"CUDA_VISIBLE_DEVICES": "".join(cards)}


def python_config() -> dict[str, str]:
    """Where python-config is, if Jittor would not find it, as in a virtual environment on pyenv's Python."""
    name = f"python{sysconfig.get_python_version()}-config"
    searched = os.pathsep.join([os.path.dirname(sys.executable), "/usr/bin", "/usr/local/bin"])
    if "python_config_path" in os.environ or shutil.which(name, path=searched):
        return {}
    return {"python_config_path": os.path.join(sys.base_prefix, "bin", name)}


def lacks(device: str) -> str | None:
    compiler = shutil.which(os.environ.get("cc_path", "g++"))  # noqa: SIM112 (Jittor's own spelling)
    if compiler is None:
        return "Jittor needs a C++ compiler: install g++ (on Debian or Ubuntu, `apt install g++ python3-dev`)"
    unmet = cuda_needs.unmet(compiler) if device != "cpu" else []
    return f"{cuda_needs.NEEDS}; here, {', '.join(unmet)}" if unmet else None


ADAPTER = Adapter(
    __name__,
    install="pip install jittor; it also needs g++ and python3-config",
    pinned=pinned_version("jittor"),
    environment=environment,
    lacks=lacks,
    alias="jt",
    library="jittor",
    speedup=f"{__name__}.fast_compile",
    first_start="Jittor compiles its core on its first start, which takes about 3 minutes",
    confirmed=(
        "AMD AVX2, g++ 12 for znver2",
        "AMD AVX2, g++ 12 for znver3",
        "AMD AVX2, g++ 13 for znver3",
        "AMD AVX-512, g++ 12 for znver3",
        "AMD AVX-512, g++ 13 for icelake-server",
    ),
)
