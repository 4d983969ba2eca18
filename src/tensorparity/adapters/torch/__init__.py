"""PyTorch."""

from tensorparity.adapters import Adapter, pinned_version

ADAPTER = Adapter(
    __name__,
    install="pip install torch",
    pinned=pinned_version("torch"),
    confirmed=("AMD AVX2", "AMD AVX-512"),
)
