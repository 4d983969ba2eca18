"""PaddlePaddle."""

from tensorparity.adapters import Adapter, pinned_version

ADAPTER = Adapter(
    __name__,
    install="pip install paddlepaddle",
    pinned=pinned_version("paddlepaddle"),
    library="paddle",
    import_last=True,
    confirmed=("AMD AVX2", "AMD AVX-512"),
)
