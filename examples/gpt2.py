"""GPT-2 in plain PyTorch: it writes, is fine-tuned, and resumes from a checkpoint.

python gpt2.py                              # on PyTorch
tensorparity exec --on paddle gpt2.py       # unchanged, on Paddle

It also needs huggingface_hub, safetensors, and tokenizers before 1.0.
"""

import argparse
import json
import tempfile
from pathlib import Path

import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import nn

TEXT = (
    "A port is finished when the numbers agree. Two calls may share a name and still give different answers, "
    "so we run both and compare the values, the gradients and the weights after each step of training. "
)


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.ln_1, self.ln_2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attn = nn.ModuleDict(dict(c_attn=nn.Linear(width, 3 * width), c_proj=nn.Linear(width, width)))
        self.mlp = nn.ModuleDict(dict(c_fc=nn.Linear(width, 4 * width), c_proj=nn.Linear(4 * width, width)))

    def forward(self, x):
        batch, length, width = x.shape
        parts = self.attn.c_attn(self.ln_1(x)).split(width, dim=2)
        q, k, v = (part.view(batch, length, self.heads, -1).transpose(1, 2) for part in parts)
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.attn.c_proj(mixed.transpose(1, 2).reshape(batch, length, width))
        return x + self.mlp.c_proj(F.gelu(self.mlp.c_fc(self.ln_2(x)), approximate="tanh"))


class GPT2(nn.Module):
    def __init__(self, config):
        super().__init__()
        width = config["n_embd"]
        self.wte = nn.Embedding(config["vocab_size"], width)
        self.wpe = nn.Embedding(config["n_positions"], width)
        self.h = nn.ModuleList(Block(width, config["n_head"]) for _ in range(config["n_layer"]))
        self.ln_f = nn.LayerNorm(width)

    def forward(self, tokens):
        x = self.wte(tokens) + self.wpe(torch.arange(tokens.size(1), device=tokens.device))
        for block in self.h:
            x = block(x)
        return F.linear(self.ln_f(x), self.wte.weight)

    def load_published(self, path):
        """The published linear layers are stored as [in, out]."""
        stored = {name.removeprefix("transformer."): value for name, value in load_file(path).items()}
        turned = ("c_attn.weight", "c_proj.weight", "c_fc.weight")
        self.load_state_dict(
            {n: stored[n].t() if n.endswith(turned) else stored[n] for n in self.state_dict()}
        )

    @torch.no_grad()
    def write(self, tokens, count):
        for _ in range(count):
            tokens = torch.cat([tokens, self(tokens)[:, -1].argmax(-1, keepdim=True)], dim=1)
        return tokens


def trainer(model):
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=6)
    return {"model": model, "optimizer": optimizer, "scheduler": scheduler}


def train(parts, batches):
    losses = []
    for batch in batches:
        loss = F.cross_entropy(parts["model"](batch[:, :-1]).flatten(0, 1), batch[:, 1:].flatten())
        loss.backward()
        nn.utils.clip_grad_norm_(parts["model"].parameters(), 1.0)
        parts["optimizer"].step()
        parts["optimizer"].zero_grad()
        parts["scheduler"].step()
        losses.append(round(loss.item(), 4))
    return losses


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument(
        "--model", default="distilbert/distilgpt2", help="a name on Hugging Face, or a folder"
    )
    name = parser.parse_args().model

    def file(part):
        return str(Path(name, part)) if Path(name).is_dir() else hf_hub_download(name, part)

    config = json.loads(Path(file("config.json")).read_text())
    tokenizer, model = Tokenizer.from_file(file("tokenizer.json")), GPT2(config)
    model.load_published(file("model.safetensors"))
    prompt = torch.tensor([tokenizer.encode("The capital of France is").ids])
    print("text:", repr(tokenizer.decode(model.write(prompt, 16)[0].tolist())))

    batches = torch.tensor(tokenizer.encode(TEXT * 6).ids[: 6 * 2 * 17]).view(6, 2, 17)
    parts = trainer(model)
    print("first losses:", train(parts, batches[:3]))
    with tempfile.TemporaryDirectory() as folder:
        torch.save({key: part.state_dict() for key, part in parts.items()}, f"{folder}/step-3.pt")
        print("going on:", train(parts, batches[3:]))
        parts, saved = trainer(model := GPT2(config)), torch.load(f"{folder}/step-3.pt")
    for key, part in parts.items():
        part.load_state_dict(saved.pop(key))
    print("resumed: ", train(parts, batches[3:]))


if __name__ == "__main__":
    main()
