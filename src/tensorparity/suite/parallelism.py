"""How many pytest workers `-n auto` may start without exhausting memory."""

from __future__ import annotations

import os
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence

import psutil

from tensorparity.engine.targets import Target

_HOST_MB_PER_TARGET = 600
_CARD_MB_PER_TARGET = 2000  # a CUDA context with cuBLAS and cuDNN loaded; our tensors are tiny


def affordable_workers(targets: Sequence[Target]) -> int:
    on_gpu = any(target.kind == "cuda" for target in targets)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    host_mb = psutil.virtual_memory().available // 2**20
    return workers_within(targets, cores, host_mb, _free_card_mb() if on_gpu else {})


def workers_within(targets: Sequence[Target], cores: int, host_mb: int, card_mb: Mapping[str, int]) -> int:
    """A card whose free memory is not known gets one worker."""
    on_card = Counter(target.device for target in targets if target.kind == "cuda")
    by_card = [card_mb.get(card, 0) // (_CARD_MB_PER_TARGET * count) for card, count in on_card.items()]
    by_host = host_mb // (_HOST_MB_PER_TARGET * (len(targets) + 2 * on_card.total()))
    return max(1, min(cores, by_host, *by_card))


def _free_card_mb() -> dict[str, int]:
    command = ["nvidia-smi", "--query-gpu=memory.free", "--format=csv,noheader,nounits"]
    try:
        free = [int(line) for line in subprocess.check_output(command, text=True, timeout=30).split()]
    except (OSError, ValueError, subprocess.SubprocessError):
        return {}
    # CUDA and nvidia-smi may number the cards differently, so assume the fullest.
    return {f"cuda:{index}": min(free) for index in range(len(free))}
