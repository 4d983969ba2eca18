"""Training steps of a Hugging Face model with random weights, to try `tensorparity audit` on."""

import argparse

import torch
import transformers as hf

TEXT = dict(vocab_size=100, hidden_size=32, num_hidden_layers=2, num_attention_heads=4, intermediate_size=64)
MODELS = {
    "bert": lambda: hf.BertForMaskedLM(hf.BertConfig(**TEXT)),
    "gpt2": lambda: hf.GPT2LMHeadModel(hf.GPT2Config(vocab_size=100, n_embd=32, n_layer=2, n_head=4)),
    "llama": lambda: hf.LlamaForCausalLM(hf.LlamaConfig(num_key_value_heads=2, **TEXT)),
    "resnet": lambda: hf.ResNetForImageClassification(
        hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
    ),
    "vit": lambda: hf.ViTForImageClassification(hf.ViTConfig(image_size=32, patch_size=8, **TEXT)),
    "bert-base": lambda: hf.BertForSequenceClassification(hf.BertConfig()),
    "distilgpt2": lambda: hf.GPT2LMHeadModel(hf.GPT2Config(n_layer=6)),
    "resnet-50": lambda: hf.ResNetForImageClassification(hf.ResNetConfig()),
}


def batch(name):
    if name == "bert-base":
        return dict(input_ids=torch.randint(30000, (1, 128)), labels=torch.tensor([1]))
    if name == "distilgpt2":
        ids = torch.randint(50257, (2, 128))
        return dict(input_ids=ids, labels=ids)
    if name == "resnet-50":
        return dict(pixel_values=torch.randn(1, 3, 224, 224), labels=torch.tensor([1]))
    if name in ("resnet", "vit"):
        return dict(pixel_values=torch.randn(2, 3, 32, 32), labels=torch.tensor([0, 1]))
    ids = torch.randint(100, (2, 8))
    return dict(input_ids=ids, attention_mask=torch.tensor([[1] * 8, [1] * 5 + [0] * 3]), labels=ids)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", choices=MODELS)
    parser.add_argument("--steps", type=int, default=1)
    options = parser.parse_args()
    torch.manual_seed(0)
    for name in options.models:
        model = MODELS[name]().train()
        optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
        for _ in range(options.steps):
            optimizer.zero_grad()
            model(**batch(name)).loss.backward()
            optimizer.step()
