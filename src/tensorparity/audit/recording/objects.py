"""Puts the recorder where a mode does not reach: layers, optimizers, threads, and functions in Python."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

from tensorparity.audit.recording import frames, layers
from tensorparity.audit.recording.constructors import BUILT, class_name, watch_constructors
from tensorparity.audit.recording.examples import Example
from tensorparity.audit.recording.expressions import WrittenArguments, tensors_in
from tensorparity.audit.recording.optimizers import Optimizers, clipping
from tensorparity.audit.recording.origins import OURS
from tensorparity.audit.recording.recorder import Recorder
from tensorparity.audit.recording.schedules import Schedules

__all__ = ["Recorder", "recording", "watch_constructors"]

Run = Callable[[], Any]
Around = Callable[[Any, dict[str, Any], Run], Any]  # takes a call's arguments, and makes the call

_FUNCTIONS = {
    "torch": ["from_numpy"],
    "torch.nn.init": [name for name in torch.nn.init.__all__ if name.endswith("_")],
    "torch.nn.utils.rnn": "pad_sequence pack_sequence pack_padded_sequence pad_packed_sequence".split(),
    "torch.distributions": ["kl_divergence"],
}
_OF_DISTRIBUTIONS = "log_prob entropy sample rsample cdf icdf".split()


@contextlib.contextmanager
def recording(recorder: Recorder) -> Iterator[None]:
    watch_constructors()
    with contextlib.ExitStack() as undoing:
        patches = _Patches(recorder, undoing)
        patches.follow_the_script()
        patches.record_objects()
        patches.record_functions()
        with recorder:
            yield


class _Patches:
    def __init__(self, recorder: Recorder, undoing: contextlib.ExitStack) -> None:
        self.recorder, self.undoing = recorder, undoing
        self.optimizers, self.schedules = Optimizers(recorder), Schedules(recorder)

    def wrap(self, owner: Any, name: str, around: Around, only_the_users: bool = True) -> None:
        plain = getattr(owner, name)

        @functools.wraps(plain)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            if torch.compiler.is_compiling() or (only_the_users and not self._is_users_call()):
                return plain(*args, **kwargs)
            return around(args, kwargs, functools.partial(plain, *args, **kwargs))

        vars(wrapper)["__prepare_scriptable__"] = lambda: plain  # TorchScript compiles the original
        if name in vars(owner):
            self.undoing.callback(setattr, owner, name, vars(owner)[name])
        else:
            self.undoing.callback(delattr, owner, name)
        setattr(owner, name, wrapper)

    def _is_users_call(self) -> bool:
        is_inner = sys._getframe(2).f_code.co_filename.startswith((frames.TORCH, OURS))
        return not (is_inner or self.recorder.is_paused or self.recorder.is_transformed())

    def follow_the_script(self) -> None:
        recorder = self.recorder

        def in_thread(args: Any, kwargs: Any, run: Run) -> Any:
            with recorder:
                return run()

        def in_backward(args: Any, kwargs: Any, run: Run) -> Any:
            """Hooks and custom functions run there."""
            with contextlib.ExitStack() as stack:
                if kwargs.get("accumulate_grad") and not recorder.is_paused:
                    stack.enter_context(self.optimizers.counting_passes())
                if recorder not in torch.overrides._get_current_function_mode_stack():
                    stack.enter_context(recorder)
                return run()

        def compiled(args: Any, kwargs: Any, run: Run) -> Any:
            recorder.mark(recorder.count("torch.compile"), note="the model ran uncompiled, call by call")
            with recorder.pause():
                torch.compiler.set_stance("force_eager")
                return run()

        def scripted(args: Any, kwargs: Any, run: Run) -> Any:
            site = recorder.count("torch.jit.script")
            recorder.mark(site, unchecked="what runs in TorchScript is not recorded")
            return run()

        self.wrap(threading.Thread, "_bootstrap_inner", in_thread, only_the_users=False)
        self.wrap(torch.autograd, "_engine_run_backward", in_backward, only_the_users=False)
        self.wrap(torch, "compile", compiled)
        for script in (torch._C.ScriptFunction, torch._C.ScriptMethod):
            self.wrap(script, "__call__", scripted, only_the_users=False)

    def record_objects(self) -> None:
        recorder = self.recorder

        def autocast(args: Any, kwargs: Any, run: Run) -> Any:
            if getattr(args[0], "_enabled", False) and not recorder.is_paused:
                recorder.stand_in(
                    recorder.count("torch.autocast"), "the calls under it are replayed under it"
                )
            return run()

        def parameters(args: Any, kwargs: Any, run: Run) -> Any:
            file = sys._getframe(2).f_code.co_filename
            if "site-packages" not in file and (patterns := layers.held_by(args[0])):
                site = recorder.count("torch.nn.Module.parameters")
                recorder.mark(site, stand_ins=sorted({*site.stand_ins, *patterns}))
            return run()

        def layer(args: Any, kwargs: Any, run: Run) -> Any:
            return layers.call_layer(recorder, args[0], args[1:], kwargs, run)

        self.wrap(torch.nn.Module, "_call_impl", layer, only_the_users=False)
        self.wrap(torch.nn.Module, "parameters", parameters)
        self.wrap(torch.autocast, "__enter__", autocast, only_the_users=False)
        self.undoing.callback(register_optimizer_step_post_hook(self.optimizers.stepped).remove)
        for cls in _classes(torch.optim.lr_scheduler, "step"):
            self.wrap(cls, "step", lambda args, *rest: self.schedules.step(args[0], args[1:], *rest))
        for name in _OF_DISTRIBUTIONS:
            for cls in _classes(torch.distributions, name):
                self.wrap(cls, name, functools.partial(self._of_distribution, name))

    def record_functions(self) -> None:
        for module, names in _FUNCTIONS.items():
            for name in names:
                self.wrap(sys.modules[module], name, functools.partial(self._function, f"{module}.{name}"))
        for name in ("clip_grad_norm_", "clip_grad_value_"):
            clip = getattr(torch.nn.utils, name)
            for module in (torch.nn.utils, torch.nn.utils.clip_grad):
                self.wrap(module, name, functools.partial(self._clip, clip))

    def _function(self, api: str, args: Any, kwargs: Any, run: Run) -> Any:
        if any(tensor.is_meta for tensor in tensors_in([args, kwargs])):
            return run()

        def write(arguments: WrittenArguments) -> Example:
            return {"body": [f"{api}({arguments.listed(args, kwargs)})"]}

        return self.recorder.observe(self.recorder.count(api), write, run, "generator" in kwargs)

    def _of_distribution(self, name: str, args: Any, kwargs: Any, run: Run) -> Any:
        def write(arguments: WrittenArguments) -> Example:
            return {"body": [f"{arguments.text(args[0])}.{name}({arguments.listed(args[1:], kwargs)})"]}

        owner = class_name(type(args[0])) if args[0] in BUILT else type(args[0]).__qualname__
        return self.recorder.observe(self.recorder.count(f"{owner}.{name}"), write, run)

    def _clip(self, clip: Any, args: Any, kwargs: dict[str, Any], run: Run) -> Any:
        if not args and "parameters" not in kwargs:
            return run()
        given, rest = args[0] if args else kwargs["parameters"], args[1:]
        options = {name: value for name, value in kwargs.items() if name != "parameters"}
        api = f"torch.nn.utils.{clip.__name__}"
        parameters = [given] if isinstance(given, torch.Tensor) else list(given)  # an iterator is used up
        write = functools.partial(clipping, api, parameters, rest, options)
        return self.recorder.observe(
            self.recorder.count(api), write, lambda: clip(parameters, *rest, **options)
        )


def _classes(module: Any, method: str) -> set[type]:
    return {cls for cls in vars(module).values() if inspect.isclass(cls) and method in vars(cls)}
