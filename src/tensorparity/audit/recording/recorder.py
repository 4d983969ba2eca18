"""Sees each call of a running PyTorch program, and writes a sample of them down as small programs."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import sys
import threading
import time
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from tensorparity.audit.quotas import STOP_NAME
from tensorparity.audit.recording import frames, spelling
from tensorparity.audit.recording.aliases import Aliases
from tensorparity.audit.recording.examples import Example, Taken, autocast_dtype, sampled
from tensorparity.audit.recording.expressions import Unreplayable, WrittenArguments, tensors_in
from tensorparity.audit.recording.origins import OURS
from tensorparity.audit.recording.store import Site, Store

_BOOKKEEPING = frozenset(
    "dtype device layout grad_fn requires_grad data_ptr untyped_storage stride storage_offset element_size "
    "get_device names cpu cuda pin_memory __repr__ __format__ __hash__ __deepcopy__ __reduce_ex__ __array__ "
    "__array_wrap__ __index__ __iter__ __setstate__ __dir__ __dlpack__ share_memory_ nbytes itemsize".split()
)
_AUTOGRAD = frozenset("backward grad requires_grad_ retain_grad register_hook".split())
_FORM_ONLY = frozenset("shape size dim ndim numel nelement __len__".split())
_RECURRENT_KERNELS = frozenset("lstm gru rnn_tanh rnn_relu".split())
_UNSHARED = {"layer", "stored_back"}  # `x[1:] += y` writes to a view, but then assigns it to `x`
_SAVE_SECONDS = 2.0
Writer = Callable[[WrittenArguments], Example]


class EnoughCalls(SystemExit):
    """A training loop's own handlers let it through. If one does not, the audit ends the process."""


class _ThreadState(threading.local):
    paused = 0  # inside a call that is recorded whole
    entry: Any = None


class Recorder(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, store: Store, max_calls: int | None = None, whole_layers: bool = True) -> None:
        super().__init__()
        self.whole_layers, self.max_calls = whole_layers, max_calls
        self.thread, self.aliases = _ThreadState(), Aliases()
        self.before_saving: list[Callable[[], None]] = []
        self.start_over(store)

    def start_over(self, store: Store) -> None:
        """As after a fork."""
        self.store, self.calls = store, 0
        self._saved, self._threads = time.monotonic(), set[int]()

    def save(self, **state: Any) -> None:
        for action in self.before_saving:
            action()
        with contextlib.suppress(OSError):  # the audit finds that this process has left no end
            self.store.save(calls=self.calls, **state)
        self._saved = time.monotonic()

    @property
    def is_paused(self) -> bool:
        return bool(self.thread.paused)

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if torch.compiler.is_compiling():
            return function(*args, **kwargs or {})
        start = sys._getframe(1)
        kwargs = (kwargs or {}) | frames.dropped_arguments(function, start)
        run = functools.partial(function, *args, **kwargs)
        caller = frames.caller(start)
        if self.is_paused or caller.f_code.co_filename.startswith(OURS) or self.is_transformed():
            return run()
        if self.aliases.awaited:
            self.aliases.read([args, kwargs])
        is_inner = caller.f_code.co_filename.startswith(frames.TORCH)
        if is_inner and (entry := frames.entry(caller)):
            self._list_entry(entry)
            return run()
        node = spelling.node_at(caller)
        api = spelling.api_name(function, node)
        name = api.removesuffix(".__set__").rpartition(".")[2]
        if _is_bookkeeping(api, name, function, args, kwargs):
            return run()
        site = self.count(api or getattr(function, "__qualname__", str(function)))
        if name in _AUTOGRAD or api.endswith(".__set__"):
            self.stand_in(site, "it steers autograd; gradients are compared call by call")
            if kwargs.get("create_graph"):
                self.mark(site, unchecked="second derivatives are not compared")
            return run()
        if name in _FORM_ONLY and site.examples:
            return run()

        def write(arguments: WrittenArguments) -> Example:
            if not api or (name in _RECURRENT_KERNELS and is_inner):
                raise Unreplayable("it is a kernel of PyTorch's own, with no public name")
            body = spelling.statements(api, function, node, args, kwargs, arguments)
            is_stored_back = isinstance(node, ast.AugAssign) and not isinstance(node.target, ast.Name)
            return {"body": body} | (
                {"stored_back": True} if is_stored_back and name != "__setitem__" else {}
            )

        return self.observe(site, write, run, has_generator=kwargs.get("generator") is not None)

    def is_transformed(self) -> bool:
        """Whether the tensors are not what they seem, so that even reading one would disturb the script."""
        if torch._C._are_functorch_transforms_active():
            api, reason = "torch.func", "what runs under grad, vmap and their kin is not replayed"
        elif torch._C._get_tracing_state() or torch._C._len_torch_dispatch_stack():
            api, reason = "torch.jit.trace", "what runs under a tracer is not replayed"
        else:
            return False
        self.mark(self.count(api), unchecked=reason)
        return True

    def _list_entry(self, entry: FrameType) -> None:
        identity = id(entry), entry.f_code, entry.f_back and entry.f_back.f_lasti
        if identity != self.thread.entry and (api := frames.public_name(entry)):
            self.mark(self.count(api), unchecked="PyTorch has it in Python, and it is not replayed")
        self.thread.entry = identity

    def count(self, api: str) -> Site:
        if self.max_calls is not None and self.calls >= self.max_calls:
            self.save(has_ended=True)
            (self.store.folder.parent / STOP_NAME).touch()
            raise EnoughCalls
        self.calls += 1
        self._threads.add(threading.get_ident())
        if time.monotonic() > self._saved + _SAVE_SECONDS:
            self.save()
        frame = frames.users_frame()
        return self.store.count(api, frame.f_code.co_filename, frame.f_lineno)

    def mark(self, site: Site, **facts: Any) -> None:
        self.store.mark(site, **facts)

    def stand_in(self, site: Site, note: str) -> None:
        """For a call that has no result to compare: the catalogue's case says whether it exists."""
        self.mark(site, note=note, stand_ins=[site.api])

    def observe(self, site: Site, write: Writer, run: Callable[[], Any], has_generator: bool = False) -> Any:
        """Make the real call, and keep it if the store wants it."""
        arguments, example, taken = WrittenArguments(), None, None
        with self.pause():
            with self.guard(site):
                example = write(arguments)
                if kind := self.store.wants(site, f"{example} {autocast_dtype()}", arguments.tensors):
                    taken = Taken(site.api, example | {"kind": kind}, arguments.tensors, has_generator)
            try:
                result = run()
            except Exception as error:
                self.mark(site, note=f"it raised {type(error).__name__} in PyTorch")
                raise
            with self.guard(site):
                if taken:
                    self._keep(site, taken, result)
                if example:
                    self.aliases.note(site.api, example["body"], arguments.tensors, result)
        return result

    def _keep(self, site: Site, taken: Taken, result: Any) -> None:
        changed, in_graph = taken.changed(), torch.is_grad_enabled()
        examples = taken.examples(result, changed, len(self._threads) > 1)
        is_whole = "sampled" not in taken.example
        with torch.no_grad():
            kept = sampled(examples, taken.before, tensors_in(result)) if is_whole else taken.before
            self.store.keep(site, examples, kept)
            if not changed or not is_whole or examples[0]["random"] or examples[0].keys() & _UNSHARED:
                return
            body, name = taken.example["body"], changed[0]
            if isinstance(old := taken.before[name], torch.Tensor) and old.shape == taken.tensors[name].shape:
                for write in self.aliases.shared(body, taken.tensors, name, old):
                    shared: Example = (
                        write.example | {"kind": taken.example["kind"]} | ({} if in_graph else {"wrt": []})
                    )
                    self.store.keep(site, [shared], sampled([shared], write.tensors, []))
                    if write.reader is not None:
                        self._await_reading(site, shared, write.reader)

    def _await_reading(self, site: Site, example: Example, view: Any) -> None:
        def set_unread(unread: bool) -> None:
            example["unread"] = unread
            self.store.journal(site)

        set_unread(True)
        self.aliases.on_read(view, functools.partial(set_unread, False))

    @contextlib.contextmanager
    def guard(self, site: Site) -> Iterator[None]:
        """The script must run, whatever we make of one of its calls."""
        try:
            yield
        except Unreplayable as reason:
            self.mark(site, unchecked=str(reason))
        except Exception as error:
            self.mark(site, unchecked=f"it could not be written down: {type(error).__name__}: {error}"[:200])

    @contextlib.contextmanager
    def pause(self) -> Iterator[None]:
        """The mode is lifted too, since under one PyTorch's attention layers take another path."""
        is_on_top = torch.overrides._get_current_function_mode() is self
        self.thread.paused += 1
        try:
            with torch.overrides._pop_mode_temporarily() if is_on_top else contextlib.nullcontext():
                yield
        finally:
            self.thread.paused -= 1


def _is_bookkeeping(api: str, name: str, function: Any, args: Any, kwargs: dict[str, Any]) -> bool:
    """Calls that move a tensor or ask about it, and compute nothing."""
    first = args[0] if args else kwargs.get("tensor")
    if isinstance(first, torch.Tensor) and (torch.nn.parameter.is_lazy(first) or first.is_meta):
        return True
    if name == "to":
        return not any(isinstance(v, (torch.dtype, torch.Tensor)) for v in (*args[1:], *kwargs.values()))
    own_name = name or getattr(function, "__name__", "")
    private = own_name.startswith("_") and not name.endswith("__") and not own_name.startswith("_foreach")
    has_tensor = any(isinstance(value, torch.Tensor) for value in args) and not inspect.isclass(function)
    is_question = name in _BOOKKEEPING or name.startswith("is_")
    return (is_question and not api.endswith(".__set__")) or (private and (bool(api) or not has_tensor))
