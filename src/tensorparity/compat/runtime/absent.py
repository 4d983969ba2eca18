"""What model files import far more often than they call it. It exists, and raises when it is called."""

from __future__ import annotations

import enum
from typing import Any

from tensorparity.compat.core.errors import not_supported
from tensorparity.compat.core.namespace import module_named
from tensorparity.compat.core.registry import export_value

_NAMES = {
    "distributed": """init_process_group destroy_process_group new_group get_rank get_world_size
        barrier all_reduce all_gather all_gather_object broadcast gather reduce get_backend ProcessGroup""",
    "nn.parallel": "replicate scatter gather parallel_apply",
    "nn.parallel._functions": "Broadcast ReduceAddCoalesced Gather Scatter",
    "nn.parallel.scatter_gather": "scatter gather scatter_kwargs",
    "cuda.comm": "broadcast broadcast_coalesced reduce_add reduce_add_coalesced scatter gather",
    "cuda": "Event Stream get_device_name get_device_properties get_device_capability",
    "utils.cpp_extension": "load load_inline",
    "utils.tensorboard": "SummaryWriter",
    "onnx": "export",
    "jit": "load save",
    "hub": "load",
    "autograd": "gradcheck",
    "quantization": "QuantStub DeQuantStub fuse_modules",
    "ao.quantization": "QuantStub DeQuantStub fuse_modules",
}
ABSENT = [f"{module}.{name}" for module, names in _NAMES.items() for name in names.split()]


def _absent(name: str) -> type:
    def refuse(cls: type, *args: Any, **kwargs: Any) -> Any:
        raise not_supported(f"torch.{name}")

    return type(name.rpartition(".")[2], (), {"__new__": refuse, "apply": classmethod(refuse)})


for _name in ABSENT:
    export_value(_absent(_name), _name)
for _name in ("distributed.nn", "distributed.nn.functional", "sparse", "testing", "functional"):
    module_named(f"torch.{_name}")
export_value(enum.Enum("ReduceOp", "SUM AVG PRODUCT MIN MAX BAND BOR BXOR"), "distributed.ReduceOp")
