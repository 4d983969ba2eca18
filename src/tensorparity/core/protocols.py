"""What an adapter's `driver.py` and `models.py` offer. A module meets a protocol with its top-level names."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol


class Driver(Protocol):
    """How a worker builds, reads and differentiates one framework's tensors."""

    MODULE: Any  # stands for `torch` in a case
    FUNCTIONAL: Any  # stands for `F`

    def start(self, device: str, /) -> dict[str, Any]:
        """Select "cpu" or "cuda:N", or raise. Returns facts for the report, `version` among them."""

    def is_tensor(self, value: Any, /) -> bool: ...

    def make(self, array: Any, dtype: str, strided: bool, /) -> Any:
        """A tensor that owns a copy of `array`, and is not contiguous if `strided`."""

    def from_numpy(self, array: Any, /) -> Any:
        """The framework's own default conversion."""

    def read(self, tensor: Any, /) -> Any:
        """A NumPy array, with bfloat16 as float32."""

    def dtype_of(self, tensor: Any, /) -> str:
        """NumPy's name for it."""

    def device_of(self, tensor: Any, /) -> str:
        """As `start` got it."""

    def gradients(
        self,
        function: Callable[..., list[Any]],
        inputs: list[Any],
        weights: Callable[[list[Any]], list[Any]],
        /,
    ) -> Any:
        """Each input's gradient, or None, of `results = function(*inputs)` weighted by `weights(results)`."""

    def backward(self, loss: Any, optimizer: Any, /) -> None:
        """Add the gradients of `loss` to those that `optimizer` will step on."""


class Models(Protocol):
    """How `audit`, `check_port` and `copy_weights` reach into one framework's layers."""

    FORWARD: str  # the method that a layer computes in

    def is_model(self, value: Any, /) -> bool: ...

    def seed(self, number: int, /) -> None: ...

    def layers(self, model: Any, /) -> list[tuple[str, Any]]:
        """The model under "", and each layer under every dotted name that reaches it."""

    def own_weights(self, layer: Any, /) -> dict[str, Any]:
        """Its parameters and stored buffers, without those of its children."""

    def in_pytorch(self, layer: Any, name: str, /) -> tuple[str, bool]:
        """PyTorch's name for a weight, and whether PyTorch holds it transposed."""

    def is_trained(self, weight: Any, /) -> bool: ...

    def assign(self, weight: Any, value: Any, /) -> None:
        """Write into the weight, outside autograd."""

    def substitute(self, layer: Any, name: str, value: Any, /) -> None:
        """Put a tensor in a weight's place, such that gradients reach that tensor."""

    def set_training(self, layer: Any, training: bool, /) -> None: ...

    def track(self, tensor: Any, /) -> None:
        """Let gradients reach an input."""

    def gradients(self, loss: Any, tensors: list[Any], /) -> list[Any]: ...

    def zero_grad(self, optimizer: Any, /) -> None: ...


class PortModels(Models, Protocol):
    """What `check_port` uses besides. Each member is optional."""

    def to_float64(self, model: Any, /) -> None:
        """For the twin on which the first model's rounding is measured."""

    def rate_reader(self, optimizer: Any, /) -> Callable[[], list[float]]:
        """A function that gives the present learning rate of each group."""

    def finish_work(self) -> None:
        """Run what a lazy framework has put off."""


def members(protocol: type) -> list[str]:
    return [*protocol.__annotations__, *(name for name in vars(protocol) if not name.startswith("_"))]
