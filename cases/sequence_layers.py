"""Recurrent layers and multi-head attention, with the same weights in each framework."""

from functools import partial

import numpy as np
from scipy import special

from tensorparity import FLOORED, UNIT, Domain, constant, scenario, tensor

sequence_case = partial(scenario, gradient=True, writes=False, tolerance=FLOORED, classes=("ordinary",))
SIGNAL = Domain(-2.0, 2.0)


def weights(gates, cells, inputs, hidden):
    """Each has a first axis for the cells: the layers, and within each its directions."""
    shapes = dict(wi=inputs, wh=hidden, bi="", bh="")
    return {
        name: tensor(f"{cells} {gates * hidden} {last}", UNIT, gradient=False)
        for name, last in shapes.items()
    }


def lstm_cell(x, state, wi, wh, bi, bh):
    admit, keep, new, show = np.split(x @ wi.T + bi + state[0] @ wh.T + bh, 4, -1)
    memory = special.expit(keep) * state[1] + special.expit(admit) * np.tanh(new)
    return special.expit(show) * np.tanh(memory), memory


def gru_cell(x, state, wi, wh, bi, bh):
    fed, held = np.split(x @ wi.T + bi, 3, -1), np.split(state[0] @ wh.T + bh, 3, -1)
    reset, keep = special.expit(fed[0] + held[0]), special.expit(fed[1] + held[1])
    return ((1 - keep) * np.tanh(fed[2] + reset * held[2]) + keep * state[0],)


def unrolled(cell, x, stacks, options):
    """The output, and each part of the last state."""
    x = x.swapaxes(0, 1) if options.get("batch_first") else x
    cells, last = zip(*stacks, strict=True), []
    for _ in range(options.get("num_layers", 1)):
        outputs = []
        for direction in (1, -1) if options.get("bidirectional") else (1,):
            own, state, shown = next(cells), np.zeros((2, x.shape[1], stacks[1].shape[-1])), []
            for step in x[::direction]:
                state = cell(step, state, *own)
                shown.append(state[0])
            outputs.append(np.array(shown)[::direction])
            last.append(state)
        x = np.concatenate(outputs, -1)
    return x.swapaxes(0, 1) if options.get("batch_first") else x, *np.swapaxes(last, 0, 1)


def lstm(x, wi, wh, bi, bh, options):
    return unrolled(lstm_cell, x, (wi, wh, bi, bh), options)


def gru(x, wi, wh, bi, bh, options):
    return unrolled(gru_cell, x, (wi, wh, bi, bh), options)


def loaded(layer, suffixes, stacks):
    state = layer.state_dict()
    for name, stack in zip(("weight_ih", "weight_hh", "bias_ih", "bias_hh"), stacks, strict=True):
        state.update({name + suffix: weight for suffix, weight in zip(suffixes, stack, strict=False)})
    layer.load_state_dict(state)
    return layer


SUFFIXES = ("_l0", "_l0_reverse", "_l1", "_l1_reverse")
SEQUENCE = tensor("3 2 3", SIGNAL)
STACKED = dict(x=tensor("3 2 2", SIGNAL), options=dict(num_layers=2, bidirectional=True))
BATCH_FIRST = dict(x=SEQUENCE, options=dict(batch_first=True))


@sequence_case("torch.nn.LSTM", lstm, name="nn.LSTM-bidirectional", **STACKED, **weights(4, 4, 2, 1))
@sequence_case("torch.nn.LSTM", lstm, name="nn.LSTM-batch_first", **BATCH_FIRST, **weights(4, 1, 3, 2))
@sequence_case("torch.nn.LSTM", lstm, name="nn.LSTM", x=SEQUENCE, options={}, **weights(4, 1, 3, 2))
def lstm_layer(torch, x, wi, wh, bi, bh, options):
    layer = loaded(torch.nn.LSTM(wi.shape[2], wh.shape[2], **options), SUFFIXES, (wi, wh, bi, bh))
    output, (hidden, memory) = layer(x)
    return output, hidden, memory


@sequence_case("torch.nn.GRU", gru, name="nn.GRU-bidirectional", **STACKED, **weights(3, 4, 2, 1))
@sequence_case("torch.nn.GRU", gru, name="nn.GRU-batch_first", **BATCH_FIRST, **weights(3, 1, 3, 2))
@sequence_case("torch.nn.GRU", gru, name="nn.GRU", x=SEQUENCE, options={}, **weights(3, 1, 3, 2))
def gru_layer(torch, x, wi, wh, bi, bh, options):
    return loaded(torch.nn.GRU(wi.shape[2], wh.shape[2], **options), SUFFIXES, (wi, wh, bi, bh))(x)


def parameter_gradients(torch, layer, x):
    parameters = [layer.weight_ih_l0, layer.weight_hh_l0, layer.bias_ih_l0, layer.bias_hh_l0]
    output, _ = layer(x)
    return torch.autograd.grad((output * output).sum(), parameters)


@sequence_case(
    "torch.nn.LSTM", name="nn.LSTM-parameter-gradients", gradient=False, x=SEQUENCE, **weights(4, 1, 3, 2)
)
def lstm_parameter_gradients(torch, x, wi, wh, bi, bh):
    return parameter_gradients(
        torch, loaded(torch.nn.LSTM(3, 2, batch_first=True), SUFFIXES, (wi, wh, bi, bh)), x
    )


@sequence_case(
    "torch.nn.GRU", name="nn.GRU-parameter-gradients", gradient=False, x=SEQUENCE, **weights(3, 1, 3, 2)
)
def gru_parameter_gradients(torch, x, wi, wh, bi, bh):
    return parameter_gradients(
        torch, loaded(torch.nn.GRU(3, 2, batch_first=True), SUFFIXES, (wi, wh, bi, bh)), x
    )


@scenario("torch.nn.LSTM", lambda: "bias_hh_l0 bias_ih_l0 weight_hh_l0 weight_ih_l0")
def lstm_state_keys(torch):
    return " ".join(sorted(torch.nn.LSTM(3, 2).state_dict()))


STEP = dict(x=tensor("n 3", SIGNAL), h=tensor("n 2", UNIT))


@sequence_case(
    "torch.nn.LSTMCell",
    lambda x, h, c, wi, wh, bi, bh: lstm_cell(x, (h, c), wi[0], wh[0], bi[0], bh[0]),
    name="nn.LSTMCell",
    **STEP,
    c=tensor("n 2", SIGNAL),
    **weights(4, 1, 3, 2),
)
def lstm_step(torch, x, h, c, wi, wh, bi, bh):
    return loaded(torch.nn.LSTMCell(3, 2), [""], (wi, wh, bi, bh))(x, (h, c))


@sequence_case(
    "torch.nn.GRUCell",
    lambda x, h, wi, wh, bi, bh: gru_cell(x, (h,), wi[0], wh[0], bi[0], bh[0])[0],
    name="nn.GRUCell",
    **STEP,
    **weights(3, 1, 3, 2),
)
def gru_step(torch, x, h, wi, wh, bi, bh):
    return loaded(torch.nn.GRUCell(3, 2), [""], (wi, wh, bi, bh))(x, h)


def attention(x, memory, w, b, out, padding, batch_first):
    x, memory = (v if batch_first else v.swapaxes(0, 1) for v in (x, memory))
    projections = zip((x, memory, memory), np.split(w, 3), np.split(b, 3), strict=True)
    q, k, v = ((source @ weight.T + bias).reshape(2, -1, 2, 2) for source, weight, bias in projections)
    scores = np.einsum("bthd,bshd->bhts", q, k) / np.sqrt(2)
    shares = special.softmax(
        scores if padding is None else np.where(padding[:, None, None], -np.inf, scores), -1
    )
    output = np.einsum("bhts,bshd->bthd", shares, v).reshape(x.shape) @ out.T
    return output if batch_first else output.swapaxes(0, 1), shares.mean(1)


attention_case = partial(
    sequence_case,
    "torch.nn.MultiheadAttention",
    attention,
    w=tensor("12 4", UNIT),
    b=tensor("12", UNIT),
    out=tensor("4 4", UNIT),
)


@attention_case(
    name="nn.MultiheadAttention-key_padding_mask",
    x=tensor("2 1 4", SIGNAL),
    memory=tensor("2 3 4", SIGNAL),
    padding=constant([[False, False, True], [True, False, False]], "bool"),
    batch_first=True,
)
@attention_case(
    name="nn.MultiheadAttention",
    x=tensor("2 2 4", SIGNAL),
    memory=tensor("3 2 4", SIGNAL),
    padding=None,
    batch_first=False,
)
def attention_layer(torch, x, memory, w, b, out, padding, batch_first):
    layer = torch.nn.MultiheadAttention(4, 2, batch_first=batch_first)
    del layer.in_proj_weight, layer.in_proj_bias, layer.out_proj.weight
    layer.in_proj_weight, layer.in_proj_bias, layer.out_proj.weight = w, b, out
    return layer(x, memory, memory, key_padding_mask=padding)
