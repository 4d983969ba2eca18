"""Runs the user's script as Python would, under the recorder."""

from __future__ import annotations

import linecache
import os
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

from tensorparity.audit.recording.objects import recording
from tensorparity.audit.recording.recorder import EnoughCalls, Recorder
from tensorparity.audit.recording.store import Store

SNIPPET = "<string>"


def serve(settings: dict[str, Any]) -> None:
    store, process = Store(Path(settings["folder"])), os.getpid()
    recorder = Recorder(store, settings["max_calls"])
    # A data loader's forked workers would write over this process's files.
    os.register_at_fork(after_in_child=lambda: setattr(recorder, "paused", 1))
    ended, error = "finished", ""
    try:
        with recording(recorder):
            _run(settings["script"], settings["code"], settings["arguments"])
    except EnoughCalls:
        ended = "stopped"
    except KeyboardInterrupt:
        ended = "interrupted"
    except SystemExit as stop:
        if stop.code not in (None, 0):
            ended, error = "failed", f"SystemExit: {stop.code}"
    except BaseException as failure:
        ended, error = "failed", _users_traceback(failure)
    if os.getpid() == process:
        store.save(calls=recorder.calls, ended=ended, error=error)


def _run(script: str | None, code: str, arguments: list[str]) -> None:
    sys.argv = [script or "-c", *arguments]
    sys.path.insert(0, os.path.dirname(os.path.realpath(script)) if script else "")
    if script:
        runpy.run_path(script, run_name="__main__")
    else:
        linecache.cache[SNIPPET] = len(code), None, code.splitlines(keepends=True), SNIPPET
        exec(compile(code, SNIPPET, "exec"), {"__name__": "__main__"})


def _users_traceback(failure: BaseException) -> str:
    ours = str(Path(__file__).parents[2])
    frames = traceback.extract_tb(failure.__traceback__)
    shown = [f for f in frames if not f.filename.startswith((ours, "<frozen runpy"))]
    return "".join([*traceback.format_list(shown), *traceback.format_exception_only(failure)]).rstrip()
