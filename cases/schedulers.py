"""Learning-rate schedulers, seen in the rate of each epoch and in where it takes a parameter."""

from functools import partial

import numpy as np

from tensorparity import constant, scenario

LR = 0.1
EPOCHS = np.arange(12)
scheduler_case = partial(scenario, x=constant([3.0, -4.0]), dtype=("numpy.float32", None))


def following(rates):
    """The reference for a scenario whose epochs have the learning rates `rates(**options)`."""
    return lambda x, options: (rates(**options), x - rates(**options).sum())


def start(torch, x):
    return torch.optim.SGD([torch.nn.Parameter(x)], lr=LR)


def train(optimizer, scheduler, metrics=((),) * 12):
    (group,) = optimizer.param_groups
    (parameter,) = group["params"]
    rates = []
    for metric in metrics:
        rates.append(group["lr"])
        optimizer.zero_grad()
        parameter.sum().backward()
        optimizer.step()
        scheduler.step(*metric)
    return np.array(rates, "float32"), parameter


@scheduler_case(
    "torch.optim.lr_scheduler.StepLR",
    following(lambda step_size, gamma=0.1: LR * gamma ** (EPOCHS // step_size)),
    options=dict(step_size=5),
    also=[dict(options=dict(step_size=1, gamma=0.5))],
)
def step_schedule(torch, x, options):
    optimizer = start(torch, x)
    return train(optimizer, torch.optim.lr_scheduler.StepLR(optimizer, **options))


@scheduler_case(
    "torch.optim.lr_scheduler.MultiStepLR",
    following(lambda milestones, gamma=0.1: LR * gamma ** np.searchsorted(milestones, EPOCHS, "right")),
    options=dict(milestones=[3, 7]),
    also=[dict(options=dict(milestones=[0, 4, 4], gamma=0.5))],
)
def multi_step_schedule(torch, x, options):
    optimizer = start(torch, x)
    return train(optimizer, torch.optim.lr_scheduler.MultiStepLR(optimizer, **options))


@scheduler_case(
    "torch.optim.lr_scheduler.ExponentialLR",
    following(lambda gamma: LR * gamma**EPOCHS),
    options=dict(gamma=0.9),
)
def exponential_schedule(torch, x, options):
    optimizer = start(torch, x)
    return train(optimizer, torch.optim.lr_scheduler.ExponentialLR(optimizer, **options))


def cosine(progress, eta_min):
    return eta_min + (LR - eta_min) * (1 + np.cos(np.pi * progress)) / 2


@scheduler_case(
    "torch.optim.lr_scheduler.CosineAnnealingLR",
    following(lambda T_max, eta_min=0: cosine(EPOCHS / T_max, eta_min)),
    options=dict(T_max=12),
    also=[dict(options=dict(T_max=4, eta_min=0.01))],
)
def cosine_schedule(torch, x, options):
    optimizer = start(torch, x)
    return train(optimizer, torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, **options))


def restarted_cosine(T_0, T_mult=1, eta_min=0):
    periods = [np.arange(T_0 * T_mult**cycle) / (T_0 * T_mult**cycle) for cycle in range(4)]
    return cosine(np.concatenate(periods)[EPOCHS], eta_min)


@scheduler_case(
    "torch.optim.lr_scheduler.CosineAnnealingWarmRestarts",
    following(restarted_cosine),
    options=dict(T_0=5),
    also=[dict(options=dict(T_0=3, T_mult=2, eta_min=0.01))],
)
def restarting_schedule(torch, x, options):
    optimizer = start(torch, x)
    return train(optimizer, torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, **options))


def linear(start_factor=1 / 3, end_factor=1, total_iters=5):
    return LR * np.interp(EPOCHS, [0, total_iters], [start_factor, end_factor])


@scheduler_case(
    "torch.optim.lr_scheduler.LinearLR",
    following(linear),
    options={},
    also=[dict(options=dict(start_factor=1.0, end_factor=0.25, total_iters=8))],
)
def linear_schedule(torch, x, options):
    optimizer = start(torch, x)
    return train(optimizer, torch.optim.lr_scheduler.LinearLR(optimizer, **options))


@scheduler_case(
    "torch.optim.lr_scheduler.LambdaLR",
    following(lambda warmup: LR * np.minimum(EPOCHS / warmup, 1)),
    options=dict(warmup=4),
)
def lambda_schedule(torch, x, options):
    optimizer = start(torch, x)
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda epoch: min(epoch / options["warmup"], 1))
    return train(optimizer, scheduler)


def on_plateau(x, losses, options):
    sign = -1 if options.get("mode") == "max" else 1
    rates, best, waited, resting = [LR], np.inf * sign, 0, 0
    for loss in losses[:-1]:
        improved = sign * loss < sign * best * (1 - sign * options.get("threshold", 1e-4))
        best = loss if improved else best
        waited = 0 if improved or resting else waited + 1
        resting = max(resting - 1, 0)
        rate = rates[-1]
        if waited > options.get("patience", 10):
            rate = max(rate * options.get("factor", 0.1), options.get("min_lr", 0))
            waited, resting = 0, options.get("cooldown", 0)
        rates.append(rate)
    return np.array(rates), x - sum(rates)


@scheduler_case(
    "torch.optim.lr_scheduler.ReduceLROnPlateau",
    on_plateau,
    losses=[5.0, 4.0, 4.5, 4.2, 3.0, 3.5, 3.2, 2.9999, 3.1, 3.3, 3.4, 3.0, 3.6, 3.1, 3.2, 3.3, 3.0, 3.1],
    options={},
    also=[
        dict(options=dict(factor=0.5, patience=1, cooldown=2, min_lr=0.02)),
        dict(options=dict(mode="max", patience=4, threshold=0.05)),
    ],
)
def plateau_schedule(torch, x, losses, options):
    optimizer = start(torch, x)
    scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, **options)
    return train(optimizer, scheduler, [(loss,) for loss in losses])
