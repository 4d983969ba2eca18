"""`DataParallel`, on one device."""

from __future__ import annotations

from typing import Any

from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.nn.module import Module


@export("nn.DataParallel", "nn.parallel.DataParallel", "nn.parallel.data_parallel.DataParallel")
class DataParallel(Module):
    """Without an accelerator PyTorch ignores the devices too."""

    def __init__(
        self, module: Module, device_ids: Any = None, output_device: Any = None, dim: int = 0
    ) -> None:
        super().__init__()
        self.module, self.device_ids = module, []
        if torch.cuda.is_available():
            self.device_ids, self.output_device, self.dim = list(device_ids or [0]), output_device or 0, dim
            if self.device_ids != [0] or output_device:
                raise not_supported("DataParallel on other devices than the first")

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self.module(*inputs, **kwargs)


@export("nn.parallel.data_parallel")
def data_parallel(
    module: Module,
    inputs: Any,
    device_ids: Any = None,
    output_device: Any = None,
    dim: int = 0,
    module_kwargs: dict[str, Any] | None = None,
) -> Any:
    inputs = inputs if isinstance(inputs, tuple) else (inputs,)
    return DataParallel(module, device_ids, output_device, dim)(*inputs, **(module_kwargs or {}))


@export("nn.parallel.DistributedDataParallel", "nn.parallel.distributed.DistributedDataParallel")
class DistributedDataParallel(Module):
    """Scripts import it, and ask whether a model is one, even where they run in one process."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        raise not_supported("torch.nn.parallel.DistributedDataParallel")
