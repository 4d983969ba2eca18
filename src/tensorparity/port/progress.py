"""Says what a long check is doing. A short one stays silent."""

from __future__ import annotations

import sys
import time

_QUIET_SECONDS = 10


class Progress:
    def __init__(self) -> None:
        self._started = self._spoke = time.monotonic()

    def now(self, doing: str) -> None:
        if (now := time.monotonic()) - self._spoke > _QUIET_SECONDS:
            print(f"[{now - self._started:.0f} s] {doing}", file=sys.stderr, flush=True)
            self._spoke = now
