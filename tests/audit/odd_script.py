"""What scripts do beside plain calls. It prints its results, which an audit must leave as they are."""

import concurrent.futures
import copy
import subprocess
import sys
import warnings

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint

warnings.simplefilter("ignore")


class Rows(torch.utils.data.Dataset):
    def __len__(self):
        return 4

    def __getitem__(self, index):
        return torch.full((2,), float(index)).log1p()


class Reversed(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.clone()

    @staticmethod
    def backward(ctx, gradient):
        return gradient.neg()


def in_a_child(rank):
    torch.ones(2).cosh()


def padded(x):
    return nn.utils.rnn.pad_sequence([x, x[:1]]).erf()


def elsewhere():
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        print(list(pool.map(lambda n: torch.ones(n).sinh(), [1, 2])))
    print(list(torch.utils.data.DataLoader(Rows(), 2, num_workers=2)))
    torch.multiprocessing.spawn(in_a_child)
    subprocess.run([sys.executable, "-c", "import torch; torch.ones(2).atan()"], check=True)
    subprocess.run([sys.executable, "-I", "-c", "pass"], check=True)


def transformed(x):
    model = torch.compile(nn.Sequential(nn.Softplus(), nn.Linear(3, 2)), backend="eager")
    print(list(model.state_dict()), model(x))
    print(torch.func.grad(lambda t: t.sin().sum())(x), torch.vmap(nn.Tanh())(x))
    print(torch.jit.script(padded)(x), torch.jit.trace(nn.Linear(3, 1), x)(x))


def written_in_python(x):
    print(nn.utils.rnn.pad_sequence([x, x[:1]], batch_first=True), torch.from_numpy(np.ones(2)))
    law = torch.distributions.Categorical(logits=x)
    print(law.log_prob(law.sample()), nn.init.orthogonal_(torch.empty(3, 3)))
    print(x.clone().uniform_(**{"from": 0, "to": 2}), F.l1_loss(x, x * 2, weight=x.abs()))
    leaf = x.clone().requires_grad_()
    print(torch.autograd.grad(checkpoint(Reversed.apply, leaf, use_reentrant=False).sum(), leaf))


def layers(x):
    criterion = nn.CrossEntropyLoss()
    criterion.ignore_index = 255
    print(criterion(x, torch.tensor([255, 1])), copy.deepcopy(nn.GRU(3, 2))(x))
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 4, batch_first=True), 2)
    tokens, padding = torch.randn(2, 3, 4), torch.tensor([[False, False, True]] * 2)
    print(encoder(tokens))
    with torch.no_grad():
        print(encoder.eval()(tokens, src_key_padding_mask=padding))


if __name__ == "__main__":
    torch.manual_seed(0)
    elsewhere()
    for part in (transformed, written_in_python, layers):
        part(torch.randn(2, 3))
    print(torch.rand(1), sys.argv)
