"""PyTorch's functions, with PyTorch's names and meaning, on Paddle's own tensors."""

from tensorparity.compat import loading as _loading

_loading.offer_on_native("paddle", __name__)
