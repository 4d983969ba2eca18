"""A machine without a GPU cannot fall back from one, so a tensor subclass stands for a second device."""

import torch

from planted import torch_bugs  # noqa: F401
from planted.registry import plant
from tensorparity.adapters.torch import driver as real
from tensorparity.adapters.torch.driver import *  # noqa: F403

SIMULATED = "simulated:0"
_started = {}


class OnSimulatedDevice(torch.Tensor):
    pass


def start(device):
    _started["device"] = device
    plant(real.MODULE, real.FUNCTIONAL)
    return real.start("cpu")


def make(array, dtype, strided):
    tensor = real.make(array, dtype, strided)
    return tensor.as_subclass(OnSimulatedDevice) if _started["device"] == SIMULATED else tensor


def device_of(tensor):
    return SIMULATED if isinstance(tensor, OnSimulatedDevice) else real.device_of(tensor)
