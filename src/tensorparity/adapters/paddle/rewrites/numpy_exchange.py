"""NumPy arrays in and out."""

from __future__ import annotations

import paddle

RENAMES = {"torch.from_numpy": paddle.from_dlpack}
