"""Records a scheduler with all the steps that it has taken."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.utils.weak import WeakIdKeyDictionary

from tensorparity.audit.quotas import SCHEDULE_STEPS
from tensorparity.audit.recording.constructors import BUILT, Construction, class_name
from tensorparity.audit.recording.examples import Example
from tensorparity.audit.recording.expressions import Unreplayable, Verbatim, WrittenArguments
from tensorparity.audit.recording.recorder import Recorder


@dataclass
class Schedule:
    built: Construction
    starts: list[float]  # the rate of each group
    factors: list[float] = field(default_factory=list)  # of the first group, at each step
    given: list[list[float]] = field(default_factory=list)  # to each step
    example: Example = field(default_factory=dict)

    def write(self) -> None:
        built = self.built.changed(last_epoch=-1) if "last_epoch" in self.built.named else self.built
        shown = built.changed(lr_lambda=Verbatim("...")) if "lr_lambda" in built.named else built
        text = WrittenArguments().constructed(shown)
        call = text.replace("...", f"tabled({self.factors})") if shown is not built else text
        groups = ", ".join(f"{{'params': [torch.nn.Parameter(x * 1)], 'lr': {r}}}" for r in self.starts)
        steps = WrittenArguments().text(self.given) if any(self.given) else f"[[]] * {len(self.given)}"
        body = [
            f"optimizer = torch.optim.SGD([{groups}], {self.starts[0]}, 0.9)",
            f"rates(optimizer, {call}, {steps})",
        ]
        self.example |= {"body": body, "text": text, "writes": True}


class Schedules:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._schedules: Any = WeakIdKeyDictionary()
        self._unwritten: dict[int, Schedule] = {}
        recorder.before_saving.append(self._write)

    def step(self, scheduler: Any, args: Any, kwargs: Any, run: Callable[[], Any]) -> Any:
        site = self.recorder.count(class_name(type(scheduler)) or type(scheduler).__qualname__)
        with self.recorder.pause():
            with self.recorder.guard(site):
                if scheduler not in self._schedules:
                    self._schedules[scheduler] = schedule = _started(scheduler)
                    self.recorder.store.keep(site, [schedule.example], {"x": torch.zeros(1)})
            result = run()
            with self.recorder.guard(site):
                if (known := self._schedules.get(scheduler)) and len(known.given) < SCHEDULE_STEPS:
                    given = [value for value in (*args, *kwargs.values()) if value is not None]
                    known.given.append([value if type(value) is int else float(value) for value in given])
                    known.factors.append(_factor(scheduler, known.starts))
                    self._unwritten[id(known)] = known
                elif known:
                    self.recorder.mark(site, note=f"only its first {SCHEDULE_STEPS} steps were kept")
        return result

    def _write(self) -> None:
        while self._unwritten:
            self._unwritten.popitem()[1].write()


def _started(scheduler: Any) -> Schedule:
    if scheduler not in BUILT or type(scheduler) is torch.optim.lr_scheduler.MultiplicativeLR:
        raise Unreplayable("its rule is the script's own code")
    starts = [float(group.get("initial_lr", group["lr"])) for group in scheduler.optimizer.param_groups]
    built = BUILT[scheduler].changed(optimizer=Verbatim("optimizer"))
    schedule = Schedule(built, starts, [_factor(scheduler, starts)])
    schedule.write()
    return schedule


def _factor(scheduler: Any, starts: list[float]) -> float:
    return float(scheduler.optimizer.param_groups[0]["lr"]) / (starts[0] or 1)
