import copy

import torch
from support_programs import gradients, values

PLACES = [[2, 0, 2, 1], [1, 0, 1, 2]]


def check_a_graph_convolution():
    weights, x = values(4).requires_grad_(), values(3, 2).requires_grad_()
    adjacency = torch.sparse_coo_tensor(PLACES, weights, (3, 3))
    older = torch.sparse.FloatTensor(torch.tensor(PLACES), weights.detach(), torch.Size([4, 3])).to("cpu")
    products = torch.sparse.mm(adjacency, x), torch.spmm(older, x), torch.mm(older, x), older @ x
    return products, gradients(products[0], weights, x), older.shape, older.is_sparse, older.layout


def check_reading():
    matrix = torch.sparse_coo_tensor(PLACES, values(4))
    tidy, module = matrix.coalesce(), torch.nn.Module()
    module.register_buffer("adjacency", matrix)
    kept = copy.deepcopy(module).double().adjacency
    again = matrix.to_dense().to_sparse()
    return (
        tidy.indices(),
        tidy.values(),
        matrix._nnz(),
        matrix.t().to_dense(),
        again.indices(),
        kept.to_dense(),
    )


def check_repeated_places_raise():
    return torch.sparse_coo_tensor(PLACES, values(4)).values()
