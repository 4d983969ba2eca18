"""Losses and distances, each as a function and as a layer."""

import inspect
import itertools
from functools import partial, wraps

import numpy as np
from scipy import special

from tensorparity import FLOORED, NORMALISED, Domain, constant, record, tensor, written
from tensorparity.case.cancellation import cosine_terms

WIDE = ("float32", "float64")
X, ROW = tensor("3 4"), tensor("4")
CHANCES, WEIGHTS = tensor("3 4", Domain(0.05, 0.95)), tensor("4", Domain(0.25, 4), gradient=False)
LABELS = constant([0, 3, 1], "int64")
SIGNS = tensor("3 4", then=np.sign, gradient=False)


def loss(template, reference, **values):
    signature = inspect.signature(reference)

    @wraps(reference)
    def with_older_options(*arguments, **keywords):
        """They overrule `reduction`."""
        given = signature.bind(*arguments, **keywords).arguments
        if False in (given.get("reduce"), given.get("size_average")):
            given["reduction"] = "none" if given["reduce"] is False else "sum"
        return reference(**given)

    older = dict(size_average=False, reduce=False) if "reduce" in signature.parameters else {}
    record(
        template, with_older_options, **dict(reduction=["none", "sum"], tolerance=FLOORED) | older | values
    )


def reduced(losses, reduction):
    return {"none": np.asarray, "mean": np.mean, "sum": np.sum}[reduction](losses)


def one(value):
    return 1.0 if value is None else value


def of_pairs(name, layer, function, x=X, target=X, **options):
    def reference(x, target, size_average=None, reduce=None, reduction="mean"):
        return reduced(function(x, target), reduction)

    forms = f"torch.nn.{layer}(...)(x, target)"
    loss(f"F.{name}", reference, forms=forms, x=x, target=target, **options)


def weighted(name, function):
    def reference(x, target, *, reduction="mean", weight=None):
        losses = function(x - target) * weight
        return (
            losses.sum() / weight.sum()
            if reduction == "mean" and name != "huber"
            else reduced(losses, reduction)
        )

    loss(
        f"F.{name}_loss",
        reference,
        label="weight",
        x=X,
        target=X,
        weight=CHANCES,
        always="weight",
        dtypes="float32",
        views=False,
    )


def huber(distance, delta):
    return np.where(abs(distance) < delta, distance**2 / 2, delta * (abs(distance) - delta / 2))


of_pairs("mse_loss", "MSELoss", lambda x, target: (x - target) ** 2)
of_pairs("l1_loss", "L1Loss", lambda x, target: abs(x - target))
weighted("mse", np.square)
weighted("l1", abs)
weighted("huber", partial(huber, delta=1.0))
of_pairs("soft_margin_loss", "SoftMarginLoss", lambda x, target: -special.log_expit(x * target), target=SIGNS)
loss(
    "F.smooth_l1_loss",
    lambda x, target, size_average=None, reduce=None, reduction="mean", beta=1.0: reduced(
        huber(x - target, beta) / beta, reduction
    ),
    forms="torch.nn.SmoothL1Loss(...)(x, target)",
    x=X,
    target=X,
    beta=0.25,
)
loss(
    "F.huber_loss",
    lambda x, target, reduction="mean", delta=1.0: reduced(huber(x - target, delta), reduction),
    forms="torch.nn.HuberLoss(...)(x, target)",
    x=X,
    target=X,
    delta=0.25,
)


def nll_loss(
    x, target, weight=None, size_average=None, ignore_index=-100, reduce=None, reduction="mean", smoothing=0.0
):
    scores = -np.moveaxis(x, min(1, x.ndim - 1), -1) * one(weight)
    if target.shape == x.shape:
        chances = np.moveaxis(target, min(1, x.ndim - 1), -1)
        return reduced(
            (scores * (chances * (1 - smoothing) + smoothing / scores.shape[-1])).sum(-1), reduction
        )
    counted = target != ignore_index
    labels = np.where(counted, target, 0)
    losses = np.take_along_axis(scores, labels[..., None], -1)[..., 0]
    losses = counted * ((1 - smoothing) * losses + smoothing * scores.mean(-1))
    total = np.sum(counted * (1.0 if weight is None else weight[labels]))
    return losses.sum() / total if reduction == "mean" else reduced(losses, reduction)


def cross_entropy(
    x,
    target,
    weight=None,
    size_average=None,
    ignore_index=-100,
    reduce=None,
    reduction="mean",
    label_smoothing=0.0,
):
    logs = special.log_softmax(x, min(1, x.ndim - 1))
    return nll_loss(logs, target, weight, None, ignore_index, None, reduction, label_smoothing)


def labels_for(x):
    return {1: constant(3, "int64"), 2: LABELS, 3: constant([[0, 3, 1], [1, 2, 2]], "int64")}[len(x.axes)]


CLASSES = dict(x=[X, tensor("2 4 3"), ROW], weight=WEIGHTS, ignore_index=1)
SOFT = tensor("3 4", then=lambda logits: special.softmax(logits / 4, 1))
loss(
    "F.nll_loss",
    lambda x, target, weight=None, size_average=None, ignore_index=-100, reduce=None, reduction="mean": (
        nll_loss(x, target, weight, None, ignore_index, None, reduction)
    ),
    forms="torch.nn.NLLLoss(...)(x, target)",
    target=labels_for,
    **CLASSES,
)
loss(
    "F.cross_entropy",
    cross_entropy,
    forms="torch.nn.CrossEntropyLoss(...)(x, target)",
    target=[labels_for, SOFT],
    label_smoothing=0.2,
    refuses=lambda x, target, ignore_index: target is SOFT and (x is not X or ignore_index > 0),
    **CLASSES,
)


def with_logits(x, target, weight=None, size_average=None, reduce=None, reduction="mean", pos_weight=None):
    losses = -one(pos_weight) * target * special.log_expit(x) - (1 - target) * special.log_expit(-x)
    return reduced(losses * one(weight), reduction)


def kl_div(x, target, size_average=None, reduce=None, reduction="mean", log_target=False):
    losses = np.exp(target) * (target - x) if log_target else special.xlogy(target, target) - target * x
    return losses.sum() / len(x) if reduction == "batchmean" else reduced(losses, reduction)


def poisson(
    x, target, log_input=True, full=False, size_average=None, eps=1e-8, reduce=None, reduction="mean"
):
    losses = np.exp(x) - target * x if log_input else x - target * np.log(x + eps)
    stirling = target * np.log(target) - target + np.log(2 * np.pi * target) / 2
    return reduced(losses + full * np.where(target > 1, stirling, 0), reduction)


def gaussian(x, target, var, full=False, eps=1e-6, reduction="mean"):
    var = np.maximum(var if var.ndim == x.ndim else var[..., None], eps)
    return reduced((np.log(var) + (x - target) ** 2 / var + full * np.log(2 * np.pi)) / 2, reduction)


loss(
    "F.binary_cross_entropy",
    lambda x, target, weight=None, size_average=None, reduce=None, reduction="mean": with_logits(
        special.logit(x), target, weight, reduction=reduction
    ),
    forms="torch.nn.BCELoss(...)(x, target)",
    x=CHANCES,
    target=CHANCES,
    weight=WEIGHTS,
)
loss(
    "F.binary_cross_entropy_with_logits",
    with_logits,
    forms="torch.nn.BCEWithLogitsLoss(...)(x, target)",
    x=X,
    target=CHANCES,
    weight=WEIGHTS,
    pos_weight=WEIGHTS,
)
loss(
    "F.kl_div",
    kl_div,
    forms="torch.nn.KLDivLoss(...)(x, target)",
    x=X,
    target=[CHANCES, tensor("3 4", then=lambda x: np.maximum(x, 0) / 8, gradient=False)],
    reduction=["none", "sum", "batchmean"],
)
RATES = tensor("3 4", Domain(0.25, 3))
loss(
    "F.poisson_nll_loss",
    poisson,
    forms="torch.nn.PoissonNLLLoss(...)(x, target)",
    x=RATES,
    target=RATES,
    eps=0.125,
)
loss(
    "F.gaussian_nll_loss",
    gaussian,
    forms="torch.nn.GaussianNLLLoss(<* full eps reduction>)(x, target, var)",
    x=X,
    target=X,
    var=[RATES, tensor("3", Domain(0.25, 3))],
    eps=0.125,
)


def cosine(x1, x2, dim=1, eps=1e-8):
    x1, x2 = np.broadcast_arrays(x1, x2)
    first, second = (np.maximum(np.linalg.norm(x, axis=dim), eps) for x in (x1, x2))
    return (x1 * x2).sum(dim) / first / second


def padded_cosine(x1, x2):
    """The loss adds 1e-12 to each squared length."""
    return (x1 * x2).sum(-1) / np.sqrt(((x1**2).sum(-1) + 1e-12) * ((x2**2).sum(-1) + 1e-12))


def distance(x1, x2, p=2.0, eps=1e-6, keepdim=False):
    return np.linalg.norm(x1 - x2 + eps, p, -1, keepdim)


def triplet(anchor, positive, negative, between, margin, swap, reduction):
    far = between(anchor, negative)
    far = np.minimum(far, between(positive, negative)) if swap else far
    return reduced(np.maximum(between(anchor, positive) - far + margin, 0), reduction)


def multi_margin(x, target, p=1, margin=1.0, weight=None, size_average=None, reduce=None, reduction="mean"):
    is_own = np.arange(x.shape[-1]) == target[..., None]
    gaps = np.maximum(margin - np.take_along_axis(x, target[..., None], -1) + x, 0) ** p
    return reduced((gaps * ~is_own).mean(-1) * (1 if weight is None else weight[target]), reduction)


def multilabel_margin(x, target):
    losses = []
    for scores, row in zip(x, target, strict=True):
        own = list(itertools.takewhile(lambda label: label >= 0, row))
        losses.append(np.maximum(1 - scores[own, None] + np.delete(scores, own), 0).sum() / len(scores))
    return np.array(losses)


PAIRS = dict(x1=X, x2=[X, tensor("1 4")], gradient=NORMALISED)
record(
    "F.cosine_similarity",
    cosine,
    forms="torch.nn.CosineSimilarity(...)(x1, x2)",
    dim=[0, -1],
    eps=1e-3,
    **PAIRS | dict(gradient=NORMALISED.with_terms(cosine_terms("x1", "x2"))),
)
record(
    "F.pairwise_distance",
    distance,
    forms="torch.nn.PairwiseDistance(...)(x1, x2)",
    p=[1.0, 3.0],
    eps=0.125,
    **PAIRS,
)
loss(
    "F.margin_ranking_loss",
    lambda input1, input2, target, margin=0.0, size_average=None, reduce=None, reduction="mean": reduced(
        np.maximum(target * (input2 - input1) + margin, 0), reduction
    ),
    forms="torch.nn.MarginRankingLoss(...)(input1, input2, target)",
    input1=X,
    input2=X,
    target=SIGNS,
    margin=0.5,
)
loss(
    "F.hinge_embedding_loss",
    lambda x, target, margin=1.0, size_average=None, reduce=None, reduction="mean": reduced(
        np.where(target > 0, x, np.maximum(margin - x, 0)), reduction
    ),
    forms="torch.nn.HingeEmbeddingLoss(...)(x, target)",
    x=X,
    target=tensor("3 4", then=lambda _: np.resize([1, -1, -1], (3, 4)), gradient=False),
    margin=0.25,
)
loss(
    "F.cosine_embedding_loss",
    lambda input1, input2, target, margin=0.0, size_average=None, reduce=None, reduction="mean": reduced(
        np.where(target > 0, 1 - (alike := padded_cosine(input1, input2)), np.maximum(alike - margin, 0)),
        reduction,
    ),
    forms="torch.nn.CosineEmbeddingLoss(...)(input1, input2, target)",
    input1=X,
    input2=X,
    target=constant([1, -1, -1], "int64"),
    margin=-0.75,
    gradient=NORMALISED,
)
TRIPLETS = dict(anchor=X, positive=X, negative=X, margin=4.0, gradient=NORMALISED)
loss(
    "F.triplet_margin_loss",
    lambda anchor, positive, negative, margin=1.0, p=2.0, eps=1e-6, swap=False, size_average=None, reduce=None, reduction="mean": (
        triplet(anchor, positive, negative, partial(distance, p=p, eps=eps), margin, swap, reduction)
    ),
    forms="torch.nn.TripletMarginLoss(...)(anchor, positive, negative)",
    p=1.0,
    eps=0.125,
    **TRIPLETS,
)
loss(
    "F.triplet_margin_with_distance_loss",
    lambda anchor, positive, negative, *, distance_function=None, margin=1.0, swap=False, reduction="mean": (
        triplet(anchor, positive, negative, distance_function or distance, margin, swap, reduction)
    ),
    forms="torch.nn.TripletMarginWithDistanceLoss(...)(anchor, positive, negative)",
    distance_function=written("lambda a, b: ((a - b) * (a - b)).sum(-1)"),
    **TRIPLETS,
)
loss(
    "F.multi_margin_loss",
    multi_margin,
    forms="torch.nn.MultiMarginLoss(...)(x, target)",
    x=X,
    target=LABELS,
    p=2,
    margin=[0.25, -0.5],
    weight=WEIGHTS,
    dtypes=WIDE,
)
of_pairs(
    "multilabel_margin_loss",
    "MultiLabelMarginLoss",
    multilabel_margin,
    target=constant([[3, 0, -1, 1], [1, -1, 0, 0], [0, 1, 2, -1]], "int64"),
    dtypes=WIDE,
)
loss(
    "F.multilabel_soft_margin_loss",
    lambda x, target, weight=None, size_average=None, reduce=None, reduction="mean": reduced(
        with_logits(x, target, weight, reduction="none").mean(-1), reduction
    ),
    forms="torch.nn.MultiLabelSoftMarginLoss(...)(x, target)",
    x=X,
    target=tensor("3 4", then=lambda x: x > 0, gradient=False),
    weight=WEIGHTS,
)


def alignment_loss(logs, labels, blank):
    """By the definition: the sum over every path that reads as the labels."""
    paths = np.array(list(itertools.product(range(logs.shape[1]), repeat=len(logs))))
    reads = [
        [label for label, _ in itertools.groupby(path) if label != blank] == labels for path in paths.tolist()
    ]
    return -special.logsumexp(logs[np.arange(len(logs)), paths[reads]].sum(1)) if any(reads) else np.inf


def ctc_loss(
    log_probs, targets, input_lengths, target_lengths, blank=0, reduction="mean", zero_infinity=False
):
    logs, ends = special.log_softmax(log_probs, 2), np.cumsum(target_lengths)
    rows = targets if targets.ndim == 2 else np.split(targets, ends[:-1])
    samples = zip(logs.swapaxes(0, 1), rows, input_lengths, target_lengths, strict=True)
    losses = np.array(
        [alignment_loss(own[:steps], row[:count].tolist(), blank) for own, row, steps, count in samples]
    )
    losses = np.where(np.isinf(losses) & zero_infinity, 0, losses)
    return reduced(losses / target_lengths if reduction == "mean" else losses, reduction)


TOO_SHORT = constant([3, 2], "int64")
# PyTorch's gradient is right only through a log_softmax, so the input comes from one.
NORMALISING = "log_probs = F.log_softmax(log_probs, 2); "
loss(
    NORMALISING
    + "F.ctc_loss(<log_probs targets input_lengths target_lengths blank reduction zero_infinity>)",
    ctc_loss,
    forms=NORMALISING + "torch.nn.CTCLoss(...)(log_probs, targets, input_lengths, target_lengths)",
    log_probs=tensor("3 2 4"),
    targets=[constant([[1, 2], [2, 2]], "int64"), constant([1, 2, 2, 2], "int64")],
    input_lengths=[constant([2, 3], "int64"), TOO_SHORT],
    target_lengths=constant([2, 2], "int64"),
    blank=3,
    refuses=lambda input_lengths, zero_infinity: input_lengths is TOO_SHORT and not zero_infinity,
    dtypes=WIDE,
)
