"""`RNNCell`, `LSTMCell` and `GRUCell`."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.nn.init import new_parameter
from tensorparity.compat.nn.module import Module, layer
from tensorparity.compat.nn.recurrence import STEPS, State, Weights, projected
from tensorparity.compat.nn.recurrent_layers import mode_of, reset_by_hidden_size


@layer("rnn")
class RNNCellBase(Module):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool,
        num_chunks: int,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.input_size, self.hidden_size, self.bias = input_size, hidden_size, bias
        gates = num_chunks * hidden_size
        self.weight_ih = new_parameter(gates, input_size, device=device, dtype=dtype)
        self.weight_hh = new_parameter(gates, hidden_size, device=device, dtype=dtype)
        for name in ("bias_ih", "bias_hh"):
            self.register_parameter(name, new_parameter(gates, device=device, dtype=dtype) if bias else None)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        reset_by_hidden_size(self)

    def extra_repr(self) -> str:
        text = f"{self.input_size}, {self.hidden_size}" + ("" if self.bias else ", bias=False")
        return text + (", nonlinearity=relu" if getattr(self, "nonlinearity", None) == "relu" else "")


def _one_step(cell: RNNCellBase, mode: str, input: Tensor, state: State | None) -> State:
    for tensor in (input, *(state or ())):
        if tensor.dim() not in (1, 2):
            raise ValueError(f"{cell._get_name()} takes 1 or 2 dimensions, not {tensor.dim()}")
    if input.dim() == 1:
        batch = _one_step(cell, mode, input.unsqueeze(0), state and tuple(h.unsqueeze(0) for h in state))
        return tuple(part.squeeze(0) for part in batch)
    shapes = [(input._shape[0], cell.hidden_size)] * (1 + (mode == "LSTM"))
    state = state or tuple(input.new_zeros(shape) for shape in shapes)
    if (found := [part._shape for part in state]) != shapes:
        raise RuntimeError(f"expected a hidden state of shapes {shapes}, not {found}")
    weights = Weights(cell.weight_ih, cell.weight_hh, cell.bias_ih, cell.bias_hh)
    return STEPS[mode](projected(mode, input, weights), state, weights)


@layer("rnn")
class RNNCell(RNNCellBase):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 1, device, dtype)
        self.nonlinearity = nonlinearity

    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        return _one_step(self, mode_of(self.nonlinearity), input, None if hx is None else (hx,))[0]


@layer("rnn")
class LSTMCell(RNNCellBase):
    def __init__(
        self, input_size: int, hidden_size: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 4, device, dtype)

    def forward(self, input: Tensor, hx: State | None = None) -> State:
        return _one_step(self, "LSTM", input, None if hx is None else tuple(hx))


@layer("rnn")
class GRUCell(RNNCellBase):
    def __init__(
        self, input_size: int, hidden_size: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 3, device, dtype)

    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        return _one_step(self, "GRU", input, None if hx is None else (hx,))[0]
