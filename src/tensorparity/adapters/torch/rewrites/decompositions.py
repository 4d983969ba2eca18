"""Determinants."""

from __future__ import annotations

from typing import Any

import torch

from tensorparity import rewrite


@rewrite("torch.linalg.det")
def det(A: Any, *, out: Any = None) -> Any:
    """The gradient of the singular values exists for every matrix."""
    if out is not None:  # then there is no gradient
        return torch.linalg.det(A, out=out)
    u, s, vh = torch.linalg.svd(A.double())
    return (torch.linalg.det(u @ vh).detach() * s.prod(-1)).to(A.dtype)
