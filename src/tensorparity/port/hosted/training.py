"""The rest of a hosted model's training step: its optimizer, its scheduler and the user's own `update`."""

from __future__ import annotations

import contextlib
import inspect
import math
import re
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tensorparity.core.values import limits
from tensorparity.engine import weights
from tensorparity.port.hosted import nesting
from tensorparity.port.hosted.dropout import DropoutWatch
from tensorparity.port.hosted.model import HostedModel
from tensorparity.port.shelf import Refusal, stored_by_name

SAMPLED = 256  # elements of each weight, on which a known difference of an optimizer is confirmed
_TIMED_STEPS = 4


class HostedTraining:
    def __init__(self, hosted: HostedModel) -> None:
        self.hosted, self.parts = hosted, hosted.parts
        self.driver, self.models = hosted.driver, hosted.models
        self.history: list[list[dict[str, Any]]] = []  # for each step of a PyTorch optimizer, its groups
        self._rates = self._rate_reader()
        self._schedule_steps = self._optimizer_steps = 0
        self._advance: Any = getattr(self.parts.scheduler, "step", self.parts.scheduler)
        taken = inspect.signature(self._advance).parameters.values() if self._advance else ()
        self._wants_metric = any(p.default is p.empty and p.kind == p.POSITIONAL_OR_KEYWORD for p in taken)

    def update(self, gradients: Mapping[str, Any], scale: float) -> dict[str, Any]:
        """The user's step on the given gradients, which a linear loss hands to any framework."""
        self.hosted.set_training(True)
        trained, rates = self.hosted.trained, self._rates()
        terms = [
            (trained[name].tensor * weights.like(self.driver, trained[name], stored.load()).detach()).sum()
            for name, stored in stored_by_name(gradients).items()
            if name in trained
        ]
        with self._counting_steps():
            if terms:
                self._update(sum(terms[1:], terms[0]) * scale)
        return {"steps": self._optimizer_steps, "rates": rates}

    def schedule_length(self) -> int | None:
        stated = [getattr(self.parts.scheduler, name, None) for name in ("total_steps", "T_max")]
        return next((n for n in (self.parts.total_steps, *stated) if isinstance(n, int) and n > 0), None)

    def follow_schedule(self, length: int) -> dict[str, Any]:
        """The rates of the next `length` steps. It stops early where the scheduler raises."""
        rates, error = [self._rates()], ""
        try:
            while len(rates) < length:
                self._step_scheduler()
                rates.append(self._rates())
        except Exception as failure:
            error = f"{type(failure).__name__}: {failure}"
        return {"rates": np.array(rates, "float64"), "error": error}

    def shake(self, seed: int, roundings: float) -> None:
        """Move each trained weight by up to that many roundings."""
        random = np.random.default_rng(seed)
        for slot in self._distinct_trained():
            array = weights.read(self.driver, slot)
            size = roundings * limits(self.driver.dtype_of(slot.tensor)).eps
            shaken = array + array * (size * (2 * random.random(array.shape, "float32") - 1))
            self.models.assign(slot.tensor, weights.like(self.driver, slot, shaken))

    def free_step(self, inputs: Mapping[str, Any], stretch: float) -> tuple[float, float, float]:
        """The loss, its gradient's norm, and CPU seconds. The update is longer by the share `stretch`."""
        slots, started = self._distinct_trained(), time.process_time()
        with self._training_without_dropout():
            loss = self._loss(self.hosted.call(self.hosted.tensors(inputs)))
            value = float(self.driver.read(loss).item())
            # Taken apart from the update, since one framework clips before its optimizer and one inside it.
            gradients = self.models.gradients(loss, [slot.tensor for slot in slots])
        found = [(s.tensor, g.detach()) for s, g in zip(slots, gradients, strict=True) if g is not None]
        norm = math.sqrt(sum(float(np.square(self.driver.read(g)).sum(dtype="float64")) for _, g in found))
        before = [np.array(weights.read(self.driver, slot)) for slot in slots] if stretch else []
        terms = [(weight * gradient).sum() for weight, gradient in found]
        if terms:
            linear = sum(terms[1:], terms[0])
            self._update(linear - linear.detach() + loss.detach().sum())
        for slot, old in zip(slots, before, strict=False):
            new = weights.read(self.driver, slot)
            self.models.assign(slot.tensor, weights.like(self.driver, slot, new + stretch * (new - old)))
        return value, norm, time.process_time() - started

    def cost(self, inputs: Mapping[str, Any]) -> tuple[float, int | None]:
        """The seconds of a plain step, and the most bytes that the process holds during one."""
        seconds = []
        with contextlib.suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        with self._training_without_dropout():
            for _ in range(1 + _TIMED_STEPS):  # the first may compile
                tensors, started = self.hosted.tensors(inputs), time.perf_counter()
                loss = self._loss(self.hosted.call(tensors))
                self._update(loss)
                self.driver.device_of(loss)  # waits for a card
                seconds.append(time.perf_counter() - started)
        peak = None
        with contextlib.suppress(OSError):
            peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024
        return sum(seconds[1:]) / _TIMED_STEPS, peak

    def _update(self, loss: Any) -> None:
        if self.parts.update is not None:
            self.parts.update(loss)
        else:
            self.driver.backward(loss, self.parts.optimizer)
            self.parts.optimizer.step()
            self.models.zero_grad(self.parts.optimizer)
            self._step_scheduler()
        getattr(self.models, "finish_work", lambda: None)()

    def _step_scheduler(self) -> None:
        self._schedule_steps += 1
        if self._wants_metric:  # one that falls, and stalls for ever longer
            self._advance(1 / self._schedule_steps.bit_length())
        elif self._advance is not None:
            self._advance()

    def _rate_reader(self) -> Callable[[], list[float]]:
        """The optimizer may be the user's own wrapper around the framework's."""
        outer = self.parts.optimizer
        for optimizer in (outer, *getattr(outer, "__dict__", {}).values()):
            with contextlib.suppress(AttributeError, KeyError, TypeError):
                reader = self.models.rate_reader(optimizer)
                reader()
                return reader
        return list

    @contextlib.contextmanager
    def _counting_steps(self) -> Iterator[None]:
        optimizer = self.parts.optimizer
        plain, own = optimizer.step, vars(optimizer).get("step")

        def step(*args: Any, **kwargs: Any) -> Any:
            self._optimizer_steps += 1
            if type(optimizer).__module__.startswith("torch.optim"):
                self.history.append([self._sampled(group) for group in optimizer.param_groups])
            return plain(*args, **kwargs)

        vars(step).update(getattr(own, "__dict__", {}))  # a scheduler looks for its mark there
        optimizer.step = step
        try:
            yield
        finally:
            del optimizer.step
            vars(optimizer).update({"step": own} if own else {})

    def _sampled(self, group: Mapping[str, Any]) -> dict[str, Any]:
        """A group's options, and some of each weight with the gradient that the optimizer gets for it."""
        names = {id(slot.tensor): name for name, slot in reversed(self.hosted.slots.items())}
        stepped = [
            w for w in group["params"] if id(w) in names and w.grad is not None and not w.grad.is_sparse
        ]
        defaults = inspect.signature(type(self.parts.optimizer)).parameters
        return {
            "kind": type(self.parts.optimizer).__name__,
            "options": {
                name: value
                for name, value in group.items()
                if name in defaults and isinstance(value, (int, float, tuple))
                if name == "lr" or value != defaults[name].default
            },
            "weights": {names[id(w)]: [spread(self.driver.read(t)) for t in (w, w.grad)] for w in stepped},
        }

    def _distinct_trained(self) -> list[weights.Slot]:
        return list({id(slot.tensor): slot for slot in self.hosted.trained.values()}.values())

    def _training_without_dropout(self) -> contextlib.AbstractContextManager[None]:
        self.hosted.set_training(True)
        watch = DropoutWatch(self.driver, self.models, str)
        return watch.switched_off(list(self.hosted.layers.values()), listing=False)

    def _loss(self, result: Any) -> Any:
        scalars: dict[str, Any] = {}

        def visit(part: Any, path: str) -> Any:
            if self.driver.is_tensor(part) and self.hosted.is_float(part) and math.prod(part.shape) == 1:
                scalars[path] = part
            return part

        nesting.walk(result, visit, lambda _, keys: keys, lambda part: not nesting.is_container(part))
        if "['loss']" not in scalars and len(scalars) != 1:
            raise Refusal(
                f"a free run needs a loss, and the model returns {len(scalars)} scalar tensors; return just "
                "one, or name one 'loss'. The builder's `forward` can add it"
            )
        return scalars.get("['loss']", next(iter(scalars.values())))


def spread(array: Any) -> Any:
    """A copy of a few elements from all over."""
    return np.array(array.reshape(-1)[:: array.size // SAMPLED | 1][:SAMPLED])
