"""Records a layer of `torch.nn` as one call: its constructor with its present settings, and its weights."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from typing import Any

import torch
from torch.utils.weak import WeakIdKeyDictionary

from tensorparity.audit.quotas import CALL_ELEMENTS
from tensorparity.audit.recording.constructors import BUILT, Construction, class_name
from tensorparity.audit.recording.examples import Example
from tensorparity.audit.recording.expressions import WrittenArguments, tensors_in
from tensorparity.audit.recording.recorder import Recorder

_CONTAINERS = (torch.nn.Sequential, torch.nn.DataParallel)
_present: Any = WeakIdKeyDictionary()


def call_layer(recorder: Recorder, layer: Any, args: Any, kwargs: Any, run: Callable[[], Any]) -> Any:
    """One that cannot be rebuilt is recorded as the layers and functions that it calls."""
    if recorder.is_paused or not recorder.whole_layers or layer not in BUILT or recorder.is_transformed():
        return run()
    built = None
    with recorder.pause(), contextlib.suppress(Exception):
        built = _as_it_is_now(layer) if _is_plain(layer, tensors_in([args, kwargs])) else None
    if built is None:
        return run()
    recorder.aliases.read([args, kwargs])
    site = recorder.count(class_name(type(layer)))
    return recorder.observe(site, lambda arguments: _example(layer, built, args, kwargs, arguments), run)


def held_by(model: Any) -> list[str]:
    """Patterns for the cases on whether an optimizer is also given the model's constants."""
    found = []
    for layer in model.modules():
        constants = {k: v for k, v in (vars(layer) | layer._buffers).items() if isinstance(v, torch.Tensor)}
        names = [name for name, value in constants.items() if value.is_floating_point()]
        if class_name(type(layer)):
            found += [f"nn.{type(layer).__name__}-holds-{name}" for name in names]
        elif any(not name.startswith("_") for name in names):
            found += ["plain_tensors_are_not_parameters"]
    return sorted(set(found))


def _is_plain(layer: Any, inputs: list[Any]) -> bool:
    parts = list(layer.modules())
    is_too_large = len(parts) > 1 and sum(math.prod(p.shape) for p in layer.parameters()) > CALL_ELEMENTS
    return not (
        isinstance(layer, _CONTAINERS)
        or (is_too_large and not isinstance(layer, torch.nn.MultiheadAttention))
        or getattr(layer, "momentum", 0) is None  # its result depends on a count of batches
        or any(tensor.is_meta for tensor in inputs)
        or any(part._forward_hooks or part._forward_pre_hooks or "forward" in vars(part) for part in parts)
        or any(part.training != layer.training for part in parts)
    )


def _settings(layer: Any) -> dict[tuple[str, str], Any]:
    found: dict[tuple[str, str], Any] = {}
    for path, part in layer.named_modules():
        plain = {k: v for k, v in vars(part).items() if k[0] != "_" and k != "training" and _is_setting(v)}
        shapes = {k: v if v is None else v.shape for k, v in (part._parameters | part._buffers).items()}
        found |= {(path, name): value for name, value in (plain | {"": (type(part), shapes)}).items()}
    return found


def _is_setting(value: Any) -> bool:
    return value is None or isinstance(value, (int, float, str, tuple, list)) or callable(value)


def _as_it_is_now(layer: Any) -> Construction | None:
    """Arguments that build its equal, with the attributes that were set since."""
    built, settings = BUILT[layer], _settings(layer)
    buffers = {k: v for k, v in layer._buffers.items() if k in built.parameters}
    built = built.changed(**{k: v for k, v in buffers.items() if v is not None or k in built.named})
    if layer not in _present or _present[layer][0] != settings:
        first = _settings(_twin(built))
        names = [name for name in built.parameters if first.get(("", name)) != settings.get(("", name))]
        edits = {name: getattr(layer, name) for name in names}
        second = _settings(_twin(built.changed(**edits))) if edits else first
        _present[layer] = settings, edits if all(settings.get(k) == v for k, v in second.items()) else None
    return None if _present[layer][1] is None else built.changed(**_present[layer][1])


def _twin(built: Construction) -> Any:
    """With real weights it would draw from the script's random numbers."""
    built = built.changed(device="meta") if "device" in built.named else built
    with torch.device("meta"):
        return built.cls(*built.args, **built.kwargs)


def _example(layer: Any, built: Construction, args: Any, kwargs: Any, arguments: WrittenArguments) -> Example:
    if args and isinstance(args[0], torch.Tensor):
        arguments.name(args[0], "x")
    state = {k: v for k, v in layer.state_dict(keep_vars=True).items() if k != "num_batches_tracked"}
    names = {key: arguments.name(weight, _identifier(key)) for key, weight in state.items()}
    passed = {key for key in layer._buffers if key in built.parameters}
    weights = ", ".join(f"{key!r}: {None if key in passed else name}" for key, name in names.items())
    buffers = [key for key in layer._buffers if key in names and key not in passed and layer.training]
    results = [
        f"layer({arguments.listed(args, kwargs)})",
        *(f"weight_of(own, layer, {b!r})" for b in buffers),
    ]
    rest = [f"set_up(own, layer, {layer.training}, {{{weights}}})", ", ".join(results)]
    text = arguments.constructed(built)
    arguments.without_dropout = True
    options = {k: v for k, v in built.named.items() if v is None or isinstance(v, (int, float, str, tuple))}
    return {
        "body": [f"layer = {text}", *rest],
        "calm": [f"layer = {arguments.constructed(built)}", *rest],
        "text": text,
        "layer": True,
        "options": options,
    }


def _identifier(key: str) -> str:
    return key.replace(".", "_")
