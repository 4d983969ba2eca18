"""Recurrent layers, attention and Transformers.

A layer's weights are cut from the corner of one table, by their shapes alone. So a framework gets the same
weights whatever it calls them.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from tensorparity import NORMALISED, Domain, constant, record, tensor, written

composite = partial(record, tolerance=NORMALISED, views=False)
SMALL = Domain(-2, 2)
# Two layers of three steps round six times where a cell rounds once, and such errors add as the root.
CHAINED = replace(NORMALISED, name="chained", k=NORMALISED.k * 6**0.5)


def loaded(torch, layer, table):
    if table.dtype != torch.float32:
        layer.to(dtype=table.dtype)
    with torch.no_grad():
        for weight in layer.parameters():
            shape = tuple(weight.shape)
            weight[...] = table[: shape[0], : shape[1]] if len(shape) == 2 else table[0, : shape[0]]
    layer.eval()
    return layer


def linear(x, table, count, bias=True):
    return x @ table[:count, : x.shape[-1]].T + bias * table[0, :count]


def step(kind, x, state, table, size, bias):
    """`state` is the output and, for an LSTM, the cell."""
    count = size * {"LSTM": 4, "GRU": 3}.get(kind, 1)
    new, old = linear(x, table, count, bias), linear(state[0], table, count, bias)
    if kind == "LSTM":
        admit, keep, value, show = np.split(new + old, 4, -1)
        cell = special.expit(keep) * state[1] + special.expit(admit) * np.tanh(value)
        return special.expit(show) * np.tanh(cell), cell
    if kind == "GRU":
        reset, keep = np.split(special.expit(new + old)[..., : 2 * size], 2, -1)
        return ((1 - keep) * np.tanh(new[..., 2 * size :] + reset * old[..., 2 * size :]) + keep * state[0],)
    return (np.tanh(new + old) if kind == "tanh" else np.maximum(new + old, 0),)


def recurrent(kind, x, table, size, num_layers, bias, batch_first, bidirectional, proj_size=0):
    swapped = batch_first and x.ndim == 3
    x, finals = x.swapaxes(0, 1) if swapped else x, []
    for _ in range(num_layers):
        directions = []
        for order in (1, -1)[: 1 + bidirectional]:
            state, outputs = [np.zeros((*x.shape[1:-1], n)) for n in (proj_size or size, size)], []
            for row in x[::order]:
                output, *rest = step(kind, row, state, table, size, bias)
                state = [linear(output, table, proj_size, False) if proj_size else output, *rest]
                outputs.append(state[0])
            directions.append(outputs[::order])
            finals.append(state)
        x = np.concatenate(directions, -1)
    last = tuple(map(np.array, zip(*finals, strict=True)))
    return x.swapaxes(0, 1) if swapped else x, last if kind == "LSTM" else last[0]


def cell(kind, x, hidden, table, size, bias):
    zeros = np.zeros((*x.shape[:-1], size))
    state = (zeros, zeros) if hidden is None else hidden if kind == "LSTM" else (hidden,)
    found = step(kind, x, state, table, size, bias)
    return found if kind == "LSTM" else found[0]


SIZES = dict(table=tensor("8 8", Domain(-1.5, 1.5), gradient=False), input_size=3, hidden_size=2)
SEQUENCES = dict(x=[tensor("3 2 3", SMALL), tensor("3 3", SMALL)], num_layers=2, tolerance=CHAINED, **SIZES)
composite(
    "loaded(torch, torch.nn.RNN(...), table)(x)",
    lambda x, table, input_size, hidden_size, num_layers=1, nonlinearity="tanh", bias=True, batch_first=False, dropout=0.0, bidirectional=False: (
        recurrent(nonlinearity, x, table, hidden_size, num_layers, bias, batch_first, bidirectional)
    ),
    nonlinearity="relu",
    **SEQUENCES,
)
composite(
    "loaded(torch, torch.nn.GRU(...), table)(x)",
    lambda x, table, input_size, hidden_size, num_layers=1, bias=True, batch_first=False, dropout=0.0, bidirectional=False: (
        recurrent("GRU", x, table, hidden_size, num_layers, bias, batch_first, bidirectional)
    ),
    **SEQUENCES,
)
composite(
    "loaded(torch, torch.nn.LSTM(...), table)(x)",
    lambda x, table, input_size, hidden_size, num_layers=1, bias=True, batch_first=False, dropout=0.0, bidirectional=False, proj_size=0: (
        recurrent("LSTM", x, table, hidden_size, num_layers, bias, batch_first, bidirectional, proj_size)
    ),
    proj_size=1,
    **SEQUENCES,
)
STATE, CELLS = tensor("2 2", SMALL), dict(x=tensor("2 3", SMALL), **SIZES)
composite(
    "loaded(torch, torch.nn.RNNCell(...), table)(x, hidden)",
    lambda x, hidden, table, input_size, hidden_size, bias=True, nonlinearity="tanh": cell(
        nonlinearity, x, hidden, table, hidden_size, bias
    ),
    hidden=[STATE, None],
    nonlinearity="relu",
    **CELLS,
)
composite(
    "loaded(torch, torch.nn.GRUCell(...), table)(x, hidden)",
    lambda x, hidden, table, input_size, hidden_size, bias=True: cell(
        "GRU", x, hidden, table, hidden_size, bias
    ),
    hidden=[STATE, None],
    **CELLS,
)
composite(
    "loaded(torch, torch.nn.LSTMCell(...), table)(x, hidden)",
    lambda x, hidden, table, input_size, hidden_size, bias=True: cell(
        "LSTM", x, hidden, table, hidden_size, bias
    ),
    hidden=[written("(h, c)", h=STATE, c=STATE), None],
    **CELLS,
)


def attention_weights(query, key, attn_mask=None, is_causal=False, scale=None):
    scores = query @ key.swapaxes(-1, -2) * (scale or query.shape[-1] ** -0.5)
    attn_mask = np.tri(*scores.shape[-2:], dtype=bool) if is_causal else attn_mask
    if attn_mask is not None:
        scores = np.where(attn_mask, scores, -np.inf) if attn_mask.dtype == bool else scores + attn_mask
    return special.softmax(scores, -1)


def attention(
    query, key, value, attn_mask=None, dropout_p=0.0, is_causal=False, *, scale=None, enable_gqa=False
):
    if enable_gqa:
        key, value = (np.repeat(x, query.shape[-3] // x.shape[-3], -3) for x in (key, value))
    return attention_weights(query, key, attn_mask, is_causal, scale) @ value


def memory_for(query, enable_gqa):
    return tensor(" ".join([*query.axes[:-3], "1" if enable_gqa else "2", "3 2"]), SMALL)


composite(
    "F.scaled_dot_product_attention",
    attention,
    query=[tensor("1 2 3 2", SMALL), tensor("2 3 2", SMALL)],
    key=memory_for,
    value=memory_for,
    attn_mask=[
        constant([[True, False, True], [True, True, False], [False, True, True]], "bool"),
        tensor("3 3", SMALL),
    ],
    scale=0.25,
    refuses=lambda attn_mask, is_causal: attn_mask and is_causal,
    views=True,
)


def attended(x, memory, table, heads, bias=True, mask=None, extra=()):
    """On (batch, position, feature). Gives the result and the weights of each head."""
    size = x.shape[-1]
    query, key = linear(x, table, size, bias), linear(memory, table, size, bias)
    key = np.concatenate([key, *(np.broadcast_to(row, (len(x), 1, size)) for row in extra)], 1)
    query, key = (t.reshape(*t.shape[:2], heads, -1).swapaxes(1, 2) for t in (query, key))
    weights = attention_weights(query, key, mask)
    return linear((weights @ key).swapaxes(1, 2).reshape(x.shape), table, size, bias), weights


def batch_major(function, batch_first, x, *others):
    if batch_first:
        return function(x, *others)
    return function(*(t.swapaxes(0, 1) for t in (x, *others))).swapaxes(0, 1)


def multihead(
    x,
    memory,
    table,
    embed_dim,
    num_heads,
    dropout=0.0,
    bias=True,
    add_bias_kv=False,
    add_zero_attn=False,
    kdim=None,
    vdim=None,
    batch_first=False,
):
    def both(x, memory):
        return attended(x, memory, table, num_heads, bias, extra=[0.0] * add_zero_attn)

    output, weights = both(x, memory) if batch_first else both(x.swapaxes(0, 1), memory.swapaxes(0, 1))
    return output if batch_first else output.swapaxes(0, 1), weights.mean(1)


def normalised(x, table, eps=1e-5, bias=True):
    row = table[0, : x.shape[-1]]
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + eps) * row + bias * row


def block(x, memory, table, nhead, width, activation="relu", eps=1e-5, norm_first=False, bias=True):
    """A decoder's layer; or, without a memory, an encoder's."""

    def forward(x):
        hidden = linear(x, table, width, bias)
        return linear(
            hidden * (special.ndtr(hidden) if activation == "gelu" else hidden > 0), table, x.shape[-1], bias
        )

    across = [] if memory is None else [lambda x: attended(x, memory, table, nhead, bias)[0]]
    for part in [lambda x: attended(x, x, table, nhead, bias)[0], *across, forward]:
        x = (
            x + part(normalised(x, table, eps, bias))
            if norm_first
            else normalised(x + part(x), table, eps, bias)
        )
    return x


def encoder_layer(
    x,
    table,
    d_model,
    nhead,
    dim_feedforward=2048,
    dropout=0.1,
    activation="relu",
    layer_norm_eps=1e-5,
    batch_first=False,
    norm_first=False,
    bias=True,
):
    options = table, nhead, dim_feedforward, activation, layer_norm_eps, norm_first, bias
    return batch_major(lambda x: block(x, None, *options), batch_first, x)


def decoder_layer(
    x,
    memory,
    table,
    d_model,
    nhead,
    dim_feedforward=2048,
    dropout=0.1,
    activation="relu",
    layer_norm_eps=1e-5,
    batch_first=False,
    norm_first=False,
    bias=True,
):
    options = table, nhead, dim_feedforward, activation, layer_norm_eps, norm_first, bias
    return batch_major(lambda x, memory: block(x, memory, *options), batch_first, x, memory)


def stacked(x, memory, table, count, norm, nhead=2, width=8, **options):
    for _ in range(count):
        x = block(x, memory, table, nhead, width, **options)
    return normalised(x, table, options.get("eps", 1e-5), options.get("bias", True)) if norm else x


def transformer(
    x,
    memory,
    table,
    d_model=512,
    nhead=8,
    num_encoder_layers=6,
    num_decoder_layers=6,
    dim_feedforward=2048,
    dropout=0.1,
    activation="relu",
    custom_encoder=None,
    custom_decoder=None,
    layer_norm_eps=1e-5,
    batch_first=False,
    norm_first=False,
    bias=True,
):
    options = dict(
        nhead=nhead,
        width=dim_feedforward,
        activation=activation,
        eps=layer_norm_eps,
        norm_first=norm_first,
        bias=bias,
    )

    def both(x, source):
        encoded = stacked(source, None, table, num_encoder_layers, True, **options)
        return stacked(x, encoded, table, num_decoder_layers, True, **options)

    return batch_major(both, batch_first, x, memory)


# Symmetric, and repeating every 4, so that it is the same transposed, and for query, key and value.
CIRCULANT = tensor(
    "12 12",
    then=lambda _: np.array([0.75, -0.5, 0.25, 0.625])[np.indices((12, 12)).sum(0) % 4],
    gradient=False,
)
TOKENS = tensor("3 2 4", SMALL)
composite(
    "loaded(torch, torch.nn.MultiheadAttention(...), table)(x, memory, memory)",
    multihead,
    x=TOKENS,
    memory=lambda kdim: tensor(f"3 2 {kdim or 4}", SMALL),
    table=CIRCULANT,
    embed_dim=4,
    num_heads=[2, 1],
    add_bias_kv=[],
    kdim=3,
    vdim=3,
    refuses=lambda kdim, vdim: kdim != vdim,
)
BLOCKS = dict(
    x=TOKENS,
    table=CIRCULANT,
    d_model=4,
    nhead=2,
    dim_feedforward=8,
    dropout=0.0,
    activation="gelu",
    layer_norm_eps=0.25,
)
SIZED = "dim_feedforward dropout"
composite(
    "loaded(torch, torch.nn.TransformerEncoderLayer(...), table)(x)", encoder_layer, always=SIZED, **BLOCKS
)
composite(
    "loaded(torch, torch.nn.TransformerDecoderLayer(...), table)(x, memory)",
    decoder_layer,
    memory=TOKENS,
    always=SIZED,
    **BLOCKS,
)
composite(
    "loaded(torch, torch.nn.Transformer(...), table)(memory, x)",
    transformer,
    memory=TOKENS,
    num_encoder_layers=1,
    num_decoder_layers=1,
    always=f"{SIZED} d_model nhead num_encoder_layers num_decoder_layers",
    **BLOCKS,
)
STACKS = dict(x=TOKENS, table=CIRCULANT, num_layers=[2, 1], norm=written("last"))
composite(
    "last = torch.nn.LayerNorm(4); one = torch.nn.TransformerEncoderLayer(4, 2, 8, 0.0); loaded(torch, torch.nn.TransformerEncoder(...), table)(x)",
    lambda x, table, encoder_layer, num_layers, norm=None, enable_nested_tensor=True, mask_check=True: (
        batch_major(lambda x: stacked(x, None, table, num_layers, norm), False, x)
    ),
    encoder_layer=written("one"),
    **STACKS,
)
composite(
    "last = torch.nn.LayerNorm(4); one = torch.nn.TransformerDecoderLayer(4, 2, 8, 0.0); loaded(torch, torch.nn.TransformerDecoder(...), table)(x, memory)",
    lambda x, memory, table, decoder_layer, num_layers, norm=None: batch_major(
        lambda x, memory: stacked(x, memory, table, num_layers, norm), False, x, memory
    ),
    memory=TOKENS,
    decoder_layer=written("one"),
    **STACKS,
)
