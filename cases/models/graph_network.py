"""Graph: a convolution and an attention layer over a list of edges, trained on some of the nodes."""

import numpy as np
import torch
import torch.nn.functional as F
from torch.nn.modules.module import Module
from torch.nn.parameter import Parameter


class GraphConvolution(Module):
    def __init__(self, in_features, out_features):
        super().__init__()
        self.weight = Parameter(torch.Tensor(in_features, out_features))
        self.register_parameter("bias", None)
        self.weight.data.uniform_(-0.5, 0.5)

    def forward(self, x, row, col):
        degree = x.new_zeros(len(x)).scatter_add_(0, col, x.new_ones(len(col)))
        scale = degree.pow(-0.5)
        scale[scale == float("inf")] = 0
        support = torch.mm(x, self.weight)
        return support.index_add(0, col, (scale[row] * scale[col]).view(-1, 1) * support[row])


class GraphAttention(Module):
    def __init__(self, in_features, out_features):
        super().__init__()
        self.linear = torch.nn.Linear(in_features, out_features)
        self.a = Parameter(torch.empty(size=(2 * out_features, 1)))
        torch.nn.init.xavier_uniform_(self.a.data, gain=1.414)

    def forward(self, x, row, col):
        h = self.linear(x)
        e = F.leaky_relu(torch.matmul(torch.cat([h[row], h[col]], dim=1), self.a).squeeze(), 0.2)
        largest = e.new_zeros(len(x)).scatter_reduce(0, col, e.detach(), "amax", include_self=False)
        weights = (e - largest[col]).exp()
        weights = weights / e.new_zeros(len(x)).scatter_add(0, col, weights)[col]
        return h.scatter_add(0, col.unsqueeze(-1).expand(-1, h.size(1)), weights.unsqueeze(-1) * h[row])


class Net(Module):
    def __init__(self):
        super().__init__()
        self.conv, self.attention = GraphConvolution(4, 5), GraphAttention(5, 3)

    def forward(self, x, edge_index):
        row, col = edge_index
        x = F.dropout(F.elu(self.conv(x, row, col)), 0.0, training=self.training)
        return F.log_softmax(self.attention(x, row, col), dim=1)


def build():
    return Net()


def make_batch(random):
    """No edge reaches the last node."""
    edges = np.stack([random.randint(0, 7, 14), random.randint(0, 6, 14)])
    return random.randn(7, 4), edges, random.randint(0, 3, 7), random.permutation(7) < 5


def train(model, batches):
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01, eps=1e-5, weight_decay=5e-4)
    for x, edge_index, y, train_mask in batches:
        optimizer.zero_grad()
        output = model(x, edge_index)
        loss = F.nll_loss(output[train_mask], y[train_mask])
        loss.backward()
        optimizer.step()
        yield {"output": output, "loss": loss}


def predict(model, x, edge_index, y, train_mask):
    return model(x, edge_index)
