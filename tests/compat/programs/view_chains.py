"""Seeded random chains of views, aliases and in-place writes, with a backward pass at the end."""

import random

import torch
from support_programs import gradients, values


def a_view(x, pick):
    """Of rank 1 or 2, so that few kernels serve."""
    dim = pick.randrange(x.ndim)
    start = pick.randrange(x.shape[dim])
    ways = [
        lambda: x.t(),
        lambda: x.narrow(dim, start, pick.randint(1, x.shape[dim] - start)),
        lambda: x[start % len(x) :: 2],
        lambda: x.select(dim, start) if x.ndim == 2 else x[None],
        lambda: x.diagonal() if x.ndim == 2 else x.unsqueeze(1),
        lambda: x.view(-1) if x.is_contiguous() else x.contiguous(),
        lambda: x.t().reshape(-1),
    ]
    return pick.choice(ways)()


def write_to(x, others, pick):
    source = pick.choice(others).reshape(-1)[0] * values(*x.shape)
    ways = [
        lambda: x.mul_(1.5),
        lambda: x.add_(source),
        lambda: x.copy_(source),
        lambda: x.fill_(0.25),
        lambda: x.__setitem__(-1, source[0]),
        lambda: x.__setitem__([0], source[:1]),
    ]
    pick.choice(ways)()


def chain(seed, steps=10):
    pick = random.Random(seed)
    first, second = values(3, 4).requires_grad_(), values(3, 4).requires_grad_()
    pool, in_graph = [first + 1, values(3, 4)], [second]
    for _ in range(steps):
        x, kind = pick.choice(pool), pick.random()
        if kind < 0.4:
            pool.append(a_view(x, pick))
        elif kind < 0.55:
            pool.append(pick.choice([x.detach, lambda x=x: x.data, x.clone])())
        elif kind < 0.65:
            with torch.no_grad():
                write_to(x, pool, pick)
        else:
            write_to(x, pool + in_graph, pick)
    everything = torch.cat([x.reshape(-1) for x in pool])
    return everything, [x.requires_grad for x in pool], gradients(everything, first, second)


def check_chains():
    return [chain(seed) for seed in range(40) if seed != 13]  # there PyTorch takes a view for a leaf


def check_a_kept_view_follows_its_parameter():
    weight = torch.nn.Parameter(values(3, 4))
    turned, (top, rest) = weight.t(), weight.split([1, 2])
    found = []
    for _ in range(2):
        found += [*gradients(top + 1, weight), *gradients(rest + 1, weight)]
    for _ in range(2):
        found += gradients(turned * turned, weight)
        weight.data[1:].mul_(1.5)
    return found, turned


def check_shapes_change_in_place():
    x = values(3, 4).requires_grad_()
    y = x + 1
    row = y.detach()[0]
    y.t_().unsqueeze_(0).squeeze_()[0].fill_(0.25)
    z = torch.arange(6.0)
    return y, row, gradients(y, x), z.resize_(2, 2).clone(), z.resize_(3, 3)[0], z.set_(row)


def check_rows_written_one_by_one():
    """As in a replay buffer: what was read or copied earlier keeps its values, and views follow."""
    buffer, weight = torch.zeros(300, 400), values(400).requires_grad_()
    column, kept = buffer[:, 0], []
    for at in range(6):
        buffer[at] = values(400)
        buffer[at, 1:3] = at
        kept += [buffer[at].clone(), buffer.clone(), buffer[[0, at]], buffer[at + 1] * 1.5, buffer[at + 1]]
    buffer[7] = weight * 1.5
    buffer[8] = 0.25
    return kept, column, buffer, gradients(buffer, weight)
