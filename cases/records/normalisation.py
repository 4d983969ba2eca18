"""Normalisations, embeddings and dropout, each as a function and as a layer."""

import numpy as np

from tensorparity import EXACT, NORMALISED, SCALED, Domain, constant, record, tensor
from tensorparity.case.cancellation import normalising

CUBE, CHANNELS = tensor("2 4 3"), tensor("4")
MEAN, VARIANCE = tensor("4", gradient=False), tensor("4", Domain(0.5, 2), gradient=False)


def holding(layer, weight, bias=None):
    """Plain tensors take the parameters' places, so that their gradients are checked like any input's."""
    for name, value in ("weight", weight), ("bias", bias):
        if value is not None:
            delattr(layer, name)
            setattr(layer, name, value)
    return layer


def affine(x, weight, bias, along=...):
    return x * (1 if weight is None else weight[along]) + (0 if bias is None else bias[along])


def per_channel(x):
    return (slice(None), *[None] * (x.ndim - 2))


def standard(x, axes, eps):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + eps)


def last(shape):
    return tuple(range(-np.size(shape), 0))


def layer_norm(x, normalized_shape, weight=None, bias=None, eps=1e-5):
    return affine(standard(x, last(normalized_shape), eps), weight, bias)


def rms_norm(x, normalized_shape, weight=None, eps=None):
    return affine(
        x / np.sqrt(np.mean(x**2, last(normalized_shape), keepdims=True) + (eps or 0)), weight, None
    )


def group_norm(x, num_groups, weight=None, bias=None, eps=1e-5):
    return affine(
        standard(x.reshape(len(x), num_groups, -1), 2, eps).reshape(x.shape), weight, bias, per_channel(x)
    )


def by_statistics(x, mean, var, weight, bias, eps):
    along = per_channel(x)
    return affine((x - mean[along]) / np.sqrt(var[along] + eps), weight, bias, along)


def batch_norm(x, running_mean, running_var, weight=None, bias=None, training=False, momentum=0.1, eps=1e-5):
    if training:
        return affine(standard(x, (0, *range(2, x.ndim)), eps), weight, bias, per_channel(x))
    return by_statistics(x, running_mean, running_var, weight, bias, eps)


def instance_norm(
    x,
    running_mean=None,
    running_var=None,
    weight=None,
    bias=None,
    use_input_stats=True,
    momentum=0.1,
    eps=1e-5,
):
    if use_input_stats:
        return group_norm(x, x.shape[1], weight, bias, eps)
    return by_statistics(x, running_mean, running_var, weight, bias, eps)


def norm(template, reference, *, over, centred=True, **values):
    """`over` gives a call's axes, or else its number of groups; or None where it takes no statistics of x."""

    def terms(call, wrt, incoming):
        if wrt != "x" or (span := over(call)) is None:
            return 0.0
        weight = call.get("weight", call.get("w"))
        usual = normalising(
            **{"axes" if isinstance(span, tuple) else "groups": span},
            weight="weight",
            channels="normalized_shape" not in call,
            centred=centred,
            eps=call["eps"],
        )
        return usual(dict(x=call["x"], weight=1.0 if weight is None else weight), wrt, incoming)

    gradient = NORMALISED.with_terms(terms)
    record(template, reference, **dict(eps=0.25, tolerance=NORMALISED, gradient=gradient) | values)


def trailing(call):
    return last(call["normalized_shape"])


def in_groups(call):
    return call["num_groups"]


def each_channel(call, across_batch):
    return (0,) * across_batch + tuple(range(2, call["x"].ndim))


def shaped(normalized_shape):
    return tensor(" ".join(map(str, np.ravel(normalized_shape))))


SHAPES = dict(over=trailing, x=CUBE, normalized_shape=[(3,), [4, 3]])
norm("F.layer_norm", layer_norm, weight=shaped, bias=shaped, **SHAPES)
norm("F.rms_norm", rms_norm, centred=False, weight=shaped, eps=[1e-6, 0.25], always="eps", **SHAPES)
norm(
    "F.group_norm",
    group_norm,
    over=in_groups,
    x=[CUBE, tensor("2 4 2 2")],
    num_groups=[2, 4],
    weight=CHANNELS,
    bias=CHANNELS,
)
norm(
    "F.batch_norm",
    batch_norm,
    over=lambda call: each_channel(call, True) if call["training"] else None,
    x=[CUBE, tensor("3 4"), tensor("2 4 2 2")],
    running_mean=MEAN,
    running_var=VARIANCE,
    weight=CHANNELS,
    bias=CHANNELS,
    momentum=0.25,
    writes=True,
)
norm(
    "F.instance_norm",
    instance_norm,
    over=lambda call: each_channel(call, False) if call["use_input_stats"] else None,
    x=[CUBE, tensor("2 4 2 2")],
    running_mean=[None, MEAN],
    running_var=lambda running_mean: running_mean and VARIANCE,
    weight=CHANNELS,
    bias=CHANNELS,
    momentum=0.25,
    always="running_mean running_var",
    refuses=lambda running_mean, use_input_stats: not (running_mean or use_input_stats),
    writes=True,
)
record(
    "F.instance_norm(<x running_mean running_var * momentum>); running_mean, running_var",
    lambda x, running_mean, running_var, momentum=0.1: (
        running_mean + momentum * (x.mean((0, 2)) - running_mean),
        running_var + momentum * (x.var(2, ddof=1).mean(0) - running_var),
    ),
    label="statistics",
    x=CUBE,
    running_mean=MEAN,
    running_var=VARIANCE,
    momentum=0.25,
    dtypes="float32",
    gradient=False,
    writes=True,
)
norm(
    "holding(torch.nn.LayerNorm(...), w, b)(x)",
    lambda x, w, b, normalized_shape, eps=1e-5, elementwise_affine=True, bias=True: layer_norm(
        x, normalized_shape, w, b, eps
    ),
    w=lambda normalized_shape, elementwise_affine: shaped(normalized_shape) if elementwise_affine else None,
    b=lambda w, bias: w if bias else None,
    **SHAPES | dict(normalized_shape=[3, [4, 3]]),
)
norm(
    "holding(torch.nn.RMSNorm(...), w)(x)",
    lambda x, w, normalized_shape, eps=None, elementwise_affine=True: rms_norm(x, normalized_shape, w, eps),
    centred=False,
    w=lambda normalized_shape, elementwise_affine: shaped(normalized_shape) if elementwise_affine else None,
    eps=[1e-6, 0.25],
    always="eps",
    **SHAPES,
)
AFFINE = dict(w=lambda affine: CHANNELS if affine else None, b=lambda w, bias: w if bias else None)
norm(
    "holding(torch.nn.GroupNorm(...), w, b)(x)",
    lambda x, w, b, num_groups, num_channels, eps=1e-5, affine=True, *, bias=True: group_norm(
        x, num_groups, w, b, eps
    ),
    over=in_groups,
    x=[CUBE, tensor("2 4 2 2")],
    num_groups=[2, 4],
    num_channels=4,
    **AFFINE,
)


def used(layer, seen, x):
    """In training; or, if there is a batch to see first, in evaluation after it."""
    if seen is not None:
        layer.to(x.dtype)(seen)
        layer.eval()
    return layer.to(x.dtype)(x)


def tracking(across_batch):
    def reference(x, seen, w, b, num_features, eps, momentum, track_running_stats):
        axes = (0,) * across_batch + tuple(range(2, x.ndim))
        if seen is None or not track_running_stats:
            return affine(standard(x, axes, eps), w, b, per_channel(x))
        share = 1.0 if momentum is None else momentum
        mean, var = (
            part.reshape(-1, num_features).mean(0) for part in (seen.mean(axes), seen.var(axes, ddof=1))
        )
        return by_statistics(x, share * mean, 1 - share + share * var, w, b, eps)

    return reference


def unless_tracked(across_batch):
    return lambda call: (
        each_channel(call, across_batch)
        if call.get("seen") is None or not call["track_running_stats"]
        else None
    )


def batch(rank, **options):
    return tensor(["2 4 3", "2 4 2 2", "2 4 2 1 2"][rank - 1], **options)


TRACKING = dict(
    ranks=(1, 2, 3),
    x=lambda rank: batch(rank),
    seen=[None, lambda rank: batch(rank, gradient=False)],
    num_features=4,
    **AFFINE,
)
norm(
    "used(holding(torch.nn.BatchNorm{n}d(...), w, b), seen, x)",
    lambda x, seen, w, b, num_features, eps=1e-5, momentum=0.1, affine=True, track_running_stats=True, *, bias=True: (
        tracking(True)(x, seen, w, b, num_features, eps, momentum, track_running_stats)
    ),
    over=unless_tracked(True),
    momentum=[0.25, None],
    **TRACKING,
)
norm(
    "used(holding(torch.nn.InstanceNorm{n}d(...), w, b), seen, x)",
    lambda x, seen, w, b, num_features, eps=1e-5, momentum=0.1, affine=False, track_running_stats=False, *, bias=True: (
        tracking(False)(x, seen, w, b, num_features, eps, momentum, track_running_stats)
    ),
    over=unless_tracked(False),
    momentum=0.25,
    **TRACKING,
)


def local_response_norm(x, size, alpha=1e-4, beta=0.75, k=1.0):
    near = [(x[:, max(c - size // 2, 0) : c + (size + 1) // 2] ** 2).sum(1) for c in range(x.shape[1])]
    return x / (k + alpha * np.stack(near, 1) / size) ** beta


record(
    "F.local_response_norm",
    local_response_norm,
    forms="torch.nn.LocalResponseNorm(...)(x)",
    x=[CUBE, tensor("2 4 2 2")],
    size=[3, 2],
    alpha=0.5,
    beta=0.5,
    k=2.0,
    tolerance=NORMALISED,
)
record(
    "F.normalize",
    lambda x, p=2.0, dim=1, eps=1e-12: (
        x / np.maximum(np.sum(abs(x) ** p, dim, keepdims=True) ** (1 / p), eps)
    ),
    x=CUBE,
    p=[1.0, 3.0],
    dim=[-1, (1, 2)],
    eps=2.0,
    spellings="out",
    tolerance=NORMALISED,
)

IDS = constant([[1, 3, 1], [0, 2, 1]], "int64")


def table_for(max_norm, padding_idx, scale_grad_by_freq):
    """Each of these options makes the gradient differ from the derivative, on purpose."""
    return tensor("4 3", gradient=not (max_norm or padding_idx is not None or scale_grad_by_freq))


def embedding(x, weight, padding_idx=None, max_norm=None, norm_type=2.0, scale_grad_by_freq=False):
    norms = np.linalg.norm(weight, norm_type, 1, True)
    return (weight * np.where(norms > max_norm, max_norm / (norms + 1e-7), 1) if max_norm else weight)[x]


def embedding_bag(
    x, weight, offsets, max_norm, norm_type, mode, per_sample_weights, include_last_offset, padding_idx
):
    rows = embedding(x.ravel(), weight, None, max_norm, norm_type)
    rows = rows * (1 if per_sample_weights is None else per_sample_weights.reshape(-1, 1))
    starts = (
        range(0, x.size, x.shape[1]) if offsets is None else offsets[: -1 if include_last_offset else None]
    )
    bags = [
        bag[ids != padding_idx]
        for bag, ids in zip(np.split(rows, starts[1:]), np.split(x.ravel(), starts[1:]), strict=True)
    ]
    return np.array([getattr(bag, mode)(0) if len(bag) else np.zeros(rows.shape[1]) for bag in bags])


LOOKUPS = dict(padding_idx=1, max_norm=1.5, norm_type=1.0, writes=True)
record("F.embedding", embedding, x=[IDS, constant([2, 0], "int64")], weight=table_for, **LOOKUPS)
record(
    "holding(torch.nn.Embedding(...), w)(x)",
    lambda x, w, num_embeddings, embedding_dim, padding_idx=None, max_norm=None, norm_type=2.0, scale_grad_by_freq=False: (
        embedding(x, w, padding_idx, max_norm, norm_type)
    ),
    x=IDS,
    w=table_for,
    num_embeddings=4,
    embedding_dim=3,
    **LOOKUPS,
)
BAGS = dict(
    tolerance=SCALED.with_terms(
        lambda *_: LOOKUPS["max_norm"]
    ),  # rows are scaled and rounded before they are summed
    x=lambda offsets: constant([1, 3, 1, 0, 2], "int64") if offsets else IDS,
    offsets=[lambda include_last_offset: constant([0, 2, 2, 5][: 3 + include_last_offset], "int64"), None],
    mode=["sum", "max"],
    per_sample_weights=lambda offsets: tensor("5" if offsets else "2 3"),
    refuses=lambda mode, per_sample_weights, scale_grad_by_freq, offsets, include_last_offset: (
        (per_sample_weights and mode != "sum")
        or (mode == "max" and scale_grad_by_freq)
        or (include_last_offset and not offsets)
    ),
    **LOOKUPS,
)
record(
    "F.embedding_bag",
    lambda x, weight, offsets=None, max_norm=None, norm_type=2, scale_grad_by_freq=False, mode="mean", sparse=False, per_sample_weights=None, include_last_offset=False, padding_idx=None: (
        embedding_bag(
            x,
            weight,
            offsets,
            max_norm,
            norm_type,
            mode,
            per_sample_weights,
            include_last_offset,
            padding_idx,
        )
    ),
    weight=table_for,
    sparse=[],
    always="offsets",
    **BAGS,
)
record(
    "holding(torch.nn.EmbeddingBag(...), w)(x, offsets, per_sample_weights)",
    lambda x, w, offsets, per_sample_weights, num_embeddings, embedding_dim, max_norm=None, norm_type=2, scale_grad_by_freq=False, mode="mean", *, include_last_offset=False, padding_idx=None: (
        embedding_bag(
            x, w, offsets, max_norm, norm_type, mode, per_sample_weights, include_last_offset, padding_idx
        )
    ),
    w=table_for,
    num_embeddings=4,
    embedding_dim=3,
    **BAGS | dict(per_sample_weights=[None, BAGS["per_sample_weights"]]),
)
record(
    "F.one_hot",
    lambda ids, /, num_classes=-1: np.eye(max(num_classes, ids.max() + 1), dtype=int)[ids],
    ids=IDS,
    num_classes=6,
    dtypes="float32",
)


def dropouts(name, layer, x, trains=True):
    """Only what is certain: nothing is dropped, or all is. `attention.py` has the share that is kept."""

    def reference(x, p=0.5, training=trains, inplace=False):
        return x * (1 - p * training)

    shared = dict(x=x, always="p", tolerance=EXACT, views=False)
    record(
        f"F.{name}",
        reference,
        p=[0.0, 1.0, 0.25],
        refuses=lambda p, training: training and p == 0.25,
        **shared,
    )
    record(
        f"torch.nn.{layer}(...)(x)",
        lambda x, p=0.5, inplace=False: reference(x, p, True),
        p=[0.0, 1.0],
        **shared,
    )


dropouts("dropout", "Dropout", CUBE)
for rank in 1, 2, 3:
    dropouts(f"dropout{rank}d", f"Dropout{rank}d", batch(rank))
dropouts("alpha_dropout", "AlphaDropout", CUBE, trains=False)
dropouts("feature_alpha_dropout", "FeatureAlphaDropout", CUBE, trains=False)
