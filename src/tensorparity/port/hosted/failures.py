"""An error in the user's code, as the user should see it."""

from __future__ import annotations

import traceback

from tensorparity.core.protocols import Driver
from tensorparity.port.hosted.source_lines import is_users


def describe_failure(driver: Driver, error: BaseException) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
    text = "\n".join(getattr(driver, "describe", str)(error)[:2000].strip().splitlines()[:8])
    return "".join(traceback.format_list(frames[-4:])) + f"{type(error).__name__}: {text}"
