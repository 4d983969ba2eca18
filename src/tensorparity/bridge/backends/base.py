"""What the bridge needs from a framework."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from ..devices import Device
from ..frameworks import Tensor

if TYPE_CHECKING:
    from ..crossing import Crossing

Gradients: TypeAlias = list[Tensor | None]

# Bytes per element, by dtype.
COMMON_DTYPES = dict(
    bool=1, uint8=1, int8=1, int16=2, int32=4, int64=8, float16=2, bfloat16=2, float32=4, float64=8
)
WIDE_UNSIGNED_DTYPES = dict(uint16=2, uint32=4, uint64=8)
COMPLEX_DTYPES = dict(complex64=8, complex128=16)
FLOAT8_DTYPES = dict(float8_e4m3fn=1, float8_e5m2=1)


class Role(Enum):
    """What a crossing is for."""

    CONVERSION = auto()
    # A wrapped call is closed: its arguments need no history, and to the host it is an ordinary operation.
    WRAPPED_ARGUMENTS = auto()
    WRAPPED_RESULTS = auto()


class Backend(ABC):
    name: ClassVar[str]
    item_sizes: ClassVar[Mapping[str, int]]
    max_rank: ClassVar[int]

    @abstractmethod
    def dtype_of(self, tensor: Tensor) -> str:
        """The dtype's plain name. Raises TypeError for a tensor that is not an ordinary dense one."""

    @abstractmethod
    def device_of(self, tensor: Tensor) -> Device: ...

    @abstractmethod
    def placement(self, requested: Device | None, current: Device) -> Device:
        """Where a tensor now on `current` will live. Raises if this framework cannot put it there."""

    @abstractmethod
    def move(self, tensor: Tensor, device: Device) -> Tensor: ...

    @abstractmethod
    def dense(self, tensor: Tensor, *, on_cpu: bool) -> Tensor:
        """The tensor's values, laid out in row-major order. Copies only if it must."""

    @abstractmethod
    def empty_on_cpu(self, shape: tuple[int, ...], dtype: str) -> Tensor: ...

    @abstractmethod
    def address(self, tensor: Tensor) -> int:
        """Of the first element of a dense tensor on the CPU."""

    @abstractmethod
    def zeros_like(self, tensor: Tensor) -> Tensor: ...

    @abstractmethod
    def is_zero(self, tensor: Tensor) -> bool: ...

    @abstractmethod
    def gradient_enabled(self) -> bool: ...

    @abstractmethod
    def gradient_mode(self, enabled: bool) -> AbstractContextManager[Any]: ...

    @abstractmethod
    def requires_gradient(self, tensor: Tensor) -> bool: ...

    @abstractmethod
    def as_leaf(self, tensor: Tensor, trainable: bool) -> Tensor: ...

    @abstractmethod
    def snapshot(self, tensor: Tensor) -> Tensor:
        """A differentiable copy, which later writes to `tensor` leave alone."""

    @abstractmethod
    def link(self, values: Sequence[Tensor], crossing: "Crossing") -> list[Tensor]:
        """Makes `values` the results of an operation on `crossing.inputs`, with `crossing.backward`."""

    @abstractmethod
    def crossings_behind(self, tensors: Sequence[Tensor]) -> list["Crossing"]:
        """The nearest crossings into this framework that `tensors` depend on, wrapped calls aside."""

    @abstractmethod
    def backward(self, tensors: Sequence[Tensor], gradients: Sequence[Tensor], role: Role) -> None:
        """Runs a backward pass and keeps the graph, which another crossing may share."""


class DLPackBackend(Backend):
    @abstractmethod
    def to_dlpack(self, tensor: Tensor, *, copy: bool) -> Any:
        """A capsule of a dense tensor, whose pending GPU work is done."""

    @abstractmethod
    def take_over(self, tensor: Tensor, source: Any, *, copy: bool) -> Tensor:
        """A tensor on the memory of `tensor`, a dense one of the other such backend, or on a copy's."""
