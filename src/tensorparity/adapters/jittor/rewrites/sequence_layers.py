"""Recurrent layers and multi-head attention."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite

RENAMES = {"torch.nn.MultiheadAttention": jt.attention.MultiheadAttention}


@rewrite("torch.nn.LSTM")
class LSTM(jt.nn.LSTM):  # type: ignore[misc]
    def execute(self, input: Any, hx: Any = None) -> Any:
        output, state = super().execute(input, hx)
        return output.permute(1, 0, 2) if self.batch_first else output, state


@rewrite("torch.nn.GRU")
class GRU(jt.nn.GRU):  # type: ignore[misc]
    def execute(self, input: Any, hx: Any = None) -> Any:
        output, state = super().execute(input, hx)
        return output.permute(1, 0, 2) if self.batch_first else output, state
