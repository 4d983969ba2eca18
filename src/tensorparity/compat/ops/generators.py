"""Seeds and generators. The one engine is the framework's: a `Generator` holds a state to swap in."""

from __future__ import annotations

import contextlib
import operator
import secrets
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.framework import kernels, require_selected
from tensorparity.compat.core.operands import from_array
from tensorparity.compat.core.registry import export, export_value
from tensorparity.compat.core.tensor import Tensor, call
from tensorparity.compat.ops import devices
from tensorparity.compat.ops.reading import to_array

kernel = kernels("random_numbers")
_DEFAULT_SEED = 67280421310721


@export("Generator")
class Generator:
    def __init__(self, device: Any = "cpu") -> None:
        devices.place_named(device)
        self.device = devices.device(device)
        self._seed: int | None = _DEFAULT_SEED
        self._state: str | None = None  # None until the first draw after seeding

    def manual_seed(self, seed: int) -> Generator:
        if not -(2**63) <= (seed := operator.index(seed)) < 2**64:
            raise ValueError(f"the seed {seed} does not fit 64 bits")
        self._seed, self._state = seed % 2**64, None
        if self is default_generator:
            kernel.seed(self._seed)
        return self

    def seed(self) -> int:
        return self.manual_seed(secrets.randbits(64)).initial_seed()

    def initial_seed(self) -> int:
        if self._seed is None:  # the framework does not tell its own, so this starts anew from a draw
            return self.manual_seed(call(kernel.below, (1,), 2**31 - 1).item()).initial_seed()
        return self._seed

    def get_state(self) -> Tensor:
        with drawing_from(self):
            text = f"{require_selected()} {self._seed} {kernel.get_state()}"
        return devices.placed(from_array(np.frombuffer(text.encode(), "uint8"), dtypes.uint8), "cpu")

    def set_state(self, new_state: Tensor) -> Generator:
        if not isinstance(new_state, Tensor) or new_state._dtype is not dtypes.uint8:
            raise TypeError("the state of a generator must be a torch.ByteTensor")
        framework, _, rest = to_array(new_state).tobytes().decode("latin-1").partition(" ")
        if framework != require_selected():
            raise RuntimeError(
                f"this is no state of {require_selected()}'s generator: others cannot be carried over"
            )
        seed, _, state = rest.partition(" ")
        with drawing_from(self):
            kernel.set_state(state)
        self._seed = None if seed == "None" else int(seed)
        return self

    def clone_state(self) -> Generator:
        return Generator(self.device).set_state(self.get_state())


@contextlib.contextmanager
def _swapped_in(generator: Generator) -> Iterator[None]:
    outer = kernel.get_state()
    try:
        if generator._state is None:
            kernel.seed(generator._seed)
        else:
            kernel.set_state(generator._state)
        yield
        generator._state = kernel.get_state()
    finally:
        kernel.set_state(outer)


def drawing_from(generator: Generator | None) -> contextlib.AbstractContextManager[None]:
    if generator is None or generator is default_generator:
        return contextlib.nullcontext()
    if not isinstance(generator, Generator):
        raise TypeError(f"generator must be a torch.Generator, not {type(generator).__name__}")
    return _swapped_in(generator)


default_generator: Generator = export_value(Generator(), "default_generator", "random.default_generator")
default_generator._seed = None


@export("manual_seed", "random.manual_seed")
def manual_seed(seed: Any) -> Generator:
    return default_generator.manual_seed(int(seed))


@export("seed", "random.seed")
def seed() -> int:
    return default_generator.seed()


@export("initial_seed", "random.initial_seed")
def initial_seed() -> int:
    return default_generator.initial_seed()


@export("get_rng_state", "random.get_rng_state")
def get_rng_state() -> Tensor:
    return default_generator.get_state()


@export("set_rng_state", "random.set_rng_state")
def set_rng_state(new_state: Tensor) -> None:
    default_generator.set_state(new_state)


@export("random.fork_rng")
@contextlib.contextmanager
def fork_rng(devices: Any = None, enabled: bool = True, device_type: str = "cuda") -> Iterator[None]:
    """One state covers every device."""
    for card in devices or ():
        _check_device(device_type, card)
    state = get_rng_state() if enabled else None
    try:
        yield
    finally:
        if state is not None:
            set_rng_state(state)


def _check_device(kind: str, card: Any) -> None:
    devices.place_named(f"{kind}:{card}" if isinstance(card, int) else card)
