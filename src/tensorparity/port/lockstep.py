"""Runs a model and its ports side by side. Every step starts from the base's weights, so nothing piles up."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

from tensorparity.core.errors import InputError
from tensorparity.engine.weight_names import Naming
from tensorparity.port.causes import CauseFinder
from tensorparity.port.coverage import Reach
from tensorparity.port.hosts import Hosts
from tensorparity.port.pairing import Port
from tensorparity.port.partings import PortReport
from tensorparity.port.passes import PassJudge
from tensorparity.port.places import Shelved
from tensorparity.port.remote_model import Pass, RemoteModel
from tensorparity.port.schedule import ScheduleCheck, check_schedule
from tensorparity.port.updates import UpdateJudge

_MOST_ACCUMULATED = 256  # batches in one step of the optimizer
_COPIES_ON_DISK = 12  # of the weights, and of gradients


@dataclass
class Lockstep:
    hosts: Hosts
    naming: Naming
    accept: frozenset[str]
    steps: int
    _schedule: ScheduleCheck | None = None
    _fresh: list[RemoteModel] | None = None

    def models(self) -> list[RemoteModel]:
        """The base and the ports, as their builders leave them."""
        if self._fresh is None:
            base, *ports = self._fresh = [self.hosts.build(t) for t in (self.hosts.base, *self.hosts.ports)]
            if len({model.has_optimizer for model in self._fresh}) > 1:
                without = ", ".join(model.name for model in self._fresh if not model.has_optimizer)
                raise InputError(
                    f"every builder must return an optimizer if one does, and that of {without} does not"
                )
            self.naming.require_used(
                [*base.weights, *base.layers], [n for p in ports for n in (*p.weights, *p.layers)]
            )
            size = sum(4 * math.prod(outline.shape) for outline in base.weights.values())
            self.hosts.scratch.require_room(_COPIES_ON_DISK * size)
        return self._fresh

    def run(self, batches: list[Shelved], report: PortReport) -> None:
        base, *models = self.models()
        if self._schedule is None and any(model.has_scheduler for model in (base, *models)):
            self.hosts.progress.now("following the schedule")
            self._schedule, self._fresh = check_schedule(base, models), None
            base, *models = self.models()
        self._fresh = None
        ports = [Port(base, model, self.naming) for model in models]
        if self._schedule:
            self._schedule.add_to(report)
            for port in ports:
                port.takes_updates = all(parting.target != port.name for parting in self._schedule.partings)
        for model in (base, *models):
            self._warmed_up(model)

        @functools.cache
        def twin() -> RemoteModel:
            return self._warmed_up(self.hosts.build(base.target, "wide"))

        causes, reach = CauseFinder(self.hosts, base, self.accept, report), Reach(base, self.naming, report)
        passes = PassJudge(base, twin, ports, causes, reach)
        updates = UpdateJudge(base, twin, ports, causes, report, self.steps)
        self._take_steps(passes, updates, batches)
        passes.conclude()
        if base.has_optimizer:
            updates.conclude()
        else:
            report.not_covered.append("an optimizer, since the builders give none")
        reach.conclude()
        if twin.cache_info().currsize:
            twin().release()

    def _take_steps(self, passes: PassJudge, updates: UpdateJudge, batches: list[Shelved]) -> None:
        base, hosts = passes.base, self.hosts
        state, gradients = base.state(), {}
        count = self.steps if base.has_optimizer else min(self.steps, len(batches))
        for step in range(1, count + 1):
            batch = batches[(step - 1) % len(batches)]
            hosts.progress.now(f"step {step} of {count}: the layers and gradients")
            readings = passes.compare(Pass(step, state, batch, training=True))
            state = state | {
                place.name: stored for place, stored in readings.items() if place.kind == "buffer"
            }
            gradients = {place.name: stored for place, stored in readings.items() if place.kind == "gradient"}
            hosts.progress.now(f"step {step} of {count}: eval mode")
            passes.compare(Pass(step, state, batch, training=False))
            if passes.reach.has_nan:  # it would only spread
                return
            if base.has_optimizer:
                hosts.progress.now(f"step {step} of {count}: the update")
                state = updates.compare(state, gradients)
            hosts.scratch.keep_only(
                [*batches, state, gradients, *(s for owed in updates.owed for s in owed[:2])]
            )
        # An update that accumulates goes on, with the last gradients, until it has taken its steps.
        while (
            gradients
            and base.has_optimizer
            and not updates.is_done
            and any(p.takes_updates for p in passes.ports)
        ):
            if updates.calls >= _MOST_ACCUMULATED * (updates.taken + 1):
                break
            hosts.progress.now(f"update {updates.taken + 1} of {self.steps}")
            state = updates.compare(state, gradients)
            hosts.scratch.keep_only(
                [*batches, state, gradients, *(s for owed in updates.owed for s in owed[:2])]
            )

    def _warmed_up(self, model: RemoteModel) -> RemoteModel:
        if self._schedule and self._schedule.start:
            model.ask("follow_schedule", length=self._schedule.start + 1)
        return model
