"""Data loaders."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite


@rewrite("torch.utils.data.DataLoader")
def data_loader(
    dataset: Any,
    batch_size: int = 1,
    shuffle: bool = False,
    sampler: Any = None,
    *,
    num_workers: int = 0,
    drop_last: bool = False,
) -> Any:
    """There is no sampler=, and an index sampler passed as batch_sampler= hangs the loader."""
    source = {"dataset": dataset, "shuffle": shuffle} if sampler is None else {"sampler": sampler}
    batches = paddle.io.BatchSampler(**source, batch_size=batch_size, drop_last=drop_last)
    return paddle.io.DataLoader(dataset, batch_sampler=batches, num_workers=num_workers)
