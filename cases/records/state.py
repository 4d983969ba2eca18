"""What a layer holds and must not train, and calls under autocast."""

import numpy as np

from tensorparity import EXACT, FLOORED, Domain, record, tensor, written
from tensorparity.core.values import cast

WEIGHTS = tensor("3", Domain(0.5, 2), gradient=False)


def after_a_step(torch, own, layer, name):
    """Weight decay moves all that the optimizer was given."""
    model = torch.nn.Module()
    model.layer, model.weight = layer, torch.nn.Parameter(torch.ones(3))
    optimizer = torch.optim.SGD(list(model.parameters()), 0.25, weight_decay=0.5)
    own.backward((model.weight * getattr(layer, name)).sum(), optimizer)
    optimizer.step()
    return getattr(layer, name).detach()


def holds(layer, name):
    record(
        f"after_a_step(torch, own, torch.nn.{layer}({name}=held), {name!r})",
        lambda held: held,
        api=f"torch.nn.{layer}",
        label=f"holds-{name}",
        held=WEIGHTS,
        dtypes="float32",
        tolerance=EXACT,
        views=False,
        writes=True,
    )


for layer in "CrossEntropyLoss NLLLoss BCELoss BCEWithLogitsLoss MultiLabelSoftMarginLoss".split():
    holds(layer, "weight")
holds("BCEWithLogitsLoss", "pos_weight")
for layer in "BatchNorm1d BatchNorm2d".split():
    record(
        f"after_a_step(torch, own, torch.nn.{layer}(3), name)",
        lambda name: np.full(3, float(name == "running_var")),
        api=f"torch.nn.{layer}",
        label="holds-statistics",
        name=["running_var", "running_mean"],
        dtypes="float32",
        tolerance=EXACT,
    )


def under(block, function):
    with block:
        return function()


SQUARE = tensor("2 2")


def autocast(label, call, function, narrows=True, x=SQUARE, w=SQUARE):
    def reference(x, w, device_type, dtype=None, enabled=True, cache_enabled=None):
        rounded = (cast(t, dtype or "bfloat16").astype(float) if narrows and enabled else t for t in (x, w))
        return function(*rounded)

    record(
        f"under(torch.autocast(...), lambda: {call})",
        reference,
        api="torch.autocast",
        label=label,
        x=x,
        w=w,
        device_type=written("str(own.device_of(x)).partition(':')[0]"),
        dtype=["bfloat16", "float16"],
        always="dtype",
        cache_enabled=False,
        result=lambda dtype, enabled: dtype if narrows and enabled else "float32",
        dtypes="float32",
        tolerance=FLOORED,
        gradient=False,
        views=False,
    )


# Symmetric, so that a framework whose weights are transposed meets the same product.
autocast("linear", "F.linear(x, w)", np.matmul, w=tensor("2 2", then=lambda w: np.triu(w) + np.triu(w, 1).T))
autocast("matmul", "x @ w", np.matmul)
autocast(
    "conv",
    "F.conv2d(x, w)",
    lambda x, w: np.sum(x * w, keepdims=True),
    x=tensor("1 1 2 2"),
    w=tensor("1 1 2 2"),
)
autocast("loss", "F.mse_loss(x, w)", lambda x, w: np.mean((x - w) ** 2), narrows=False)
autocast("other", "x * w", np.multiply, narrows=False)
