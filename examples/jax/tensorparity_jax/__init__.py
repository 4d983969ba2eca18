"""JAX, with `jax.numpy` in the place of `torch` and `jax.nn` in that of `F`."""

from tensorparity import Adapter


def environment(device: str) -> dict[str, str]:
    platform = device.partition(":")[0]
    return {"JAX_ENABLE_X64": "1", "JAX_PLATFORMS": platform, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}


ADAPTER = Adapter(__name__, install="pip install jax", environment=environment, alias="jnp")
