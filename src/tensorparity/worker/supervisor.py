"""Keeps a worker answering: starts it, restarts it, and tells a framework's crash from a fault of ours."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from tensorparity.worker.process import Launch, Limits, WorkerDied, WorkerProcess
from tensorparity.worker.protocol import Observation, Program, pack

Answer = TypeVar("Answer")
_START_SECONDS = 1800  # includes the wait for another worker that is building Jittor's core
_BATCHES_PER_PROCESS = 1500  # every loaded kernel stays mapped, and the system limits a process's mappings
_SPARED = Observation("not_run", "an earlier input has stopped the worker")


class Unavailable(Exception):
    """The worker cannot start."""


class RequestFailed(Exception):
    """The function that `Worker.ask` ran has raised, or has ended its process."""


@dataclass(frozen=True, eq=False)
class Call:
    program: Program
    inputs: Mapping[str, Any]
    wrt: Sequence[str] = ()  # the inputs to differentiate for
    group: Hashable = None  # once a call has ended the worker, the rest of its group is not run
    patience: float | None = None  # seconds, in place of the usual limit, for a call that is known to hang


class Worker:
    def __init__(self, launch: Launch, limits: Limits) -> None:
        self.launch, self.limits = launch, limits
        self.facts: dict[str, Any] = {}
        self.kernels_compiled = 0
        self._process: WorkerProcess | None = None
        self._greeted = False
        self._batches = 0

    def spawn(self) -> WorkerProcess:
        """Start the process without waiting for it, so that several can start at once."""
        if self._process is None:
            try:
                self._process = WorkerProcess(self.launch, self.limits)
            except OSError as error:
                raise Unavailable(f"cannot start a worker: {error}") from None
            self._greeted, self._batches = False, 0
        return self._process

    def ready(self) -> WorkerProcess:
        # Jittor exits on the import that rebuilds its utilities, and wants to be started again.
        for retries_left in (2, 1, 0):
            process = self.spawn()
            if self._greeted:
                break
            try:
                greeting = process.receive(_START_SECONDS)
            except WorkerDied as death:
                last_words = process.log.decode(errors="replace").strip().rpartition("\n")[2]
                greeting = {"unavailable": f"the worker ended as it started ({death}): {last_words}"}
                if retries_left:
                    self.stop()
                    continue
            if "unavailable" in greeting:
                self.stop()
                raise Unavailable(greeting["unavailable"])
            self.facts, self._greeted = greeting["facts"], True
            process.pid = greeting["pid"]
        return process

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.stop()

    def renew(self) -> None:
        """The next call gets memory that no call has touched."""
        if self._process is None or not self._process.replace_fork():
            self.stop()

    def ask(self, function: Callable[..., Answer], /, **arguments: Any) -> Answer:
        """`function(driver, **arguments)`, in the worker. Both ways take plain data, arrays included."""
        process = self.ready()
        process.send(
            {"module": function.__module__, "function": function.__name__, "arguments": pack(arguments)}
        )
        try:
            reply, _ = self._receive(process)
        except BaseException:
            self.stop()
            raise
        if "answer" not in reply:
            raise RequestFailed(f"{reply['status']} {reply['message']}")
        answer: Answer = reply["answer"]
        return answer

    def run(self, calls: Sequence[Call]) -> list[Observation]:
        """One observation for each call, whatever becomes of the process."""
        if self._batches >= _BATCHES_PER_PROCESS:
            self._batches = 0
            self.renew()
        seen: dict[Call, Observation] = {}
        retried: set[Call] = set()
        pending = deque(calls)
        while pending:
            try:
                last = self._run_until_trouble(pending, seen)
            except Unavailable as error:
                return [seen.get(call) or Observation("fault", str(error)) for call in calls]
            except BaseException:
                self.stop()  # its unread replies would be taken for the next batch's
                raise
            if last is None:
                break
            status = (seen[last].gradient or seen[last]).status
            if status in ("fault", "timeout") and last not in retried and last.patience is None:
                retried.add(last)
                pending.appendleft(last)
                continue
            for call in list(pending):
                if status in ("fault", "timeout") or (last.group is not None and call.group == last.group):
                    pending.remove(call)
                    seen[call] = _SPARED
        return [seen[call] for call in calls]

    def _run_until_trouble(self, pending: deque[Call], seen: dict[Call, Observation]) -> Call | None:
        """Returns the call after which the rest of the batch must be sent again, if there is one."""
        process = self.ready()
        self._batches += 1
        process.send(_batch(pending))
        while pending:
            process.let_replies_gather(len(pending))
            call = pending.popleft()
            seen[call], spoiled = self._observe(process, call.patience)
            if call.wrt and seen[call].status == "returned":
                seen[call].gradient, spoiled = self._observe(process, call.patience)
            if spoiled:
                return call
        return None

    def _observe(self, process: WorkerProcess, seconds: float | None) -> tuple[Observation, bool]:
        reply, spoiled = self._receive(process, seconds)
        return Observation(**reply), spoiled

    def _receive(self, process: WorkerProcess, seconds: float | None = None) -> tuple[dict[str, Any], bool]:
        """A reply, and whether the process that gave it is gone."""
        try:
            reply = process.receive(seconds)
        except WorkerDied as death:
            reply = {"status": death.status, "message": str(death), "restart": True}
        self.kernels_compiled += reply.pop("kernels", 0)
        if "pid" in reply:  # a new fork has taken the place of one that crashed
            process.pid = reply.pop("pid")
            return reply, True
        if spoiled := reply.pop("restart", False) or reply.get("status") == "fault":
            self.stop()
        return reply, spoiled


def _batch(calls: Sequence[Call]) -> dict[str, Any]:
    programs = {program: index for index, program in enumerate(dict.fromkeys(c.program for c in calls))}
    inputs = {id(call.inputs): call.inputs for call in calls}
    position = {key: index for index, key in enumerate(inputs)}
    return {
        "programs": [vars(program) for program in programs],
        "inputs": [pack(dict(arguments)) for arguments in inputs.values()],
        "calls": [(programs[call.program], position[id(call.inputs)], list(call.wrt)) for call in calls],
    }
