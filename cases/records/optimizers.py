"""Optimizers, over several steps, in groups, and with gradients that accumulate."""

import numpy as np

from tensorparity import FLOORED, record, tensor, written

STEPS = 6  # RAdam rectifies from the sixth on
WEIGHTS = dict(w=tensor("4", gradient=False), v=tensor("4", gradient=False))


def descended(own, optimizer, w, v, passes):
    for _ in range(STEPS):
        optimizer.zero_grad()
        for _ in range(passes):
            own.backward(((w - 1) * (w - 1) + (v + 2) * v).sum(), optimizer)
        optimizer.step()
    return w.detach(), v.detach()


def descend(rule, params, passes, maximize, **settings):
    """`rule` takes a weight, its gradient, its state and the step's number, and gives the new weight."""
    groups = params if isinstance(params[0], dict) else [{"params": params}]
    found = [(w, settings | group) for group in groups for w in group["params"]]
    results = []
    for (w, own_settings), pull in zip(found, (-2, 2), strict=True):
        options, state = {k: value for k, value in own_settings.items() if k != "params"}, {}
        for count in range(1, STEPS + 1):
            w = rule(w, (2 * w + pull) * passes * (-1 if maximize else 1), state, count, **options)
        results.append(w)
    return results


def average(state, name, value, kept, start=0.0):
    state[name] = kept * state.get(name, start) + (1 - kept) * value
    return state[name]


def decayed(w, slope, lr, weight_decay, decoupled=False):
    return (w * (1 - lr * weight_decay), slope) if decoupled else (w, slope + weight_decay * w)


def sgd(w, slope, state, count, lr, momentum, dampening, weight_decay, nesterov):
    slope = slope + weight_decay * w
    state["speed"] = momentum * state["speed"] + (1 - dampening) * slope if count > 1 and momentum else slope
    return w - lr * (slope + momentum * state["speed"] if nesterov else state["speed"])


def adam(w, slope, state, count, lr, betas, eps, weight_decay, amsgrad, decoupled):
    w, slope = decayed(w, slope, lr, weight_decay, decoupled)
    mean, square = average(state, "mean", slope, betas[0]), average(state, "square", slope**2, betas[1])
    state["peak"] = np.maximum(state.get("peak", 0), square) if amsgrad else square
    return w - lr * mean / (1 - betas[0] ** count) / (np.sqrt(state["peak"] / (1 - betas[1] ** count)) + eps)


def adamax(w, slope, state, count, lr, betas, eps, weight_decay):
    slope = slope + weight_decay * w
    state["peak"] = np.maximum(betas[1] * state.get("peak", 0), abs(slope) + eps)
    return w - lr * average(state, "mean", slope, betas[0]) / (1 - betas[0] ** count) / state["peak"]


def nadam(w, slope, state, count, lr, betas, eps, weight_decay, momentum_decay, decoupled):
    w, slope = decayed(w, slope, lr, weight_decay, decoupled)
    now, then = (betas[0] * (1 - 0.5 * 0.96 ** (at * momentum_decay)) for at in (count, count + 1))
    state["product"] = state.get("product", 1) * now
    mean, square = average(state, "mean", slope, betas[0]), average(state, "square", slope**2, betas[1])
    ahead = (1 - now) * slope / (1 - state["product"]) + then * mean / (1 - state["product"] * then)
    return w - lr * ahead / (np.sqrt(square / (1 - betas[1] ** count)) + eps)


def radam(w, slope, state, count, lr, betas, eps, weight_decay, decoupled):
    w, slope = decayed(w, slope, lr, weight_decay, decoupled)
    mean = average(state, "mean", slope, betas[0]) / (1 - betas[0] ** count)
    square, seen = average(state, "square", slope**2, betas[1]), 1 - betas[1] ** count
    limit = 2 / (1 - betas[1]) - 1
    length = limit - 2 * count * (1 - seen) / seen
    if length <= 5:
        return w - lr * mean
    trust = np.sqrt((length - 4) * (length - 2) * limit / ((limit - 4) * (limit - 2) * length))
    return w - lr * mean * trust * np.sqrt(seen) / (np.sqrt(square) + eps)


def rmsprop(w, slope, state, count, lr, alpha, eps, weight_decay, momentum, centered):
    slope = slope + weight_decay * w
    square = average(state, "square", slope**2, alpha) - centered * average(state, "mean", slope, alpha) ** 2
    state["speed"] = momentum * state.get("speed", 0) + slope / (np.sqrt(square) + eps)
    return w - lr * state["speed"]


def adagrad(w, slope, state, count, lr, lr_decay, weight_decay, start, eps):
    slope = slope + weight_decay * w
    state["sum"] = state.get("sum", start) + slope**2
    return w - lr / (1 + (count - 1) * lr_decay) * slope / (np.sqrt(state["sum"]) + eps)


def adadelta(w, slope, state, count, lr, rho, eps, weight_decay):
    slope = slope + weight_decay * w
    change = slope * np.sqrt((state.get("moves", 0) + eps) / (average(state, "square", slope**2, rho) + eps))
    average(state, "moves", change**2, rho)
    return w - lr * change


def optimizer(name, reference, **values):
    record(
        f"w = torch.nn.Parameter(w); v = torch.nn.Parameter(v); descended(own, torch.optim.{name}(...), w, v, passes)",
        reference,
        params=[
            written("[w, v]", **WEIGHTS),
            written("[{'params': [w]}, {'params': [v], 'lr': 0.01}]", **WEIGHTS),
        ],
        passes=[1, 2],
        lr=0.05,
        weight_decay=0.25,
        always="lr",
        tolerance=FLOORED,
        dtypes=("float32", "float64"),
        views=False,
        writes=True,
        **values,
    )


MOMENTS = dict(betas=(0.5, 0.75), eps=0.25)
BETAS = (0.9, 0.999)
optimizer(
    "SGD",
    lambda passes, params, lr=1e-3, momentum=0, dampening=0, weight_decay=0, nesterov=False, *, maximize=False: (
        descend(
            sgd,
            params,
            passes,
            maximize,
            lr=lr,
            momentum=momentum,
            dampening=dampening,
            weight_decay=weight_decay,
            nesterov=nesterov,
        )
    ),
    momentum=0.5,
    dampening=0.25,
    refuses=lambda momentum, dampening, nesterov: nesterov and (dampening or not momentum),
)
optimizer(
    "Adam",
    lambda passes, params, lr=1e-3, betas=BETAS, eps=1e-8, weight_decay=0, amsgrad=False, *, maximize=False, decoupled_weight_decay=False: (
        descend(
            adam,
            params,
            passes,
            maximize,
            lr=lr,
            betas=betas,
            eps=eps,
            weight_decay=weight_decay,
            amsgrad=amsgrad,
            decoupled=decoupled_weight_decay,
        )
    ),
    **MOMENTS,
)
optimizer(
    "AdamW",
    lambda passes, params, lr=1e-3, betas=BETAS, eps=1e-8, weight_decay=0.01, amsgrad=False, *, maximize=False: (
        descend(
            adam,
            params,
            passes,
            maximize,
            lr=lr,
            betas=betas,
            eps=eps,
            weight_decay=weight_decay,
            amsgrad=amsgrad,
            decoupled=True,
        )
    ),
    **MOMENTS,
)
optimizer(
    "Adamax",
    lambda passes, params, lr=2e-3, betas=BETAS, eps=1e-8, weight_decay=0, *, maximize=False: descend(
        adamax, params, passes, maximize, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay
    ),
    **MOMENTS,
)
optimizer(
    "NAdam",
    lambda passes, params, lr=2e-3, betas=BETAS, eps=1e-8, weight_decay=0, momentum_decay=4e-3, decoupled_weight_decay=False, *, maximize=False: (
        descend(
            nadam,
            params,
            passes,
            maximize,
            lr=lr,
            betas=betas,
            eps=eps,
            weight_decay=weight_decay,
            momentum_decay=momentum_decay,
            decoupled=decoupled_weight_decay,
        )
    ),
    momentum_decay=2.0,
    **MOMENTS,
)
optimizer(
    "RAdam",
    lambda passes, params, lr=1e-3, betas=BETAS, eps=1e-8, weight_decay=0, decoupled_weight_decay=False, *, maximize=False: (
        descend(
            radam,
            params,
            passes,
            maximize,
            lr=lr,
            betas=betas,
            eps=eps,
            weight_decay=weight_decay,
            decoupled=decoupled_weight_decay,
        )
    ),
    **MOMENTS,
)
optimizer(
    "RMSprop",
    lambda passes, params, lr=0.01, alpha=0.99, eps=1e-8, weight_decay=0, momentum=0, centered=False, *, maximize=False: (
        descend(
            rmsprop,
            params,
            passes,
            maximize,
            lr=lr,
            alpha=alpha,
            eps=eps,
            weight_decay=weight_decay,
            momentum=momentum,
            centered=centered,
        )
    ),
    alpha=0.75,
    eps=0.25,
    momentum=0.5,
)
optimizer(
    "Adagrad",
    lambda passes, params, lr=0.01, lr_decay=0, weight_decay=0, initial_accumulator_value=0, eps=1e-10, *, maximize=False: (
        descend(
            adagrad,
            params,
            passes,
            maximize,
            lr=lr,
            lr_decay=lr_decay,
            weight_decay=weight_decay,
            start=initial_accumulator_value,
            eps=eps,
        )
    ),
    lr_decay=0.5,
    initial_accumulator_value=2.0,
    eps=0.25,
)
optimizer(
    "Adadelta",
    lambda passes, params, lr=1.0, rho=0.9, eps=1e-6, weight_decay=0, *, maximize=False: descend(
        adadelta, params, passes, maximize, lr=lr, rho=rho, eps=eps, weight_decay=weight_decay
    ),
    rho=0.5,
    eps=0.25,
)
