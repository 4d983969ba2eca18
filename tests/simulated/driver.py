"""The real driver, with the default device set as on a card."""

import os

import torch
from torch.utils import _pytree as tree
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

from tensorparity.adapters.torch import driver as real
from tensorparity.adapters.torch.driver import *  # noqa: F403

_setup_privateuseone_for_python_backend("simulated")
DEVICE = torch.device("simulated:0")
aten = torch.ops.aten
MAY_MIX = {aten.copy_, aten._to_copy, aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
OWNER = os.getpid()


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, held):
        if os.getpid() != OWNER:
            raise RuntimeError("a forked process cannot use the device")
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, held.stride(), held.storage_offset(), dtype=held.dtype, device=DEVICE
        )
        torch._C._set_conj(tensor, held.is_conj())
        torch._C._set_neg(tensor, held.is_neg())
        tensor.held = held
        return tensor

    def numpy(self, force=False):
        if not force:
            raise TypeError("a tensor on the device must be copied to the CPU first")
        return self.cpu().numpy(force=True)

    def tolist(self):
        return self.cpu().tolist()

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return run_on_the_cpu(operator, args, kwargs or {})


class Factories(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        return run_on_the_cpu(operator, args, kwargs or {})


def run_on_the_cpu(operator, args, kwargs):
    tensors = [value for value in tree.tree_leaves((args, kwargs)) if isinstance(value, torch.Tensor)]
    there = any(isinstance(tensor, OnDevice) for tensor in tensors)
    asked = kwargs.get("device")
    if not there and (asked is None or asked.type != DEVICE.type):
        return operator(*args, **kwargs)
    here = any(tensor.ndim and not isinstance(tensor, OnDevice) for tensor in tensors)
    if there and here and operator.overloadpacket not in MAY_MIX:
        raise RuntimeError(f"{operator} got tensors on two devices")
    own_args, own_kwargs = tree.tree_map_only(OnDevice, lambda tensor: tensor.held, (args, kwargs))
    result = operator(*own_args, **own_kwargs | ({"device": torch.device("cpu")} if asked else {}))
    if (asked and asked.type == "cpu") or (operator is aten.copy_.default and type(args[0]) is not OnDevice):
        return result
    result = tree.tree_map_only(torch.Tensor, OnDevice, result)
    return return_and_correct_aliasing(operator, args, kwargs, result) if there else result


# Off the CPU, PyTorch's recurrent layers call these fused cells.
CELLS = torch.library.Library("aten", "IMPL")


def lstm_cell(from_input, from_state, memory, input_bias=None, state_bias=None):
    gates = from_input + from_state + (0 if input_bias is None else input_bias + state_bias)
    admit, keep, candidate, emit = gates.chunk(4, 1)
    memory = keep.sigmoid() * memory + admit.sigmoid() * candidate.tanh()
    return emit.sigmoid() * memory.tanh(), memory, gates


def gru_cell(from_input, from_state, state, input_bias=None, state_bias=None):
    if input_bias is not None:
        from_input, from_state = from_input + input_bias, from_state + state_bias
    reset, keep, _ = (from_input + from_state).sigmoid().chunk(3, 1)
    candidate = (from_input.chunk(3, 1)[2] + reset * from_state.chunk(3, 1)[2]).tanh()
    return keep * state + (1 - keep) * candidate, from_input


CELLS.impl("_thnn_fused_lstm_cell", lstm_cell, "AutogradPrivateUse1")
CELLS.impl("_thnn_fused_gru_cell", gru_cell, "AutogradPrivateUse1")


def start(device):
    # torch.tensor() builds on the CPU and moves the result where no dispatch mode sees it.
    torch._C._set_only_lift_cpu_tensors(True)
    Factories().__enter__()
    real.use_by_default(DEVICE)
    return real.start("cpu")
