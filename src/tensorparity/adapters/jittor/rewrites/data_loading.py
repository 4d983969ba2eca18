"""Data loaders."""

from __future__ import annotations

from typing import Any

import jittor as jt

from tensorparity import rewrite


@rewrite("torch.utils.data.DataLoader")
class DataLoader(jt.dataset.Dataset):  # type: ignore[misc]
    def __init__(
        self,
        dataset: Any,
        batch_size: int = 1,
        shuffle: bool = False,
        sampler: Any = None,
        *,
        num_workers: int = 0,
        drop_last: bool = False,
    ) -> None:
        super().__init__(batch_size, shuffle, drop_last, num_workers, buffer_size=2**26)
        self.items = dataset
        self.set_attrs(total_len=len(dataset), sampler=sampler)

    def __getitem__(self, index: int) -> Any:
        return self.items[index]

    def __iter__(self) -> Any:
        """Workers start on the next epoch before set_epoch can be called, so they start afresh."""
        self.reset()
        return super().__iter__()
