"""Records optimizers, whose state builds up over steps, and the clipping of their gradients."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.utils.weak import WeakIdKeyDictionary

from tensorparity.audit.quotas import OPTIMIZER_ELEMENTS, OPTIMIZER_STEPS, SAMPLE_ELEMENTS
from tensorparity.audit.recording.constructors import BUILT, class_name
from tensorparity.audit.recording.examples import Example
from tensorparity.audit.recording.expressions import Unreplayable, WrittenArguments, is_unchanged, snapshot
from tensorparity.audit.recording.recorder import Recorder
from tensorparity.audit.recording.store import Site

_GROUPS = 8
_CLIPPED = 16


@dataclass
class GroupSteps:
    """A slice of one parameter group, and its gradients over the first steps."""

    parameters: list[Any]
    start: Any = None
    gradients: list[Any] = field(default_factory=list)
    example: Example = field(default_factory=dict)

    def sliced(self, tensors: Any) -> Any:
        share = max(1, OPTIMIZER_ELEMENTS // len(self.parameters))
        return torch.cat([tensor.detach().reshape(-1)[:share].cpu() for tensor in tensors])


@dataclass
class OptimizerSteps:
    groups: dict[int, GroupSteps] = field(default_factory=dict)
    steps: int = 0
    passes: int = 1  # of backward, whose gradients the coming step adds up


class Optimizers:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._optimizers: Any = WeakIdKeyDictionary()

    @contextlib.contextmanager
    def counting_passes(self) -> Iterator[None]:
        """Around a backward pass."""
        watched = []
        for optimizer in [one for one in list(BUILT) if isinstance(one, torch.optim.Optimizer)]:
            seen = self._optimizers.setdefault(optimizer, OptimizerSteps())
            groups = getattr(optimizer, "param_groups", ()) if seen.steps < OPTIMIZER_STEPS else ()
            held = (p for group in groups for p in group["params"] if p.grad is not None)
            weight = next((p for p in held if not p.grad.is_sparse and p.grad.any()), None)
            if weight is None:
                seen.passes = 1
            else:
                watched.append((seen, weight, snapshot(weight.grad)))
        yield
        for seen, weight, before in watched:
            seen.passes += weight.grad is not None and not is_unchanged(before, weight.grad)

    def stepped(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        """The user's own optimizers are recorded as the calls that they make."""
        if self.recorder.is_paused or not type(optimizer).step.__module__.startswith("torch."):
            return
        site = self.recorder.count(class_name(type(optimizer)) or type(optimizer).__qualname__)
        with self.recorder.pause(), self.recorder.guard(site), torch.no_grad():
            if optimizer not in BUILT or isinstance(optimizer, torch.optim.LBFGS):
                raise Unreplayable("only PyTorch's own optimizers that take one gradient a step are replayed")
            seen = self._optimizers.setdefault(optimizer, OptimizerSteps())
            seen.steps += 1
            for number, group in enumerate(optimizer.param_groups[:_GROUPS]):
                if stepped := [p for p in group["params"] if p.grad is not None]:
                    kept = seen.groups.setdefault(number, GroupSteps(stepped))
                    self._sample(site, optimizer, group, kept, seen.passes)
            if len(optimizer.param_groups) > _GROUPS:
                self.recorder.mark(site, note=f"only its first {_GROUPS} groups were kept")

    def _sample(self, site: Site, optimizer: Any, group: Any, kept: GroupSteps, passes: int) -> None:
        rate = float(group.get("initial_lr", group["lr"]))  # a warm-up starts at 0, where no step shows
        gradients = [p.grad for p in kept.parameters]
        if not rate or len(kept.gradients) >= OPTIMIZER_STEPS or any(g is None for g in gradients):
            return
        if any(gradient.is_sparse for gradient in gradients):
            raise Unreplayable("a gradient is sparse")
        kept.start = kept.sliced(kept.parameters) if kept.start is None else kept.start
        kept.gradients.append(kept.sliced(gradients))
        arguments, settings = WrittenArguments(), group | {"lr": rate}
        usual = {name: value for name, value in optimizer.defaults.items() if settings[name] != value}
        options = {name: value for name, value in BUILT[optimizer].named.items() if name != "params"}
        options |= {name: settings[name] for name in usual}
        text = f"{site.api}(params, {arguments.listed((), options)})"
        grouped = f"[in_group(weight, options, {list(usual)})], **options | {arguments.text(usual)}"
        if arguments.tensors:
            raise Unreplayable("an option is a tensor")
        body = [
            "weight = torch.nn.Parameter(x)",
            f"optimizer = {site.api}({grouped if usual else '[weight], **options'})",
            f"take_steps(own, optimizer, weight, g, {len(kept.gradients)}, {passes})",
        ]
        site.examples[:] = [one for one in site.examples if one is not kept.example]
        kept.example = {"body": body, "text": text, "options": options, "passes": passes, "writes": True}
        self.recorder.store.keep(site, [kept.example], {"x": kept.start, "g": torch.stack(kept.gradients)})


def clipping(api: str, parameters: list[Any], args: Any, kwargs: Any, arguments: WrittenArguments) -> Example:
    """Of many gradients a slice of the largest is kept, scaled to the norm of all."""
    whole = [p.grad.detach() for p in parameters if p.grad is not None]
    largest = sorted(whole, key=lambda gradient: -gradient.numel())[:_CLIPPED]
    kept, example = whole, {}
    if len(whole) > _CLIPPED or sum(gradient.numel() for gradient in whole) > SAMPLE_ELEMENTS:
        kept = [gradient.reshape(-1)[: SAMPLE_ELEMENTS // _CLIPPED] for gradient in largest]
        if api.endswith("norm_") and (norm := torch.nn.utils.get_total_norm(kept)):
            scale = torch.nn.utils.get_total_norm(whole) / norm
            kept = [gradient * scale for gradient in kept]
        example["sampled"] = f"{len(kept)} slices of {len(whole)} gradients"
    body = [
        f"weights = with_gradients(torch, {arguments.text([gradient.clone() for gradient in kept])})",
        f"norm = {api}(weights, {arguments.listed(args, kwargs)})",
        "norm, gradients_of(weights)",
    ]
    return example | {"body": body, "text": body[1].partition(" = ")[2], "writes": True}
