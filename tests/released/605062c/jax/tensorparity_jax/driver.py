"""How a worker builds, reads and differentiates JAX arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

MODULE = jnp
FUNCTIONAL = jax.nn


def start(device: str) -> dict[str, Any]:
    kind, _, index = device.partition(":")
    jax.config.update("jax_default_device", jax.devices(kind)[int(index or 0)])
    return {"version": jax.__version__}


def is_tensor(value: Any) -> bool:
    return isinstance(value, jax.Array)


def make(array: Any, dtype: str, strided: bool) -> jax.Array:
    """JAX has no strides."""
    return jnp.array(array, dtype)


def from_numpy(array: Any) -> jax.Array:
    return jnp.asarray(array)


def read(tensor: jax.Array) -> Any:
    return np.asarray(tensor, "float32" if tensor.dtype == jnp.bfloat16 else None)


def dtype_of(tensor: jax.Array) -> str:
    return str(tensor.dtype)


def device_of(tensor: jax.Array) -> str:
    (device,) = tensor.devices()
    return "cpu" if device.platform == "cpu" else f"cuda:{device.id}"


def backward(loss: jax.Array, optimizer: Any) -> None:
    raise NotImplementedError("JAX differentiates functions, and keeps no graph behind an array")


def gradients(
    function: Callable[..., list[Any]], inputs: list[Any], weights: Callable[[list[Any]], list[Any]]
) -> Any:
    results, pull_back = jax.vjp(function, *inputs)
    return pull_back(weights(results))
