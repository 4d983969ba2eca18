"""distilgpt2 as transformers publishes it."""

import torch
from transformers import AutoTokenizer, GPT2LMHeadModel

NAME = "distilbert/distilgpt2"
TEXT = (
    "A port is finished when the numbers agree. Two calls may share a name and still give different answers, "
    "so we run both and compare the values, the gradients and the weights after each step of training. "
)


def build():
    model = GPT2LMHeadModel.from_pretrained(NAME)
    return {
        "model": model,
        "forward": lambda tokens: model(tokens, labels=tokens, use_cache=False),
        "optimizer": torch.optim.AdamW(model.parameters(), lr=1e-4),
    }


def batches():
    tokens = AutoTokenizer.from_pretrained(NAME)(TEXT * 20, return_tensors="pt")["input_ids"]
    return torch.utils.data.DataLoader(tokens[0, : 6 * 64].view(6, 64), batch_size=2)
