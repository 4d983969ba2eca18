"""Remembers how PyTorch's layers, optimizers, schedulers and distributions were built."""

from __future__ import annotations

import copy
import functools
import inspect
import sys
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils.weak import WeakIdKeyDictionary

from tensorparity.audit.recording.frames import TORCH

HOMES = {
    torch.nn.Module: "torch.nn",
    torch.optim.Optimizer: "torch.optim",
    torch.optim.lr_scheduler.LRScheduler: "torch.optim.lr_scheduler",
    torch.distributions.Distribution: "torch.distributions",
    torch.distributions.Transform: "torch.distributions",
}
BUILT: Any = WeakIdKeyDictionary()


@dataclass(frozen=True)
class Construction:
    cls: type
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return _parameters(self.cls)

    @property
    def named(self) -> dict[str, Any]:
        return dict(zip(self.parameters, self.args, strict=False)) | self.kwargs

    def changed(self, **values: Any) -> Construction:
        """What was given by position stays so."""
        names = list(self.parameters)[: len(self.args)]
        args = tuple(values.get(name, value) for name, value in zip(names, self.args, strict=False))
        keywords = self.kwargs | {name: value for name, value in values.items() if name not in names}
        return Construction(self.cls, args + self.args[len(args) :], keywords)


@functools.cache
def _parameters(cls: type) -> dict[str, inspect.Parameter]:
    """A recurrent layer passes all on to its base, whose first parameter it fills itself."""
    is_recurrent = issubclass(cls, torch.nn.RNNBase)
    owner: Any = torch.nn.RNNBase if is_recurrent else cls
    found = list(inspect.signature(owner.__init__).parameters.items())[1 + is_recurrent :]
    if cls is torch.nn.RNN:
        found.insert(3, ("nonlinearity", found[3][1].replace(name="nonlinearity", default="tanh")))
    return dict(found)


def class_name(cls: type) -> str:
    """Empty for a class that is not a public one of PyTorch's."""
    homes = (home for base, home in HOMES.items() if issubclass(cls, base))
    return next((f"{h}.{cls.__name__}" for h in homes if vars(sys.modules[h]).get(cls.__name__) is cls), "")


@functools.cache
def watch_constructors() -> None:
    """Must come before the objects are built."""
    for base in HOMES:
        base.__new__ = staticmethod(functools.partial(_new, base))


def _new(base: Any, cls: Any, /, *args: Any, **kwargs: Any) -> Any:
    made = super(base, cls).__new__(cls)
    if not cls.__module__.startswith("torch.") or not class_name(cls):
        return made
    frame = sys._getframe(1)
    if frame.f_back and frame.f_back.f_code is copy._reconstruct.__code__:  # type: ignore[attr-defined]
        if (original := frame.f_back.f_locals["x"]) in BUILT:
            BUILT[made] = BUILT[original]
        return made
    if frame.f_code.co_filename.startswith(TORCH):  # the user is not to be blamed for what PyTorch spells out
        defaults = {name: parameter.default for name, parameter in _parameters(cls).items()}
        kwargs = {k: v for k, v in kwargs.items() if v is not defaults.get(k, ...)}
    kwargs = {name: value for name, value in kwargs.items() if not name.startswith("_")}
    BUILT[made] = Construction(cls, args, kwargs)
    if base is torch.optim.Optimizer:  # its parameters must not be kept alive
        BUILT[made] = BUILT[made].changed(params=None)
    return made
