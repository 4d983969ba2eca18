"""Losses."""

import numpy as np
from scipy import special

from tensorparity import (
    FLOATS,
    FLOORED,
    NORMALISED,
    PROBABILITY,
    SCALED,
    Domain,
    constant,
    indices,
    operation,
    tensor,
)

SINGLE = ("float32",)


def reduced(losses, reduction="mean"):
    return losses if reduction == "none" else losses.sum() / (losses.size if reduction == "mean" else 1)


def log_softmax(x):
    shifted = x - x.max(1, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(1, keepdims=True))


def nll_loss(x, target, weight=None, ignore_index=-100, reduction="mean", smoothing=0.0):
    counted = target != ignore_index
    target = np.where(counted, target, 0)
    weight = np.ones(x.shape[1]) if weight is None else weight
    weighted = np.moveaxis(-x, 1, -1) * weight
    losses = np.take_along_axis(weighted, target[..., None], -1)[..., 0]
    if smoothing:
        losses = (1 - smoothing) * losses + smoothing * weighted.mean(-1)
    losses = np.where(counted, losses, 0)
    return losses.sum() / weight[target][counted].sum() if reduction == "mean" else reduced(losses, reduction)


def huber(x, y, delta):
    distance = abs(x - y)
    return np.where(distance < delta, distance**2 / 2, delta * (distance - delta / 2))


def binary_cross_entropy(x, y):
    return -y * np.maximum(np.log(x), -100) - (1 - y) * np.maximum(np.log1p(-x), -100)


def with_logits(x, y, pos_weight=1):
    return -pos_weight * y * special.log_expit(x) - (1 - y) * special.log_expit(-x)


def kl_div(x, y):
    return special.xlogy(y, y) - y * x


def triplet(anchor, positive, negative, margin=1.0, swap=False):
    def distance(a, b):
        return np.linalg.norm(a - b + 1e-6, axis=-1)

    far = distance(anchor, negative)
    far = np.minimum(far, distance(positive, negative)) if swap else far
    return np.maximum(distance(anchor, positive) - far + margin, 0)


def distance_terms(values, wrt, incoming):
    """The loss is the gap between two rounded distances."""
    anchor, positive, negative = (values[name] for name in ("anchor", "positive", "negative"))
    return reduced(np.linalg.norm(anchor - positive, axis=-1) + np.linalg.norm(anchor - negative, axis=-1))


def logit_terms(values, wrt, incoming):
    """The loss is (1 - y) x - logsigmoid(x), two terms near x if x < 0. With y = 0 nothing rounds."""
    x, y = values["x"], values["y"]
    return 0.0 if wrt else reduced(np.where((x < 0) & (y > 0), -x, 0))


def weights(shape):
    return tensor(shape, Domain(0.25, 4), edges=False, gradient=False)


SIGNS = tensor("n", then=np.sign, gradient=False)
PADDED = dict(x=tensor("4 c+1"), target=constant([1, -100, 0, -100], "int64"))
CLASSES = dict(x=tensor("n c+1"), target=indices("n", below="c+1"))
OUT_OF_RANGE = [dict(x=tensor("2 3"), target=constant([0, 3], "int64"))]
OPTIONS = dict(
    weight=weights("c+1"),
    ignore_index=1,
    reduction="mean",
    also=[dict(ignore_index=0, reduction="sum"), dict(reduction="none")],
    dtypes=SINGLE,
    **CLASSES,
)

# The logarithm of a sum near 1 cancels, so the cross entropies are FLOORED.
operation(
    "F.cross_entropy(x, target)",
    lambda x, target: nll_loss(log_softmax(x), target),
    also=[PADDED, dict(x=tensor("2 c+1 n"), target=indices("2 n", below="c+1"))],
    invalid=OUT_OF_RANGE,
    dtypes=FLOATS,
    tolerance=FLOORED,
    **CLASSES,
)
operation(
    "F.cross_entropy(x, target, weight=weight, ignore_index=ignore_index, reduction=reduction)",
    lambda x, target, weight, ignore_index, reduction: nll_loss(
        log_softmax(x), target, weight, ignore_index, reduction
    ),
    name="F.cross_entropy-options",
    tolerance=FLOORED,
    **OPTIONS,
)
operation(
    "F.cross_entropy(x, target, label_smoothing=0.1)",
    lambda x, target: nll_loss(log_softmax(x), target, smoothing=0.1),
    also=[PADDED],
    dtypes=SINGLE,
    tolerance=FLOORED,
    **CLASSES,
)
operation(
    "F.cross_entropy(x, target)",
    lambda x, target: reduced(-(log_softmax(x) * target).sum(1)),
    name="F.cross_entropy-probabilities",
    x=tensor("n c+1"),
    target=tensor("n c+1", then=lambda logits: np.exp(log_softmax(logits)), gradient=False),
    dtypes=SINGLE,
    tolerance=FLOORED,
)
operation(
    "F.nll_loss(x, target)",
    lambda x, target: nll_loss(x, target),
    also=[PADDED],
    invalid=OUT_OF_RANGE,
    dtypes=SINGLE,
    **CLASSES,
)
operation(
    "F.nll_loss(x, target, weight=weight, ignore_index=ignore_index, reduction=reduction)",
    lambda x, target, weight, ignore_index, reduction: nll_loss(x, target, weight, ignore_index, reduction),
    name="F.nll_loss-options",
    **OPTIONS,
)

PAIRS = dict(x=tensor("n"), y=tensor("n"), dtypes=SINGLE)
EACH = dict(elementwise=True, **PAIRS)
operation("F.mse_loss(x, y)", lambda x, y: reduced((x - y) ** 2), **PAIRS)
operation(
    "F.mse_loss(x, y, reduction=reduction)",
    lambda x, y, reduction: reduced((x - y) ** 2, reduction),
    reduction="none",
    also=[dict(reduction="sum")],
    **PAIRS,
)
operation("F.l1_loss(x, y)", lambda x, y: reduced(abs(x - y)), **PAIRS)
operation("F.l1_loss(x, y, reduction='none')", lambda x, y: abs(x - y), **EACH)
operation("F.smooth_l1_loss(x, y)", lambda x, y: reduced(huber(x, y, 1)), **PAIRS)
operation("F.smooth_l1_loss(x, y, reduction='none', beta=0.5)", lambda x, y: huber(x, y, 0.5) / 0.5, **EACH)
operation("F.huber_loss(x, y, delta=2.0)", lambda x, y: reduced(huber(x, y, 2)), **PAIRS)

LABELS = dict(y=tensor("n", PROBABILITY, gradient=False), dtypes=SINGLE, tolerance=FLOORED)
operation(
    "F.binary_cross_entropy(x, y)",
    lambda x, y: reduced(binary_cross_entropy(x, y)),
    x=tensor("n", PROBABILITY),
    invalid=[dict(x=constant([0.5, 1.5]), y=constant([0.0, 1.0]))],
    **LABELS,
)
operation(
    "F.binary_cross_entropy(x, y, weight=weight, reduction='none')",
    lambda x, y, weight: binary_cross_entropy(x, y) * weight,
    x=tensor("n", PROBABILITY),
    weight=weights("n"),
    elementwise=True,
    **LABELS,
)
LOGITS = LABELS | dict(tolerance=FLOORED.with_terms(logit_terms))
operation(
    "F.binary_cross_entropy_with_logits(x, y)",
    lambda x, y: reduced(with_logits(x, y)),
    x=tensor("n"),
    **LOGITS,
)
operation(
    "F.binary_cross_entropy_with_logits(x, y, pos_weight=pos_weight)",
    lambda x, y, pos_weight: reduced(with_logits(x, y, pos_weight)),
    x=tensor("n"),
    pos_weight=weights("n"),
    **LOGITS,
)

DISTRIBUTIONS = dict(x=tensor("m n"), y=tensor("m n", PROBABILITY, gradient=False), dtypes=SINGLE)
operation("F.kl_div(x, y)", lambda x, y: reduced(kl_div(x, y)), **DISTRIBUTIONS)
operation("F.kl_div(x, y, reduction='batchmean')", lambda x, y: kl_div(x, y).sum() / len(x), **DISTRIBUTIONS)

operation(
    "F.margin_ranking_loss(x, y, sign)",
    lambda x, y, sign: reduced(np.maximum(sign * (y - x), 0)),
    sign=SIGNS,
    **PAIRS,
)
operation(
    "F.margin_ranking_loss(x, y, sign, margin=0.5)",
    lambda x, y, sign: reduced(np.maximum(sign * (y - x) + 0.5, 0)),
    sign=SIGNS,
    **PAIRS,
)
operation(
    "F.soft_margin_loss(x, sign)",
    lambda x, sign: reduced(-special.log_expit(sign * x)),
    x=tensor("n"),
    sign=SIGNS,
    dtypes=SINGLE,
    tolerance=FLOORED,
)
POINTS = tensor("n d+1")
TRIPLETS = dict(
    anchor=POINTS,
    positive=POINTS,
    negative=POINTS,
    dtypes=SINGLE,
    tolerance=SCALED.with_terms(distance_terms),
    gradient=NORMALISED,
)
operation(
    "F.triplet_margin_loss(anchor, positive, negative)",
    lambda anchor, positive, negative: reduced(triplet(anchor, positive, negative)),
    **TRIPLETS,
)
operation(
    "F.triplet_margin_loss(anchor, positive, negative, margin=0.3, swap=True)",
    lambda anchor, positive, negative: reduced(triplet(anchor, positive, negative, 0.3, True)),
    **TRIPLETS,
)
