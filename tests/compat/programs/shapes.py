"""Creation, conversion, shapes and indexing, beyond the catalogue."""

import itertools

import numpy as np
import torch
from support_programs import gradients, values


def error_of(attempt):
    try:
        attempt()
    except Exception as error:
        return type(error).__name__
    return "nothing"


def with_gradients(function, *shapes):
    inputs = [values(*shape).requires_grad_() for shape in shapes]
    result = function(*inputs)
    return result, gradients(result, *inputs)


def check_dtypes_of_data():
    one = torch.tensor(1)
    data = [
        [],
        [[]],
        2,
        [True, 2],
        [1, 2.5],
        [np.float64(1), 2],
        [np.int32(1)],
        range(3),
        [one, one],
        [one[None]],
    ]
    data += [[np.zeros(2, "uint8")] * 2, ((1, 2), [3, 4]), [1j, 2], np.array(1.5), np.arange(4)[::-1].copy()]
    return [torch.tensor(item) for item in data], torch.as_tensor(np.ones(2), dtype=torch.float32)


def check_old_constructors():
    x = values(2)
    made = [
        torch.Tensor(),
        torch.Tensor([1, 2]),
        torch.LongTensor([1.5]),
        torch.ByteTensor(np.ones(2)),
        x.new([3]),
    ]
    sized = [torch.FloatTensor(3), torch.Tensor(x.shape), x.new(2, 3), x.new(), torch.empty(size=(1, 2))]
    kinds = [isinstance(x, kind) for kind in (torch.FloatTensor, torch.LongTensor, torch.cuda.FloatTensor)]
    return (
        made,
        [y.shape for y in sized],
        kinds,
        x.type(torch.LongTensor),
        x.type("torch.DoubleTensor").type(),
    )


def check_sequences():
    return [
        torch.arange(end=3),
        torch.arange(5, 0, -2),
        torch.arange(torch.tensor(3)),
        torch.arange(0, 1, 0.3),
        torch.arange(2**40, 2**40 + 2),
        torch.arange(0, 6, 2, dtype=torch.float32),
        torch.linspace(-1, 1, 5).tolist(),
        torch.linspace(0, 10, 4, dtype=torch.long),
        torch.zeros(()),
        torch.ones(2, dtype=bool),
        torch.full((), 3),
        torch.triu_indices(3, 4, 1),
        torch.tril_indices(3, 3),
    ]


def check_to():
    x = values(2)
    same = [
        x.to("cpu"),
        x.to(x),
        x.to(torch.device("cpu"), torch.float32, True),
        x.float(),
        x.to(None),
        x.cpu(),
    ]
    copies = [x.to(copy=True), x.to("cpu", torch.float64), x.to(dtype=torch.int64, non_blocking=True)]
    return [y is x for y in same + copies], copies, repr(torch.device("cuda", 1)), x.device, x.layout


def check_text():
    x = torch.tensor([[1.5, -20.25], [0.0, float("nan")]])
    shown = [
        x,
        x.double(),
        torch.tensor(3),
        torch.ones(2),
        torch.tensor([1e-6, 1.0]),
        torch.zeros(0, 2),
        x[0, 0],
    ]
    shown += [torch.arange(2000).view(2, 10, 100), torch.arange(30.0), torch.tensor([True, False])]
    shown += [torch.nn.Parameter(x), torch.tensor([1 - 2.5j])]
    return [repr(y) for y in shown], f"{x[0, 0]:.2f} {x[0, 0]} {x[0]}"


def check_python_protocols():
    x = torch.arange(6).view(3, 2)
    return (
        list(x),
        5 in x,
        7 in x,
        "abc"[x[0, 1]],
        np.array(x),
        np.array([x[0], x[1]]),
        reversed(x),
        np.exp(x.float()),
    )


def check_strides():
    x = values(2, 3, 4, 5)
    last = x.contiguous(memory_format=torch.channels_last)
    found = [
        x[:, 1],
        x[..., ::2],
        x.transpose(1, 2).clone(),
        last,
        last.double(),
        x[0, 0].diagonal(),
        x.unfold(3, 2, 2),
    ]
    found += [x[:, :1].expand(2, 3, 4, 5), x.transpose(0, 1).flatten(2), torch.zeros_like(last)]
    return [
        (y.stride(), y.is_contiguous(), y.is_contiguous(memory_format=torch.channels_last)) for y in found
    ]


def check_view_of_a_result_that_follows_its_input():
    return (values(2, 3).t() + 1).t().view(-1)


def check_indexing():
    rows, mask = torch.tensor([[1], [-1]]), torch.tensor([True, False, True])
    indices = [
        (0, slice(None), [1, 2]),
        (rows, [0, 2]),
        (None, ..., torch.tensor(1)),
        (slice(None), mask, None, [0]),
        np.array([1, 0]),
        (..., np.int64(1)),
        True,
        (0, False),
        [],
        (rows, slice(1, None), rows),
        [[0, 1], [1, 2]],
        values(2, 3) > 0,
        (slice(None), range(2)),
        (),
        (slice(torch.tensor(1), None), -1, -1),
    ]
    return [with_gradients(lambda x, index=index: x[index], (2, 3, 4)) for index in indices]


def check_assignment():
    mask = torch.tensor([True, False, True])

    def assigned(index, x, y):
        x = x.clone()
        x[index] = y
        return x

    writes = [
        ((slice(None), mask), (2, 4)),
        ((slice(None), mask), ()),
        (([1, 0], slice(None), [-1, 0]), (3,)),
        ((0, 1), (1, 1, 4)),
        ((0, 1, 2), ()),
        ((slice(0),), (4,)),
        ((0, []), (4,)),
        (..., (3, 1)),
    ]
    counts = torch.zeros(3, dtype=torch.int64)
    counts[[0, 0, 2]] += 1
    counts[1] = 2.7
    return counts, [
        with_gradients(lambda *xy, i=index: assigned(i, *xy), (2, 3, 4), shape) for index, shape in writes
    ]


def check_scatter_reduce():
    index = torch.tensor([[0, 0, 2, 0], [1, 1, 1, 2]])
    x = torch.tensor([[2.0, 1, 0], [3, 0, 5]], requires_grad=True)
    src = torch.tensor([[2.0, 2, 3, -1], [0, 4, 4, 1]], requires_grad=True)
    found = []
    for how, include_self in itertools.product(["sum", "mean", "prod", "amax", "amin"], [True, False]):
        result = x.scatter_reduce(1, index, src, how, include_self=include_self)
        found.append((result, gradients(result, x, src)))
    return found


def check_rearranging():
    index = torch.tensor([2, 0, 2])
    functions = [
        lambda x: x.diag_embed(1, 0, 2),
        lambda x: x.as_strided((2, 2), (1, 2), 1),
        lambda x: x[1:].as_strided((2,), (2,)),
        lambda x: torch.block_diag(x, x[0]),
        lambda x: torch.cartesian_prod(x[0], x[1]),
        lambda x: torch.dstack([x, x]),
        lambda x: torch.column_stack([x[:, 0], x]),
        lambda x: x.rot90(3),
        lambda x: x.index_fill(1, index, x[0, 0]),
        lambda x: x.index_add(1, index, x, alpha=0.5),
        lambda x: x.select_scatter(x[0], 0, 1),
        lambda x: x.hsplit(3)[1],
        lambda x: torch.stack([x[0, 0], x[1, 1]]),
        lambda x: x.gather(0, index[None, 1:2]),
        lambda x: x.put(index[:2], x[0, :2]),
    ]
    return [with_gradients(function, (2, 3)) for function in functions]


def check_second_derivatives():
    index = torch.tensor([2, 0, 2])
    functions = [
        lambda x: x[:, 1:],
        lambda x: x[::2],
        lambda x: x.chunk(2, 1)[0],
        lambda x: x.unbind()[1],
        lambda x: x[index],
        lambda x: x[:, index],
        lambda x: torch.cat([x, x]),
        lambda x: torch.stack([x, x]),
        lambda x: x.repeat(1, 2),
        lambda x: x.flip(1),
        lambda x: x.roll(1, 1),
        lambda x: x.tril(),
        lambda x: x.t(),
        lambda x: x[None].expand(2, 3, 3),
        lambda x: x.index_add(0, index, x),
        lambda x: x.index_copy(0, index[:2], x[:2]),
        lambda x: x.select_scatter(x[0], 0, 1),
    ]
    found = []
    for function in functions:
        x = values(3, 3).requires_grad_()
        y = function(x)
        (slope,) = torch.autograd.grad(y * y, x, values(*y.shape), create_graph=True)
        found.append(gradients(slope, x))
    return found


def check_complex_elements_move():
    x = torch.tensor([[1 + 2j, 3], [4j, -5]])
    y = x.clone()
    y[0, 1], y[[1]] = 7j, x[:1]
    return (
        y,
        x[0, 0],
        x.t()[[1, 0]],
        torch.cat([x, x], 1),
        torch.stack(list(x[0])),
        x.flip(0),
        x.repeat(1, 2),
        x.tril(),
    )


def check_generators():
    def draw(generator=None):
        return torch.randperm(20, generator=generator).tolist()

    own = torch.Generator().manual_seed(5)
    torch.manual_seed(3)
    alone = [draw(), draw()]
    torch.manual_seed(3)
    first, state, own_first, own_state = draw(), torch.get_rng_state(), draw(own), own.get_state()
    second, own_second = draw(), draw(own)
    torch.set_rng_state(state)
    return [
        [first, second] == alone,
        draw() == second,
        own_first != own_second,
        draw(own.set_state(own_state)) == own_second,
        draw(own.manual_seed(5)) == own_first,
        torch.initial_seed(),
        own.initial_seed(),
        state.dtype,
    ]


def check_random_fills():
    torch.manual_seed(0)
    x = torch.empty(40_000)
    means = [
        (x.exponential_(2).numpy().mean(), 0.5),
        (x.bernoulli_(0.3).numpy().mean(), 0.3),
        (x.random_(2, 5).numpy().mean(), 3),
        (x.geometric_(0.5).numpy().mean(), 2),
        (np.median(x.cauchy_(1).numpy()), 1),
        (np.median(x.log_normal_(0, 1).numpy()), 1),
        (torch.randint_like(x, 3).numpy().mean(), 1),
    ]
    return [bool(abs(found - expected) < 0.05) for found, expected in means]


def check_errors():
    x, index = values(2, 3), torch.tensor([3])
    attempts = [
        lambda: x[0, 0, 0],
        lambda: x[1.0],
        lambda: x[::-1],
        lambda: x[:, index],
        lambda: x[[0, 1], [0, 1, 2]],
        lambda: x[x],
        lambda: x.view(-1, -1),
        lambda: x.expand(3, 3),
        lambda: x.item(),
        lambda: float(x),
        lambda: bool(x),
        lambda: torch.cat([x, x[0]]),
        lambda: torch.cat([]),
        lambda: torch.stack([]),
        lambda: torch.tensor([[1], [1, 2]]),
        lambda: torch.tensor("a"),
        lambda: torch.tensor([x]),
        lambda: x.clone().requires_grad_().numpy(),
        lambda: x.index_select(1, -index),
        lambda: x.gather(1, index[None]),
        lambda: x.long().fill_(1e30),
        lambda: torch.zeros(2.5),
        lambda: x[:1].expand(2, 3).add_(x),
        lambda: x.__setitem__([0], x[0].double()),
        lambda: x.__setitem__(0, [1, 2, 3]),
        lambda: torch.from_numpy(np.array(["a"])),
        lambda: iter(x[0, 0]),
    ]
    return [error_of(attempt) for attempt in attempts]


def check_rarities():
    from torch._utils import _flatten_dense_tensors, _unflatten_dense_tensors

    x = values(2, 3)
    flat = _flatten_dense_tensors([x, x[0]])
    counted = torch.range(1, 4), torch.range(0, 1, 0.4), torch.unravel_index(torch.tensor([1, 5]), (2, 3))
    chosen = torch.combinations(x[0]), torch.combinations(x[0], 2, True)
    return _unflatten_dense_tensors(flat, [x, x[0]]), counted, chosen, x.mH, x.apply_(abs), torch.typename(x)
