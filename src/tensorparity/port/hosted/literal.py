"""Predicts what a literal port would give: PyTorch's model, with some calls answered by the other framework.

The pass runs in a thread of PyTorch's worker, and waits while each such call goes to the other's worker.
"""

from __future__ import annotations

import inspect
import queue
import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tensorparity.core.protocols import Driver
from tensorparity.port.hosted.source_lines import calling_line
from tensorparity.worker.library import mapped

_OPERATORS = {"truediv": "div", "floordiv": "floor_divide", "mod": "remainder"}


class Conversation:
    """Each `reply` gives the work's next `question`, and at last its `result`."""

    def __init__(self, work: Callable[[Callable[[Any], Any]], Any]) -> None:
        self._replies: queue.Queue[Any] = queue.Queue()
        self.turns: queue.Queue[dict[str, Any]] = queue.Queue()

        def run() -> None:
            result = None
            try:
                result = work(self._ask)
            finally:
                self.turns.put({"result": result})

        threading.Thread(target=run, daemon=True).start()

    def reply(self, answer: Any) -> dict[str, Any]:
        self._replies.put(answer)
        return self.turns.get()

    def _ask(self, question: Any) -> Any:
        self.turns.put({"question": question})
        if (answer := self._replies.get()) is None:
            raise RuntimeError("the other framework does not take this call")
        return answer


def literal_mode(
    driver: Driver, calls: list[tuple[str, str]], spelled_out: bool, ask: Callable[[Any], Any]
) -> Any:
    """PyTorch only. `calls` are APIs, each with the line that calls it."""
    torch = driver.MODULE
    wanted = {(_plain_name(api), line): api for api, line in calls}

    def elsewhere(api: str, args: Any, kwargs: Any) -> Any:
        tensors: list[Any] = []
        replies: list[Any] = []

        def written(value: Any) -> Any:
            if driver.is_tensor(value):
                tensors.append(value)
                return np.array(driver.read(value))
            if isinstance(value, slice):
                return {"$slice": [value.start, value.stop, value.step]}
            return {"$name": str(value)} if isinstance(value, torch.dtype) or value is ... else value

        call = {"api": api, "args": mapped(written, list(args)), "kwargs": mapped(written, kwargs)}

        def forward(_: Any, *given: Any) -> Any:
            replies.append(ask(call))
            for tensor, array in zip(given, replies[0]["inputs"], strict=True):
                if not tensor.requires_grad:  # such as running statistics
                    tensor.copy_(torch.tensor(array).reshape(tensor.shape))
            return tuple(torch.tensor(array) for array in replies[0]["results"])

        def backward(_: Any, *cotangents: Any) -> Any:
            weights = [np.array(driver.read(c)) for c in cotangents if c.is_floating_point()]
            wrt = [i for i, tensor in enumerate(tensors) if tensor.requires_grad]
            found = dict(zip(wrt, ask(call | {"wrt": wrt, "cotangents": weights}), strict=True))
            return tuple(
                None if found.get(i) is None else torch.tensor(found[i]).reshape(tensor.shape)
                for i, tensor in enumerate(tensors)
            )

        steps = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
        results = type("Elsewhere", (torch.autograd.Function,), steps).apply(*tensors)  # type: ignore[attr-defined]
        return results[0] if replies[0]["single"] else results

    def intercept(_: Any, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        api = wanted.get((_plain_name(getattr(function, "__name__", "")), calling_line()))
        if api is None:
            return function(*args, **kwargs or {})
        return elsewhere(api, args, _as_written(function, kwargs or {}, spelled_out))

    return type("Literal", (torch.overrides.TorchFunctionMode,), {"__torch_function__": intercept})()


def _plain_name(api: str) -> str:
    name = api.rpartition(".")[2].strip("_")
    return _OPERATORS.get(name, name)


def _as_written(function: Any, kwargs: Mapping[str, Any], spelled_out: bool) -> dict[str, Any]:
    """A function in Python passes on all its keywords. Its caller may have `spelled_out` defaults, or not."""
    known = inspect.signature(function).parameters if inspect.isfunction(function) else {}
    plain = (type(None),) if spelled_out else (int, float, str, type(None))
    return {
        name: value
        for name, value in kwargs.items()
        if not (name in known and isinstance(value, plain) and value == known[name].default)
    }


def call_as_written(
    driver: Driver, api: str, args: Any, kwargs: Any, wrt: Any = (), cotangents: Any = None
) -> Any:
    """In the other framework's worker: the call's results, or with `cotangents` its gradients."""
    tensors: list[Any] = []

    def built(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            tensors.append(driver.make(value, value.dtype.name, False))
            return tensors[-1]
        if isinstance(value, dict) and "$slice" in value:
            return slice(*value["$slice"])
        if isinstance(value, dict) and "$name" in value:
            return getattr(driver.MODULE, value["$name"].removeprefix("torch."), ...)
        if isinstance(value, dict):
            return {key: built(item) for key, item in value.items()}
        return type(value)(map(built, value)) if isinstance(value, (list, tuple)) else value

    args, kwargs = built(args), built(kwargs)
    home, _, name = api.rpartition(".")
    if home == "torch.Tensor":
        function = getattr(args.pop(0), name)
    else:
        function = driver.FUNCTIONAL if home == "torch.nn.functional" else driver.MODULE
        for part in [name] if home == "torch.nn.functional" else api.split(".")[1:]:
            function = getattr(function, part)

    def run() -> Any:
        try:
            return function(*args, **kwargs)
        except TypeError:  # by then the user's positional arguments may have become keywords
            return function(*args, *kwargs.values())

    def listed(result: Any) -> list[Any]:
        return [result] if driver.is_tensor(result) else list(result)

    if cotangents is None:
        result = run()
        return {
            "single": driver.is_tensor(result),
            "results": [np.array(driver.read(part)) for part in listed(result)],
            "inputs": [np.array(driver.read(tensor)) for tensor in tensors],
        }
    gradients = driver.gradients(
        lambda *_: [part for part in listed(run()) if "float" in driver.dtype_of(part)],
        [tensors[i] for i in wrt],
        lambda _: [driver.make(array, array.dtype.name, False) for array in cotangents],
    )
    return [None if gradient is None else np.array(driver.read(gradient)) for gradient in gradients]


def steps_as_written(driver: Driver, history: list[list[dict[str, Any]]]) -> dict[str, Any]:
    """In the other framework's worker: where its optimizer of the same name takes the sampled weights."""
    from tensorparity.engine.weights import models_of

    models, after = models_of(driver), {}
    for steps in zip(*history, strict=True):
        for name, (start, _) in steps[-1]["weights"].items():
            weight = driver.make(start, start.dtype.name, False)
            models.track(weight)
            optimizer = getattr(driver.MODULE.optim, steps[0]["kind"])([weight], **steps[0]["options"])
            for step in (step for step in steps if name in step["weights"]):
                before, gradient = (
                    driver.make(a, a.dtype.name, False).detach() for a in step["weights"][name]
                )
                models.assign(weight, before)
                optimizer.param_groups[0]["lr"] = step["options"]["lr"]
                models.zero_grad(optimizer)
                driver.backward((weight * gradient).sum(), optimizer)
                optimizer.step()
            after[name] = np.array(driver.read(weight))
    return after
