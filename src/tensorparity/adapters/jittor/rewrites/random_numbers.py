"""Random tensors."""

from __future__ import annotations


import jittor as jt

from tensorparity import rewrite


@rewrite("torch.manual_seed")
def manual_seed(seed: int) -> None:
    jt.sync_all()  # draws are lazy, so earlier ones would otherwise use the new seed
    jt.set_seed(seed)
