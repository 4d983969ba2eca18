"""Adapters for real frameworks with one planted fault, which the variable PLANTED_BUG names."""

from dataclasses import replace

from tensorparity.adapters import Adapter, jittor, paddle, torch


def _planted(adapter: Adapter, framework: str) -> Adapter:
    return replace(adapter, package=f"planted.on_{framework}", like=framework)


TORCH = _planted(torch.ADAPTER, "torch")
PADDLE = _planted(paddle.ADAPTER, "paddle")
JITTOR = _planted(jittor.ADAPTER, "jittor")
