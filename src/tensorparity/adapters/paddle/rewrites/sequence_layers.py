"""Recurrent layers and multi-head attention, with PyTorch's arguments and results."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite


class Recurrent:
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
    ) -> None:
        if not bias:
            raise NotImplementedError("Paddle's recurrent layers always have biases")
        direction = "bidirect" if bidirectional else "forward"
        super().__init__(input_size, hidden_size, num_layers, direction, not batch_first, dropout)  # type: ignore[call-arg]

    def state_dict(self) -> dict[str, Any]:
        """Paddle lists each weight twice: under PyTorch's name, and under its cell's."""
        return dict(self.named_parameters(include_sublayers=False))  # type: ignore[attr-defined]

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        if state_dict.keys() != self.state_dict().keys():
            raise RuntimeError(
                f"the keys {sorted(state_dict.keys() ^ self.state_dict().keys())} do not match"
            )
        for name, p in self.state_dict().items():
            p.set_value(state_dict[name])


@rewrite("torch.nn.LSTM")
class LSTM(Recurrent, paddle.nn.LSTM):  # type: ignore[misc]
    pass


@rewrite("torch.nn.GRU")
class GRU(Recurrent, paddle.nn.GRU):  # type: ignore[misc]
    pass


@rewrite("torch.nn.LSTMCell")
class LSTMCell(paddle.nn.LSTMCell):  # type: ignore[misc]
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__(input_size, hidden_size)

    def forward(self, input: Any, hx: Any = None) -> Any:
        return super().forward(input, hx)[1]


@rewrite("torch.nn.GRUCell")
class GRUCell(paddle.nn.GRUCell):  # type: ignore[misc]
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__(input_size, hidden_size)

    def forward(self, input: Any, hx: Any = None) -> Any:
        return super().forward(input, hx)[1]


@rewrite("torch.nn.MultiheadAttention")
def multihead_attention(*args: Any, **kwargs: Any) -> Any:
    layer = paddle.compat.nn.MultiheadAttention(*args, **kwargs)
    if layer.out_proj.bias is not None:
        paddle.nn.init.zeros_(layer.out_proj.bias)
    return layer
