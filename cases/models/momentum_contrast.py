"""Vision: contrastive learning, with a momentum encoder and a queue of keys in a buffer."""

import copy
import math

import torch
import torch.nn as nn


class MomentumContrast(nn.Module):
    def __init__(self, dim=4, length=8, momentum=0.9, temperature=0.5):
        super().__init__()
        self.momentum, self.temperature = momentum, temperature
        self.encoder_q = nn.Sequential(
            nn.Flatten(), nn.Linear(12, 8, bias=False), nn.BatchNorm1d(8), nn.ReLU(True), nn.Linear(8, dim)
        )
        self.encoder_k = copy.deepcopy(self.encoder_q).requires_grad_(False)
        self.register_buffer("queue", nn.functional.normalize(torch.randn(dim, length), dim=0))
        self.register_buffer("queue_ptr", torch.zeros(1, dtype=torch.long))

    @torch.no_grad()
    def update_key_encoder(self):
        for q, k in zip(self.encoder_q.parameters(), self.encoder_k.parameters(), strict=True):
            k.data = k.data * self.momentum + q.data * (1.0 - self.momentum)

    @torch.no_grad()
    def enqueue(self, keys):
        ptr = int(self.queue_ptr)
        self.queue[:, ptr : ptr + len(keys)] = keys.T
        self.queue_ptr[0] = (ptr + len(keys)) % self.queue.shape[1]

    def forward(self, im_q, im_k=None):
        q = nn.functional.normalize(self.encoder_q(im_q), dim=1)
        if im_k is None:
            return q
        with torch.no_grad():
            self.update_key_encoder()
            k = nn.functional.normalize(self.encoder_k(im_k), dim=1)
        positive = torch.einsum("nc,nc->n", [q, k]).unsqueeze(-1)
        negative = torch.einsum("nc,ck->nk", [q, self.queue.clone().detach()])
        logits = torch.cat([positive, negative], dim=1)
        logits /= self.temperature
        self.enqueue(k)
        return logits, torch.zeros(logits.shape[0], dtype=torch.long, device=logits.device)


def build():
    return MomentumContrast()


def make_batch(random):
    images = random.randn(4, 3, 2, 2)
    return images, images + 0.3 * random.randn(4, 3, 2, 2)


def train(model, batches):
    optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9, weight_decay=1e-4)
    for epoch, (first, second) in enumerate(batches):
        for group in optimizer.param_groups:
            group["lr"] = 0.05 * (1.0 + math.cos(math.pi * epoch / 5))
        output, target = model(im_q=first, im_k=second)
        loss = nn.CrossEntropyLoss()(output, target)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield {"output": output, "loss": loss}
