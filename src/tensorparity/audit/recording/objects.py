"""Records layers and optimizers, whose behaviour lies in their constructors' arguments."""

from __future__ import annotations

import contextlib
import functools
import inspect
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

from tensorparity.audit.quotas import OPTIMIZER_ELEMENTS, OPTIMIZER_STEPS
from tensorparity.audit.recording.expressions import Unreplayable, WrittenArguments
from tensorparity.audit.recording.recorder import Recorder
from tensorparity.audit.recording.store import Site, snapshots

_built: weakref.WeakKeyDictionary[Any, tuple[tuple[Any, ...], dict[str, Any]]] = weakref.WeakKeyDictionary()
_rebuilds: weakref.WeakKeyDictionary[Any, tuple[str, bool]] = weakref.WeakKeyDictionary()
_active: list[Recorder] = []


@functools.cache
def watch_constructors() -> None:
    """Must come before the objects are built."""

    def remember(cls: type, *args: Any, **kwargs: Any) -> Any:
        made: Any = object.__new__(cls)
        if cls.__module__.startswith("torch.") and not issubclass(cls, torch.optim.lr_scheduler.LRScheduler):
            # An optimizer's first argument would keep its parameters alive.
            _built[made] = ((None, *args[1:]) if isinstance(made, torch.optim.Optimizer) else args), kwargs
        elif _active and issubclass(cls, torch.optim.lr_scheduler.LRScheduler):
            site = _active[-1].count(_api(cls, torch.optim.lr_scheduler, "torch.optim.lr_scheduler"))
            site.unchecked = "schedulers are not replayed"
        return made

    for base in (torch.nn.Module, torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler):
        base.__new__ = staticmethod(remember)


@contextlib.contextmanager
def recording(recorder: Recorder) -> Iterator[None]:
    watch_constructors()
    plain_call, steps = torch.nn.Module._call_impl, _Steps(recorder)

    def call(layer: Any, *args: Any, **kwargs: Any) -> Any:
        return _call_layer(recorder, layer, args, kwargs, lambda: plain_call(layer, *args, **kwargs))

    torch.nn.Module._call_impl = call
    hook = register_optimizer_step_pre_hook(steps.before)
    _active.append(recorder)
    try:
        with recorder:
            yield
    finally:
        _active.pop()
        torch.nn.Module._call_impl = plain_call
        hook.remove()


def _api(cls: type, module: Any, prefix: str) -> str:
    return f"{prefix}.{cls.__name__}" if getattr(module, cls.__name__, None) is cls else cls.__qualname__


def _options(cls: type, args: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
    """The constructor's plain arguments by name, which known differences read."""
    named = dict(zip(list(inspect.signature(cls.__init__).parameters)[1:], args, strict=False)) | kwargs  # type: ignore[misc]
    return {k: v for k, v in named.items() if v is None or isinstance(v, (int, float, str, tuple))}


def _can_rebuild(layer: Any) -> bool:
    """Whether its constructor's arguments still describe it. A copy, or an edited layer, fails this."""
    hooked = layer._forward_hooks or layer._forward_pre_hooks
    if (
        layer not in _built
        or layer._modules
        or hooked
        or getattr(torch.nn, type(layer).__name__, 0) is not type(layer)
    ):
        return False
    described = layer.extra_repr()
    if _rebuilds.get(layer, (None,))[0] != described:
        try:
            with torch.device("meta"):
                twin = type(layer)(*_built[layer][0], **_built[layer][1] | _on_meta(layer))
            same = twin.extra_repr() == described and twin.state_dict().keys() == layer.state_dict().keys()
        except Exception:
            same = False
        _rebuilds[layer] = described, same
    return _rebuilds[layer][1]


def _on_meta(layer: Any) -> dict[str, str]:
    """A twin with real weights would draw from the script's random numbers."""
    return {"device": "meta"} if "device" in _built[layer][1] else {}


def _call_layer(recorder: Recorder, layer: Any, args: Any, kwargs: Any, run: Callable[[], Any]) -> Any:
    if recorder.paused:
        return run()
    arguments, example = WrittenArguments(), None
    with recorder.pause(), contextlib.suppress(Unreplayable):
        composite = isinstance(layer, (torch.nn.Sequential, torch.nn.RNNBase))
        if recorder.whole_layers and not composite and _can_rebuild(layer):
            example = _layer_example(layer, args, kwargs, arguments)
    if example:
        return recorder.observe(
            recorder.count(f"torch.nn.{type(layer).__name__}"), example, arguments.tensors, run
        )
    recorder.in_layer += 1
    try:
        return run()
    finally:
        recorder.in_layer -= 1


def _layer_example(layer: Any, args: Any, kwargs: Any, arguments: WrittenArguments) -> dict[str, Any]:
    if args and isinstance(args[0], torch.Tensor):
        arguments.name(args[0], "x")
    state = layer.state_dict(keep_vars=True)
    weights = [f"{k}={arguments.name(v, k)}" for k, v in state.items() if k != "num_batches_tracked"]
    if getattr(layer, "momentum", 0) is None:
        raise Unreplayable("its result depends on a count of batches")
    buffers = [name for name, _ in layer.named_buffers() if name in arguments.tensors and layer.training]
    body = [
        f"layer = torch.nn.{type(layer).__name__}({arguments.listed(*_built[layer])})",
        f"set_up(own, layer, {', '.join([str(layer.training), *weights])})",
        ", ".join(
            [f"layer({arguments.listed(args, kwargs)})", *(f"weight_of(own, layer, {b!r})" for b in buffers)]
        ),
    ]
    options = _options(type(layer), *_built[layer])
    return {"body": body, "text": body[0].partition(" = ")[2], "layer": True, "options": options}


class _Steps:
    """Keeps a slice of each parameter group, and its gradients over the first steps."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._seen: weakref.WeakKeyDictionary[Any, dict[int, dict[str, Any]]] = weakref.WeakKeyDictionary()

    def before(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        site = self.recorder.count(_api(type(optimizer), torch.optim, "torch.optim"))
        with self.recorder.pause():
            try:
                if optimizer not in _built or not site.api.startswith("torch.") or any(args[1:]) or kwargs:
                    raise Unreplayable("only PyTorch's own optimizers, stepped with no closure, are replayed")
                for number, group in enumerate(optimizer.param_groups[:8]):
                    self._sample(
                        site, optimizer, group, self._seen.setdefault(optimizer, {}).setdefault(number, {})
                    )
            except Unreplayable as reason:
                site.unchecked = str(reason)

    def _sample(self, site: Site, optimizer: Any, group: dict[str, Any], seen: dict[str, Any]) -> None:
        stepped = seen.setdefault("params", [p for p in group["params"] if p.grad is not None])
        if not stepped or len(seen.get("g", ())) >= OPTIMIZER_STEPS or any(p.grad is None for p in stepped):
            return
        if any(p.grad.is_sparse for p in stepped):
            raise Unreplayable("a gradient is sparse")
        share = max(1, OPTIMIZER_ELEMENTS // len(stepped))

        def sliced(tensors: Any) -> Any:
            return torch.cat([tensor.detach().reshape(-1)[:share].cpu() for tensor in tensors])

        if "x" not in seen:
            args, kwargs = _built[optimizer]
            options = dict(
                zip(list(inspect.signature(type(optimizer).__init__).parameters)[2:], args[1:], strict=False)
            )
            options |= {name: value for name, value in kwargs.items() if name != "params"}
            options |= {k: group[k] for k, default in optimizer.defaults.items() if group[k] != default}
            seen |= {"x": sliced(stepped), "g": [], "options": options}
        seen["g"].append(sliced(p.grad for p in stepped))
        arguments = WrittenArguments()
        body = [
            "weight = torch.nn.Parameter(x)",
            f"optimizer = {site.api}([weight], **options)",
            f"take_steps(own, optimizer, weight, g, {len(seen['g'])})",
        ]
        text = f"{site.api}(params, {arguments.listed((), seen['options'])})"
        if arguments.tensors:
            raise Unreplayable("an option is a tensor")
        tensors = {"x": seen["x"], "g": torch.stack(seen["g"])}
        example = {
            "body": body,
            "text": text,
            "options": seen["options"],
            "wrt": [],
            "changed": [],
            "writes": True,
        }
        site.examples[:] = [kept for kept in site.examples if kept is not seen.get("example")]
        self.recorder.store.keep(
            site, example | {"random": False, "on_gpu": False}, tensors, snapshots(tensors)
        )
        seen["example"] = site.examples[-1]
