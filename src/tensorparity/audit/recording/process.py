"""One Python process of an audited script. It records from its first `import torch` to its end."""

from __future__ import annotations

import atexit
import contextlib
import functools
import importlib
import importlib.util
import json
import linecache
import os
import re
import sys
import threading
import traceback
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from tensorparity.audit.quotas import SETTINGS_VARIABLE
from tensorparity.audit.recording.origins import OURS, SNIPPET, is_users_own

_IGNORING_OUR_PATH = re.compile(r"-[A-Za-z]*[IES][A-Za-z]*")
_BUILT_ON_PYTORCH = ("torchvision", "torchaudio", "torchtext", "torch_scatter", "flash_attn", "xformers")


def start() -> None:
    if settings := json.loads(os.environ.get(SETTINGS_VARIABLE, "{}")):
        AuditedProcess(Path(settings["folder"]), settings["max_calls"], os.getppid() == settings["audit"])


class AuditedProcess:
    def __init__(self, folder: Path, max_calls: int | None, is_first: bool) -> None:
        self.folder, self.max_calls = folder, max_calls
        self.recorder: Any = None
        self._finding, self._patches = False, contextlib.ExitStack()
        if sys.argv[0] == "-c":
            code = sys.orig_argv[-len(sys.argv)]
            linecache.cache[SNIPPET] = len(code), None, code.splitlines(keepends=True), SNIPPET
        if is_first:
            sys.excepthook = self._fail
        sys.meta_path.insert(0, self)
        sys.addaudithook(self._watch_children)

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != "torch" or self._finding or self.recorder:
            return None
        self._finding = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._finding = False
        if spec and spec.loader:
            spec.loader.exec_module = functools.partial(self._load, spec.loader.exec_module)
        return spec  # type: ignore[no-any-return]

    def _load(self, load: Callable[[Any], None], torch: Any) -> None:
        load(torch)
        try:
            objects = importlib.import_module("tensorparity.audit.recording.objects")
            self.recorder = objects.Recorder(self._new_store(), self.max_calls)
            self._patches.enter_context(objects.recording(self.recorder))
        except Exception as error:
            self._miss(f"{sys.executable} cannot run the recorder: {type(error).__name__}: {error}")
            return
        others = set(threading.enumerate()) - {threading.current_thread()}
        if any(not thread.daemon for thread in others):
            self._miss("a thread that was running before the first `import torch` was not followed")
        plain_exit = os._exit

        def exit_at_once(status: int) -> Any:
            self._save()
            plain_exit(status)

        os._exit = exit_at_once
        atexit.register(self._save)
        os.register_at_fork(after_in_child=lambda: self.recorder.start_over(self._new_store()))

    def _new_store(self) -> Any:
        store = importlib.import_module("tensorparity.audit.recording.store")
        return store.Store(self.folder / str(os.getpid()))

    def _save(self) -> None:
        files = [vars(m).get("__file__") for m in list(sys.modules.values()) if type(m) is type(sys)]
        self.recorder.save(
            has_ended=True,
            files=[os.path.abspath(f) for f in files if isinstance(f, str) and is_users_own(f)],
            packages=[name for name in _BUILT_ON_PYTORCH if name in sys.modules],
        )

    def _fail(self, kind: type[BaseException], failure: BaseException, frames: Any) -> None:
        report = traceback.TracebackException(kind, failure, frames)
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(OURS)]
        text = "".join(report.format())
        sys.stderr.write(text)
        self._append("error", text)

    def _watch_children(self, event: str, details: tuple[Any, ...]) -> None:
        if event != "subprocess.Popen" or not os.path.basename(str(details[0])).startswith("python"):
            return
        words, variables = [str(word) for word in details[1]], details[3] or os.environ
        ignores = len(words) > 1 and _IGNORING_OUR_PATH.fullmatch(words[1])
        if ignores or SETTINGS_VARIABLE not in variables or OURS not in variables.get("PYTHONPATH", ""):
            self._miss(f"a child process does not load the recorder: {' '.join(words)[:100]}")

    def _miss(self, what: str) -> None:
        self._append("missed", " ".join(what.split()))

    def _append(self, name: str, text: str) -> None:
        with contextlib.suppress(OSError), (self.folder / name).open("ab") as file:
            file.write(f"{text}\n".encode(errors="replace"))
