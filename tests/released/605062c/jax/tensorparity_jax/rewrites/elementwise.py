from typing import Any

import jax.numpy as jnp

from tensorparity import rewrite


@rewrite("torch.neg", "torch.Tensor.neg")
def neg(input: Any) -> Any:
    return jnp.negative(input)
