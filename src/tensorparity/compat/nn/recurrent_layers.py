"""`RNN`, `LSTM` and `GRU`."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.tensor import Shape, Tensor
from tensorparity.compat.nn import init
from tensorparity.compat.nn.declaring import F, shown
from tensorparity.compat.nn.module import Module, layer
from tensorparity.compat.nn.packing import PackedSequence
from tensorparity.compat.nn.recurrence import State, Weights, unroll

_GATE_COUNTS = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}
_USUAL = dict(proj_size=0, num_layers=1, bias=True, batch_first=False, dropout=0, bidirectional=False)


def reset_by_hidden_size(module: Module) -> None:
    bound = module.hidden_size**-0.5 if module.hidden_size else 0.0
    for parameter in module.parameters():
        init.uniform_(parameter, -bound, bound)


@layer("rnn")
class RNNBase(Module):
    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if mode not in _GATE_COUNTS:
            raise ValueError(f"the mode must be one of {', '.join(_GATE_COUNTS)}, not {mode!r}")
        if isinstance(dropout, bool) or not 0 <= dropout <= 1:
            raise ValueError(f"dropout must be a number between 0 and 1, not {dropout}")
        if hidden_size <= 0 or num_layers <= 0:
            raise ValueError(
                f"hidden_size and num_layers must be positive, not {hidden_size} and {num_layers}"
            )
        if not 0 <= proj_size < hidden_size or (proj_size and mode != "LSTM"):
            raise ValueError("proj_size is only for an LSTM, and must be below its hidden_size")
        self.mode, self.input_size, self.hidden_size, self.num_layers = (
            mode,
            input_size,
            hidden_size,
            num_layers,
        )
        self.bias, self.batch_first, self.dropout = bias, batch_first, float(dropout)
        self.bidirectional, self.proj_size = bidirectional, proj_size
        self._all_weights: list[list[str]] = []
        for depth in range(num_layers):
            for suffix in ("", "_reverse")[: 1 + bool(bidirectional)]:
                shapes = {f"{name}_l{depth}{suffix}": shape for name, shape in _shapes(self, depth).items()}
                for name, shape in shapes.items():
                    setattr(self, name, init.new_parameter(*shape, device=device, dtype=dtype))
                self._all_weights.append(list(shapes))
        self._flat_weights_names = [name for names in self._all_weights for name in names]
        self.reset_parameters()

    def reset_parameters(self) -> None:
        reset_by_hidden_size(self)

    def flatten_parameters(self) -> None:
        """It only speeds cuDNN up."""

    @property
    def all_weights(self) -> list[list[Tensor]]:
        return [[getattr(self, name) for name in names] for names in self._all_weights]

    @property
    def _flat_weights(self) -> list[Tensor]:
        return [getattr(self, name) for name in self._flat_weights_names]

    def forward(self, input: Any, hx: Any = None) -> tuple[Any, Any]:
        given = hx if hx is None or self.mode == "LSTM" else (hx,)
        output, last = (_on_packed if isinstance(input, PackedSequence) else _on_padded)(self, input, given)
        return output, last if self.mode == "LSTM" else last[0]

    def extra_repr(self) -> str:
        unusual = [shown(self, name) for name, usual in _USUAL.items() if getattr(self, name) != usual]
        return ", ".join([f"{self.input_size}, {self.hidden_size}", *unusual])


def _shapes(rnn: RNNBase, depth: int) -> dict[str, Shape]:
    gates, outputs = _GATE_COUNTS[rnn.mode] * rnn.hidden_size, rnn.proj_size or rnn.hidden_size
    inputs = outputs * (1 + bool(rnn.bidirectional)) if depth else rnn.input_size
    shapes: dict[str, Shape] = dict(weight_ih=(gates, inputs), weight_hh=(gates, outputs))
    if rnn.bias:
        shapes.update(bias_ih=(gates,), bias_hh=(gates,))
    if rnn.proj_size:
        shapes.update(weight_hr=(rnn.proj_size, rnn.hidden_size))
    return shapes


def _on_padded(rnn: RNNBase, input: Tensor, given: State | None) -> tuple[Tensor, State]:
    if input.dim() == 2:
        axis = 0 if rnn.batch_first else 1
        output, last = _on_padded(rnn, input.unsqueeze(axis), given and tuple(h.unsqueeze(1) for h in given))
        return output.squeeze(axis), tuple(part.squeeze(1) for part in last)
    if input.dim() != 3:
        raise ValueError(f"{rnn._get_name()} takes 2 or 3 dimensions, not {input.dim()}")
    input = input.transpose(0, 1) if rnn.batch_first else input
    steps, count, features = input._shape
    if not steps:
        raise RuntimeError("a recurrent layer needs a sequence of at least one step")
    data = input.reshape(steps * count, features)
    output, last = _through_layers(rnn, data, [count] * steps, _first_state(rnn, data, count, given))
    output = output.reshape(steps, count, output._shape[1])
    return output.transpose(0, 1) if rnn.batch_first else output, last


def _on_packed(rnn: RNNBase, input: PackedSequence, given: State | None) -> tuple[PackedSequence, State]:
    batch_sizes = input.batch_sizes.tolist()
    first = _first_state(rnn, input.data, batch_sizes[0], given)
    first = first if given is None else _reordered(first, input.sorted_indices)
    output, last = _through_layers(rnn, input.data, batch_sizes, first)
    return input._replace(data=output), _reordered(last, input.unsorted_indices)


def _reordered(state: State, order: Tensor | None) -> State:
    return state if order is None else tuple(part.index_select(1, order) for part in state)


def _first_state(rnn: RNNBase, data: Tensor, count: int, given: State | None) -> State:
    widths = (rnn.proj_size or rnn.hidden_size, rnn.hidden_size)[: 1 + (rnn.mode == "LSTM")]
    shapes = [(len(rnn._all_weights), count, width) for width in widths]
    if given is None:
        return tuple(data.new_zeros(shape) for shape in shapes)
    if (found := [part._shape for part in given]) != shapes:
        raise RuntimeError(f"expected a hidden state of shapes {shapes}, not {found}")
    return tuple(given)


def _through_layers(rnn: RNNBase, data: Tensor, batch_sizes: list[int], first: State) -> tuple[Tensor, State]:
    if data._shape[1:] != (rnn.input_size,):
        raise RuntimeError(f"expected {rnn.input_size} input features, not {data._shape[-1]}")
    cells = [
        Weights(**{name.rpartition("_l")[0]: getattr(rnn, name) for name in names})
        for names in rnn._all_weights
    ]
    if data._dtype is not cells[0].weight_ih._dtype:
        raise ValueError(f"the input is {data._dtype}, but the weights are {cells[0].weight_ih._dtype}")
    lasts: list[State] = []
    for depth in range(rnn.num_layers):
        if depth and rnn.dropout:
            data = F.dropout(data, rnn.dropout, rnn.training)
        outputs = []
        for backwards in (False, True)[: 1 + bool(rnn.bidirectional)]:
            at = len(lasts)
            output, last = unroll(
                rnn.mode, data, batch_sizes, tuple(h[at] for h in first), cells[at], backwards
            )
            outputs.append(output)
            lasts.append(last)
        data = torch.cat(outputs, 1) if rnn.bidirectional else outputs[0]
    return data, tuple(torch.stack(parts) for parts in zip(*lasts, strict=True))


def mode_of(nonlinearity: str) -> str:
    if nonlinearity not in ("tanh", "relu"):
        raise ValueError(f"the nonlinearity must be 'tanh' or 'relu', not {nonlinearity!r}")
    return f"RNN_{nonlinearity.upper()}"


@layer("rnn")
class RNN(RNNBase):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.nonlinearity = args[3] if len(args) > 3 else kwargs.pop("nonlinearity", "tanh")
        super().__init__(mode_of(self.nonlinearity), *args[:3], *args[4:], **kwargs)


@layer("rnn")
class LSTM(RNNBase):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("LSTM", *args, **kwargs)


@layer("rnn")
class GRU(RNNBase):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("GRU", *args, **kwargs)
