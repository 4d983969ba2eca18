"""Turns one real call into the examples that are replayed for it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import torch

from tensorparity.audit.recording import frames, sampling
from tensorparity.audit.recording.expressions import dtype_name, is_unchanged, snapshot, tensors_in
from tensorparity.audit.recording.layouts import layout_of

_UNINITIALISED = frozenset("empty empty_like new_empty empty_strided".split())
_INITIALISERS = "torch.nn.init."
_CONVERSIONS = frozenset("to type type_as float half bfloat16 double".split())
Example = dict[str, Any]


def autocast_dtype() -> str:
    on = (kind for kind in ("cuda", "cpu") if torch.is_autocast_enabled(kind))
    return next((str(torch.get_autocast_dtype(kind)).removeprefix("torch.") for kind in on), "")


def sampled(examples: list[Example], tensors: dict[str, Any], results: list[Any]) -> dict[str, Any]:
    """The tensors, or a part of each if they are too large. The examples are made to fit."""
    whole = sampling.Part([example["body"] for example in examples], tensors, sampling.shapes_of(results))
    if not whole.is_too_large:
        return tensors
    part = sampling.cut_down(whole)
    for example, body in zip(examples, part.bodies, strict=True):
        example["body"] = body
        example["sampled"] = f"{sampling.written(part.largest)} of {sampling.written(whole.largest)}"
    return part.tensors


@dataclass
class Taken:
    """A call that is about to be made, and its arguments as they are before it."""

    api: str
    example: Example
    tensors: dict[str, Any]
    has_generator: bool
    before: dict[str, Any] = field(init=False)

    def __post_init__(self) -> None:
        tracked = [name for name, tensor in self.tensors.items() if getattr(tensor, "requires_grad", False)]
        layouts = {name: found for name, tensor in self.tensors.items() if (found := layout_of(tensor))}
        is_in_graph = torch.is_grad_enabled() and not self.api.startswith(_INITIALISERS)
        self.example |= {"wrt": tracked if is_in_graph else [], "layouts": layouts}
        calm = [{"body": self.example.pop("calm")}] if "calm" in self.example else []
        with torch.no_grad():
            kept = sampled([self.example, *calm], self.tensors, [])
            self.before = {name: snapshot(tensor) for name, tensor in kept.items()}
        self._calm: list[str] = calm[0]["body"] if calm else []
        self._versions = {name: _version(tensor) for name, tensor in self.tensors.items()}
        self._state = torch.get_rng_state()

    def changed(self) -> list[str]:
        if "sampled" in self.example:
            return [name for name, tensor in self.tensors.items() if _version(tensor) != self._versions[name]]
        return [name for name, tensor in self.tensors.items() if not is_unchanged(self.before[name], tensor)]

    def examples(self, result: Any, changed: list[str], beside_threads: bool) -> list[Example]:
        name, tensors = self.api.rpartition(".")[2], self.tensors
        drew = not torch.equal(self._state, torch.get_rng_state())
        on_gpu = any(getattr(t, "is_cuda", False) for t in (*tensors.values(), *tensors_in(result)))
        returned = [key for key, tensor in tensors.items() if tensor is result]
        plain: Example = self.example | {
            "changed": [key for key in changed if key not in returned],
            "writes": bool(changed or returned or self.example.get("writes")),
            "random": name in _UNINITIALISED or self.has_generator or (drew and not beside_threads),
            # Only the CPU's generator is watched, and all threads share it.
            "may_vary": on_gpu or drew,
        }
        if changed:  # a write to a view is replayed with its base
            plain["layouts"] = {k: v for k, v in plain["layouts"].items() if k not in changed}
        found = self._as_it_is_read(plain, returned[0], changed) if returned else [plain]
        calm = self._calm or [re.sub(r"\bdropout_p=[\d.e-]+", "dropout_p=0.0", one) for one in plain["body"]]
        if (plain["random"] or plain["may_vary"]) and calm != plain["body"]:
            found += [plain | {"body": calm, "random": False, "may_vary": False}]
        if (dtype := autocast_dtype()) and name not in _CONVERSIONS and _has_cast(tensors, result):
            return [one | extra for one in found for extra in ({"autocast": dtype}, _in_float32(tensors))]
        return found

    def _as_it_is_read(self, plain: Example, name: str, changed: list[str]) -> list[Example]:
        """PyTorch returns the tensor that it has written to. A framework may get just one of them right."""
        frame, by_input = frames.users_frame(), plain | {"body": [*plain["body"], name]}
        if plain["body"][-1] == name:
            return [plain]
        if self.api.startswith(_INITIALISERS) or frames.drops_result(frame):
            return [by_input]
        is_read = name in changed and frames.reads_again(frame, self.tensors[name])
        return [plain, by_input] if is_read else [plain]


def _version(tensor: Any) -> int:
    return int(tensor._version) if isinstance(tensor, torch.Tensor) and not tensor.is_inference() else 0


def _has_cast(tensors: dict[str, Any], result: Any) -> bool:
    floats = [t for t in tensors_in([list(tensors.values()), result]) if t.is_floating_point()]
    return len({tensor.dtype for tensor in floats}) > 1


def _in_float32(tensors: dict[str, Any]) -> Example:
    """The call by itself, which can be compared where a framework has no autocast."""
    narrow = dict.fromkeys(("float16", "bfloat16"), "float32")
    return {"dtypes": {name: narrow.get(dtype_name(t), dtype_name(t)) for name, t in tensors.items()}}
