"""PaddlePaddle."""

from tensorparity.adapters import Adapter, pinned_version
from tensorparity.adapters.paddle.renames import RENAMES

ADAPTER = Adapter(
    __name__,
    install="pip install paddlepaddle",
    pinned=pinned_version("paddlepaddle"),
    renames=RENAMES,
    import_last=True,
)
