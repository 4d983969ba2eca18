"""Attention, embeddings and dropout."""

import numpy as np
from scipy import special

from tensorparity import EXACT, NORMALISED, Domain, constant, indices, mask, operation, tensor

SINGLE = ("float32",)


def masked_scores(q, k, allowed, scale):
    return q @ k.swapaxes(-1, -2) * (scale or q.shape[-1] ** -0.5) + np.where(allowed, 0, -np.inf)


def shares(scores):
    """A query that may see no key gives each 0."""
    blind = (scores == -np.inf).all(-1, keepdims=True)
    return np.where(blind, 0, special.softmax(scores, -1) if scores.size else scores)


def attention(q, k, v, allowed=True, scale=None):
    return shares(masked_scores(q, k, allowed, scale)) @ v


def causal(q, k):
    return np.tri(q.shape[2], k.shape[2])


def kept_logsumexp(scores, share):
    """A fused kernel rebuilds each share as exp(score - logsumexp), where logsumexp is max + log(sum)."""
    size = abs(np.logaddexp.reduce(scores, -1, keepdims=True))
    log_sum = -np.log(share.max(-1, keepdims=True, initial=0))
    at_worst = log_sum / np.finfo("float32").eps  # its rounding can lose the log(sum), and no more
    return np.where(np.isfinite(size), np.minimum(size, at_worst), 0)


def score_terms(allowed=lambda values: True, scale=None):
    """A score's gradient is its share times (its product of `incoming` and v, less the mean product)."""

    def terms(values, wrt, incoming):
        q, k, v = (values[name] for name in "qkv")
        scores = masked_scores(q, k, allowed(values), scale)
        share = shares(scores)
        rebuilt = share * kept_logsumexp(scores, share)
        if wrt == "v":
            return rebuilt.swapaxes(-1, -2) @ abs(incoming)
        signed, products = incoming @ v.swapaxes(-1, -2), abs(incoming) @ abs(v).swapaxes(-1, -2)
        sizes = share * (products + (share * products).sum(-1, keepdims=True))
        sizes += rebuilt * abs(signed - (share * signed).sum(-1, keepdims=True))
        sizes *= scale or q.shape[-1] ** -0.5
        return sizes @ abs(k) if wrt == "q" else sizes.swapaxes(-1, -2) @ abs(q)

    return NORMALISED.with_terms(terms)


def one_hot(x, classes):
    if not x.size and classes is None:
        raise ValueError("an empty tensor does not tell the number of classes")
    return (x[..., None] == np.arange(classes or x.max() + 1)).astype(np.int64)


def drops_and_rescales(result, x, p):
    kept = result != 0
    assert abs(kept.mean() - (1 - p)) < 6 * np.sqrt(p * (1 - p) / x.size), f"keeps {kept.mean():.0%}"
    assert np.allclose(result[kept], x[kept] / (1 - p), rtol=1e-6, atol=0), "does not divide by 1 - p"


def drops_half(result, x):
    drops_and_rescales(result, x, 0.5)


def drops_half_of_the_channels(result, x):
    kept = result != 0
    assert (kept == kept[..., :1, :1]).all(), "drops a part of a channel"
    drops_and_rescales(result[..., 0, 0], x[..., 0, 0], 0.5)


HEADS = tensor("1 2 n 3", Domain(-2, 2))  # batch, head, position, feature
ATTENTION = dict(q=HEADS, k=HEADS, v=HEADS, dtypes=SINGLE)
# PyTorch does not say whether a NaN or an infinity at a hidden position reaches the result.
MASKED = dict(
    classes=("ordinary", "wide", "subnormal", "ties", "empty", "non_contiguous", "long"), **ATTENTION
)

operation(
    "F.scaled_dot_product_attention(q, k, v)",
    lambda q, k, v: attention(q, k, v),
    gradient=score_terms(),
    **ATTENTION,
)
operation(
    "F.scaled_dot_product_attention(q, k, v, is_causal=True)",
    lambda q, k, v: attention(q, k, v, causal(q, k)),
    gradient=score_terms(lambda values: causal(values["q"], values["k"])),
    also=[dict(q=tensor("1 2 2 3"), k=tensor("1 2 3 3"), v=tensor("1 2 3 3"))],
    **MASKED,
)
operation(
    "F.scaled_dot_product_attention(q, k, v, attn_mask=allowed, scale=0.25)",
    lambda q, k, v, allowed: attention(q, k, v, allowed, 0.25),
    allowed=mask("n n"),
    gradient=score_terms(lambda values: values["allowed"], 0.25),
    **MASKED,
)

TABLE = dict(ids=indices("b n", below="v+1"), weight=tensor("v+1 d"), tolerance=EXACT)
operation(
    "F.embedding(ids, weight)",
    lambda ids, weight: weight[ids],
    invalid=[dict(ids=constant([[4]], "int64")), dict(ids=constant([[-1]], "int64"))],
    dtypes=("float32", "float16"),
    **TABLE,
)
# The row at padding_idx is returned but gets no gradient, which no function of the inputs can express.
operation("F.embedding(ids, weight, padding_idx=1)", dtypes=SINGLE, **TABLE)

LABELS = dict(x=indices("n", below="4"), dtypes=("int64",))
operation("F.one_hot(x)", lambda x: one_hot(x, None), **LABELS)
operation(
    "F.one_hot(x, num_classes=5)", lambda x: one_hot(x, 5), invalid=[dict(x=constant([5], "int64"))], **LABELS
)

RANDOM = dict(dtypes=SINGLE, classes=("ordinary", "non_contiguous"))
operation("F.dropout(x)", lambda x: x, x=tensor("40 50"), check=drops_half, **RANDOM)
operation(
    "F.dropout(x, p=p, training=True)",
    lambda x: x,
    x=tensor("40 50"),
    p=0.2,
    check=drops_and_rescales,
    **RANDOM,
)
operation(
    "F.dropout(x, p, training)",
    lambda x, training: x * (not training),
    name="F.dropout-certain",
    x=tensor("m n"),
    p=0.5,
    training=False,
    also=[dict(p=1.0, training=True)],
    invalid=[dict(p=1.5)],
    **RANDOM,
)
operation("F.dropout2d(x)", lambda x: x, x=tensor("20 25 2 2"), check=drops_half_of_the_channels, **RANDOM)
operation("F.dropout2d(x, training=False)", lambda x: x, x=tensor("b c 2 2"), **RANDOM)
