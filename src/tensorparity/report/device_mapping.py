"""What to write for `torch.cuda.device`. The tests run the blocks."""

from __future__ import annotations

APIS = ("torch.cuda.device", "torch.device")
SOURCE = (
    "https://www.paddlepaddle.org.cn/documentation/guides/model_convert/convert_from_pytorch/"
    "api_difference/cuda/torch.cuda.device.html"
)
PUBLISHED = {
    "torch.device('cuda')": "paddle.CUDAPlace(0)",
    "torch.device('cuda', index=i)": "paddle.CUDAPlace(i)",
}
PUBLISHED_NOT_RUN = "Quoted, not run: paddle.CUDAPlace raises on a CPU build."
SHORTFALLS = (
    "torch.cuda.device selects a card for a with block. CUDAPlace is only a value, and cannot follow with.",
    "A bare 'cuda' means the current card. CUDAPlace(0) is card 0, even in a block that selected card 1.",
    "Without a GPU torch.device('cuda', 0) is a valid value, and CUDAPlace(0) raises.",
)
BLOCKS = {
    "paddle": (
        "with paddle.cuda.device(0):\n    x = paddle.zeros([2])",
        "It also moves the default device, so new tensors go to the card, where PyTorch's stay on the CPU.",
    ),
    "jittor": (
        "with jt.flag_scope(use_cuda=jt.has_cuda):\n    x = jt.zeros(2)",
        "Jittor has one flag for all variables. Choose the card with CUDA_VISIBLE_DEVICES.",
    ),
}
BLOCKS_RAN = "These blocks have run on CPU builds only, where they select nothing."
