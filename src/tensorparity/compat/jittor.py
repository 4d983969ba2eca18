"""PyTorch's functions, with PyTorch's names and meaning, on Jittor's own tensors."""

from tensorparity.compat import loading as _loading

_loading.offer_on_native("jittor", __name__)
