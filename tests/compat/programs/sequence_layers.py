"""Recurrent layers, packed sequences, attention and Transformers."""

import torch
from support_programs import gradients, values
from torch import nn
from torch.nn import functional as F
from torch.nn.utils import rnn


def filled(layer):
    layer.load_state_dict({key: values(*value.shape) * 0.5 for key, value in layer.state_dict().items()})
    return layer


def with_gradients(layer, result, *inputs):
    """As one vector, since some are 0 but for rounding, such as that of an attention's key bias."""
    return result, torch.cat([g.flatten() for g in gradients(result, *inputs, *layer.parameters())])


def check_packed_lstm():
    layer = filled(nn.LSTM(2, 3, 2, batch_first=True, bidirectional=True, proj_size=2))
    x, first = values(3, 5, 2).requires_grad_(), (values(4, 3, 2).requires_grad_(), values(4, 3, 3))
    output, last = layer(rnn.pack_padded_sequence(x, torch.tensor([2, 5, 3]), True, False), first)
    padded, lengths = rnn.pad_packed_sequence(output, True, -1.0, total_length=6)
    return tuple(output), lengths, last, with_gradients(layer, padded, x, first[0])


def check_unbatched_gru_and_rnn():
    x = values(3, 2).requires_grad_()
    gru, plain = filled(nn.GRU(2, 3, bias=False)), filled(nn.RNN(2, 3, 2, "relu", batch_first=True))
    output, last = gru(x, values(1, 3))
    return with_gradients(gru, output, x), last, plain(x)


def check_dropout_between_layers():
    layer = filled(nn.RNN(2, 3, 2, dropout=1.0))
    return layer(values(2, 2, 2)), layer.eval()(values(2, 2, 2))


def check_cells():
    cells = nn.RNNCell(2, 3), nn.GRUCell(2, 3), nn.LSTMCell(2, 3, bias=False)
    return [(filled(cell)(values(2, 2)), cell(values(2))) for cell in cells]


def check_padding_and_packing():
    rows = [values(2, 2), values(3, 2), values(1, 2)]
    return (
        rnn.pad_sequence(rows, padding_value=7.0),
        rnn.pad_sequence([torch.tensor([1, 2]), torch.tensor([3])], True, -100, "left"),
        tuple(rnn.pack_padded_sequence(values(3, 2, 2), [3, 1])),
        rnn.unpack_sequence(rnn.pack_sequence(rows, enforce_sorted=False)),
    )


def check_misuse_raises():
    x, attention = values(3, 2, 2), nn.MultiheadAttention(2, 1)
    actions = [
        lambda: nn.GRU(2, 3)(x, values(1, 1, 3)),
        lambda: nn.GRU(3, 3)(x),
        lambda: nn.LSTM(2, 3)(x[None]),
        lambda: nn.GRUCell(2, 3)(x[0], values(1, 3)),
        lambda: rnn.pack_padded_sequence(x, [1, 3]),
        lambda: rnn.pack_padded_sequence(x, [3, 0]),
        lambda: attention(x, x, x, is_causal=True),
        lambda: attention(x, x, x, attn_mask=values(2, 3)),
        lambda: attention(x, x, x, key_padding_mask=values(3, 2)),
        lambda: attention(x, x, x[:2]),
    ]
    found = []
    for action in actions:
        try:
            found.append(action())
        except Exception as error:
            found.append(type(error).__name__)
    return found


PADDING = [[False, False, True], [False, False, False]]


def check_attention_with_every_option():
    layer = filled(nn.MultiheadAttention(4, 2, add_bias_kv=True, add_zero_attn=True, kdim=3, vdim=2))
    query, key, value = values(2, 2, 4).requires_grad_(), values(3, 2, 3), values(3, 2, 2)
    masks = dict(key_padding_mask=torch.tensor(PADDING), attn_mask=values(4, 2, 3) > 0)
    output, shares = layer(query, key, value, average_attn_weights=False, **masks)
    return with_gradients(layer, output, query), shares, layer(query[:, 0], key[:, 0], value[:, 0])


def check_attention_function():
    x, static = values(3, 2, 4), dict(static_k=values(4, 2, 2), static_v=values(4, 2, 2))
    weights = values(12, 4), values(12), None, None, False, 0.5, values(4, 4), values(4)
    return F.multi_head_attention_forward(x, x, x, 4, 2, *weights, training=False, **static)


def check_transformer():
    model = filled(nn.Transformer(4, 2, 1, 1, 3, 0.0, batch_first=True))
    source, target, padding = values(2, 3, 4).requires_grad_(), values(2, 3, 4), torch.tensor(PADDING)
    masks = dict(src_key_padding_mask=padding, memory_key_padding_mask=padding)
    output = model(source, target, tgt_mask=model.generate_square_subsequent_mask(3), **masks)
    return with_gradients(model, output, source)


def check_encoder_in_inference_gives_zeros_for_padding():
    x, padding, found = values(2, 3, 4), torch.tensor(PADDING), []
    for options in ({}, dict(norm_first=True)):
        block = nn.TransformerEncoderLayer(4, 2, 3, batch_first=True, **options)
        encoder = filled(nn.TransformerEncoder(block, 2)).eval()
        found.append(encoder(x, src_key_padding_mask=padding))
        with torch.no_grad():
            found += [encoder(x, src_key_padding_mask=mask) for mask in (padding, padding.flip(1))]
    return found
