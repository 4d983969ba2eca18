"""Products, norms and decompositions, with the arguments that the catalogue leaves out."""

import torch
from support_programs import gradients, values


def with_gradients(function, *inputs):
    result = function(*(x.requires_grad_() for x in inputs))
    return result, gradients(result, *inputs)


def positive_definite():
    x = values(3, 3)
    return x @ x.T + 3 * torch.eye(3)


def check_einsum():
    shapes = {
        "b...d,d e -> b...e": [(2, 3, 4), (4, 2)],
        "bn,anm,bm->ba": [(2, 3), (4, 3, 5), (2, 5)],
        "bij,bjk->bki": [(1, 2, 3), (4, 3, 2)],
        "ij,ij->": [(2, 3), (2, 1)],
        "iji": [(2, 3, 2)],
    }
    found = [torch.einsum(equation, [values(*shape) for shape in each]) for equation, each in shapes.items()]
    return found, torch.einsum(values(2, 3), [0, 1], values(3), [1], [0])


def check_einsum_never_forms_the_outer_product():
    x = torch.ones(200_000)
    return torch.einsum("i,j,i,j->", x, x, x, x)


def check_product_of_transposed_views():
    return with_gradients(
        lambda x, y: x.transpose(1, 2) @ y.transpose(1, 2), values(2, 3, 4), values(2, 5, 3)
    )


def check_older_addmm():
    return values(2, 2).addmm_(1, -2, values(2, 3), values(3, 2))


def check_distances():
    x = values(30, 3) + 100
    exact = torch.cdist(x, x, compute_mode="donot_use_mm_for_euclid_dist")
    # PyTorch's own expanded square loses these digits, so it gets float64.
    return exact, torch.cdist(x.double(), x.double()).float(), torch.pdist(x[:4]), x.renorm(2, 0, 173)


def check_norm_of_zeros():
    return with_gradients(lambda x: x.norm(dim=1), torch.zeros(2, 3))


def check_solvers():
    A, B = positive_definite(), values(3, 2)
    L = torch.linalg.cholesky(A)
    return (
        with_gradients(lambda L, B: torch.linalg.solve_triangular(L, B, upper=False), L.clone(), B.clone()),
        (
            torch.cholesky_solve(B, L),
            torch.linalg.solve(A, B.T, left=False),
            A.logdet(),
            (A / 4).matrix_exp(),
        ),
        (torch.linalg.lstsq(B, A).solution, torch.linalg.matrix_rank(B @ B.T), torch.linalg.cond(A)),
    )


def check_second_derivative_of_an_inverse():
    A = positive_definite().requires_grad_()
    (slope,) = torch.autograd.grad(A.inverse().square().sum(), A, create_graph=True)
    return gradients(slope, A)


def check_lu():
    return torch.linalg.lu(values(3, 3))


def check_the_gradient_of_eig():
    x = values(2, 3, 3).requires_grad_()
    eigenvalues, vectors = torch.linalg.eig(x)
    return gradients((eigenvalues.abs()[..., None, :] * vectors.abs()).sum(-1), x)


def check_frexp_next_to_powers_of_two():
    x = torch.tensor([0, 1, -0.5, 2**53 - 1, 2.0**1023 * 1.5, 2.0**-1020, -float("inf")], dtype=torch.float64)
    mantissa, exponent = x.frexp()
    return mantissa.tolist(), exponent


def check_eigenvalues():
    return torch.linalg.eigvals(values(3, 3)).imag.sort()[0]


def check_large_determinant():
    return torch.slogdet(torch.eye(100) * -10)


def check_singular_matrix_raises():
    return torch.ones(2, 2).inverse()


def check_failed_cholesky_says_where():
    return torch.linalg.cholesky_ex(torch.stack([torch.eye(2), torch.ones(2, 2)])).info


def check_mixed_dtypes_raise():
    return values(2, 2) @ values(2, 2).double()
