"""Schedules, from their start and resumed at `last_epoch`."""

import inspect

import numpy as np

from tensorparity import record, written

BASE, EPOCHS = 0.5, 8


def descent(torch):
    """It has the initial rate that a resumed schedule needs."""
    optimizer = torch.optim.SGD([torch.nn.Parameter(torch.zeros(1))], BASE, 0.9)
    optimizer.param_groups[0].update(initial_lr=BASE)
    return optimizer


def rates(optimizer, scheduler):
    seen = []
    for _ in range(EPOCHS):
        seen.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        scheduler.step()
    return np.array(seen, "float32")


def schedule(name, reference, before="", **values):
    record(
        f"sgd = descent(torch); {before}rates(sgd, torch.optim.lr_scheduler.{name}(...))",
        reference,
        optimizer=written("sgd"),
        result="numpy.float32",
        dtypes="float32",
        **{"last_epoch": 2} if "last_epoch" in inspect.signature(reference).parameters else {},
        **values,
    )


def epochs(last_epoch):
    return np.arange(EPOCHS) + last_epoch + 1


def chained(factor, last_epoch):
    """Each epoch multiplies the rate before it. A resumed schedule starts from the rate that it finds."""
    at = epochs(last_epoch)
    return BASE * factor(at) / (factor(at[0]) if last_epoch >= 0 else 1)


def stepped(factor, last_epoch):
    """As `chained`, but the first epoch of a resumed schedule multiplies too."""
    return BASE * factor(epochs(last_epoch)) / (factor(last_epoch) if last_epoch >= 0 else 1)


def cosine(share, start, end):
    return end + (start - end) * (1 + np.cos(np.pi * share)) / 2


def restarts(optimizer, T_0, T_mult=1, eta_min=0.0, last_epoch=-1):
    starts = np.cumsum([0, *(T_0 * T_mult**count for count in range(EPOCHS + 4))])
    at = epochs(last_epoch)
    cycle = np.searchsorted(starts, at, "right") - 1
    return cosine((at - starts[cycle]) / np.diff(starts)[cycle], BASE, eta_min)


def cyclic(
    optimizer,
    base_lr,
    max_lr,
    step_size_up=2000,
    step_size_down=None,
    mode="triangular",
    gamma=1.0,
    scale_fn=None,
    scale_mode="cycle",
    cycle_momentum=True,
):
    at, down = epochs(-1), step_size_down or step_size_up
    cycle, place = np.divmod(at, step_size_up + down)
    height = np.interp(place, [0, step_size_up, step_size_up + down], [0, 1, 0])
    if scale_fn:
        return base_lr + (max_lr - base_lr) * height * scale_fn(cycle + 1 if scale_mode == "cycle" else at)
    return base_lr + (max_lr - base_lr) * height * {"triangular2": 0.5**cycle, "exp_range": gamma**at}.get(
        mode, 1
    )


def one_cycle(
    optimizer,
    max_lr,
    total_steps=None,
    epochs=None,
    steps_per_epoch=None,
    pct_start=0.3,
    anneal_strategy="cos",
    cycle_momentum=True,
    base_momentum=0.85,
    max_momentum=0.95,
    div_factor=25.0,
    final_div_factor=1e4,
    three_phase=False,
):
    total, first = total_steps or epochs * steps_per_epoch, max_lr / div_factor
    ends = [0, pct_start * total - 1, *[2 * pct_start * total - 2] * three_phase, total - 1]
    levels = np.array([first, max_lr, *[first] * three_phase, first / final_div_factor])
    place = np.interp(np.arange(EPOCHS), ends, range(len(ends)))
    phase = np.minimum(place.astype(int), len(ends) - 2)
    if anneal_strategy == "linear":
        return np.interp(place, range(len(ends)), levels)
    return cosine(place - phase, levels[phase], levels[phase + 1])


schedule(
    "StepLR",
    lambda optimizer, step_size, gamma=0.1, last_epoch=-1: stepped(
        lambda at: gamma ** (at // step_size), last_epoch
    ),
    step_size=[2, 3],
    gamma=0.5,
)
schedule(
    "MultiStepLR",
    lambda optimizer, milestones, gamma=0.1, last_epoch=-1: stepped(
        lambda at: gamma ** np.searchsorted(milestones, at, "right"), last_epoch
    ),
    milestones=[[2, 5], [3, 3, 6]],
    gamma=0.5,
)
schedule(
    "ExponentialLR",
    lambda optimizer, gamma, last_epoch=-1: chained(lambda at: gamma**at, last_epoch),
    gamma=0.75,
)
schedule(
    "ConstantLR",
    lambda optimizer, factor=1 / 3, total_iters=5, last_epoch=-1: stepped(
        lambda at: np.where(at < total_iters, factor, 1), last_epoch
    ),
    factor=0.5,
    total_iters=4,
)
schedule(
    "LinearLR",
    lambda optimizer, start_factor=1 / 3, end_factor=1.0, total_iters=5, last_epoch=-1: chained(
        lambda at: np.interp(at, [0, total_iters], [start_factor, end_factor]), last_epoch
    ),
    start_factor=0.5,
    end_factor=0.25,
    total_iters=7,
)
schedule(
    "PolynomialLR",
    lambda optimizer, total_iters=5, power=1.0, last_epoch=-1: chained(
        lambda at: np.maximum(1 - at / total_iters, 0) ** power, last_epoch
    ),
    total_iters=12,
    power=2.0,
)
schedule(
    "LambdaLR",
    lambda optimizer, lr_lambda, last_epoch=-1: BASE * lr_lambda(epochs(last_epoch)),
    lr_lambda=written("lambda epoch: 1 / (1 + epoch)"),
)
schedule(
    "MultiplicativeLR",
    lambda optimizer, lr_lambda, last_epoch=-1: BASE * np.cumprod([1, *lr_lambda(epochs(last_epoch)[1:])]),
    lr_lambda=written("lambda epoch: 1 / (1 + epoch)"),
)
schedule(
    "CosineAnnealingLR",
    lambda optimizer, T_max, eta_min=0.0, last_epoch=-1: (
        eta_min + (BASE - eta_min) / BASE * chained(lambda at: cosine(at / T_max, 1, 0), last_epoch)
    ),
    T_max=12,
    eta_min=0.125,
)
schedule("CosineAnnealingWarmRestarts", restarts, T_0=4, T_mult=2, eta_min=0.125)
schedule(
    "CyclicLR",
    cyclic,
    base_lr=BASE,
    max_lr=2.0,
    step_size_up=2,
    step_size_down=1,
    mode=["triangular2", "exp_range"],
    gamma=0.75,
    scale_fn=written("lambda count: 1 / (1 + count)"),
    scale_mode="iterations",
    always="step_size_up",
)
schedule(
    "OneCycleLR",
    one_cycle,
    max_lr=2.0,
    total_steps=[12, None],
    epochs=lambda total_steps: None if total_steps else 5,
    steps_per_epoch=lambda total_steps: None if total_steps else 2,
    pct_start=0.25,
    anneal_strategy="linear",
    div_factor=4.0,
    final_div_factor=8.0,
    always="total_steps epochs steps_per_epoch",
)
PARTS = dict(
    before="parts = [torch.optim.lr_scheduler.ConstantLR(sgd, 0.5, 2), torch.optim.lr_scheduler.ExponentialLR(sgd, 0.75)]; ",
    schedulers=written("parts"),
)
schedule(
    "SequentialLR",
    lambda optimizer, schedulers, milestones: (
        BASE
        * np.where((at := epochs(-1)) < milestones[0], np.where(at < 2, 0.5, 1), 0.75 ** (at - milestones[0]))
    ),
    milestones=[[3], [1]],
    **PARTS,
)
schedule(
    "ChainedScheduler",
    lambda schedulers, optimizer=None: BASE * np.where((at := epochs(-1)) < 2, 0.5, 1) * 0.75**at,
    **PARTS,
)
