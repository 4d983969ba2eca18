"""Optimizers over several steps on supplied gradients, and gradient clipping."""

from functools import partial

import numpy as np

from tensorparity import Domain, scenario, tensor

X = tensor("n")
STEPS = tensor("4 n")  # a gradient for each step
TINY_STEPS = tensor("4 n", Domain(-2e-7, 2e-7), edges=False)  # where epsilon decides the step
optimizer_case = partial(scenario, x=X, g=STEPS, classes=("ordinary", "ties", "long"))


def sgd(x, g, options):
    lr, momentum = options.get("lr", 1e-3), options.get("momentum", 0)
    velocity = None
    for gradient in g:
        gradient = gradient + options.get("weight_decay", 0) * x
        if momentum:
            kept = 1 - options.get("dampening", 0)
            velocity = gradient if velocity is None else momentum * velocity + kept * gradient
            gradient = gradient + momentum * velocity if options.get("nesterov") else velocity
        x = x - lr * gradient
    return x


def adam(x, g, options, shrink=0):
    lr, (first, second) = options.get("lr", 1e-3), options.get("betas", (0.9, 0.999))
    mean = square = peak = 0
    for step, gradient in enumerate(g, 1):
        gradient = gradient + options.get("weight_decay", 0) * x
        mean = first * mean + (1 - first) * gradient
        square = second * square + (1 - second) * gradient**2
        peak = np.maximum(peak, square) if options.get("amsgrad") else square
        size = np.sqrt(peak / (1 - second**step)) + options.get("eps", 1e-8)
        x = x * (1 - lr * shrink) - lr * mean / (1 - first**step) / size
    return x


def adamw(x, g, options):
    return adam(x, g, options | {"weight_decay": 0}, shrink=options.get("weight_decay", 0.01))


def rmsprop(x, g, options):
    alpha, mean, square, velocity = options.get("alpha", 0.99), 0, 0, 0
    for gradient in g:
        gradient = gradient + options.get("weight_decay", 0) * x
        square = alpha * square + (1 - alpha) * gradient**2
        mean = alpha * mean + (1 - alpha) * gradient if options.get("centered") else 0
        size = np.sqrt(square - mean**2) + options.get("eps", 1e-8)
        velocity = options.get("momentum", 0) * velocity + gradient / size
        x = x - options.get("lr", 0.01) * velocity
    return x


def adagrad(x, g, options):
    total = options.get("initial_accumulator_value", 0)
    for step, gradient in enumerate(g):
        gradient = gradient + options.get("weight_decay", 0) * x
        total = total + gradient**2
        lr = options.get("lr", 0.01) / (1 + step * options.get("lr_decay", 0))
        x = x - lr * gradient / (np.sqrt(total) + options.get("eps", 1e-10))
    return x


def descend(own, optimizer, parameter, gradients):
    for gradient in gradients:
        optimizer.zero_grad()
        own.backward((parameter * gradient).sum(), optimizer)
        optimizer.step()
    return parameter


@optimizer_case("torch.optim.SGD", sgd, name="optim.SGD-defaults", options={})
@optimizer_case(
    "torch.optim.SGD", sgd, name="optim.SGD-dampening", options=dict(lr=0.1, momentum=0.9, dampening=0.25)
)
@optimizer_case(
    "torch.optim.SGD",
    sgd,
    name="optim.SGD",
    dtypes=("float32", "float64"),
    options=dict(lr=0.1, momentum=0.9, weight_decay=0.05),
    also=[dict(options=dict(lr=0.1)), dict(options=dict(lr=0.1, momentum=0.9, nesterov=True))],
)
def sgd_steps(torch, own, x, g, options):
    parameter = torch.nn.Parameter(x)
    return descend(own, torch.optim.SGD([parameter], **options), parameter, g)


@optimizer_case("torch.optim.Adam", adam, name="optim.Adam-defaults", options={})
@optimizer_case(
    "torch.optim.Adam", adam, name="optim.Adam-amsgrad", options=dict(lr=0.01, betas=(0.9, 0.5), amsgrad=True)
)
@optimizer_case(
    "torch.optim.Adam",
    adam,
    name="optim.Adam",
    options=dict(lr=0.01),
    also=[dict(g=TINY_STEPS), dict(options=dict(lr=0.01, betas=(0.5, 0.9), eps=1e-3, weight_decay=0.05))],
)
def adam_steps(torch, own, x, g, options):
    parameter = torch.nn.Parameter(x)
    return descend(own, torch.optim.Adam([parameter], **options), parameter, g)


@optimizer_case("torch.optim.AdamW", adamw, name="optim.AdamW-defaults", options={})
@optimizer_case(
    "torch.optim.AdamW",
    adamw,
    name="optim.AdamW",
    options=dict(lr=0.01),
    also=[
        dict(g=TINY_STEPS, options=dict(lr=0.01, weight_decay=0.1)),
        dict(options=dict(lr=0.01, betas=(0.5, 0.9), eps=1e-3, weight_decay=0.1)),
    ],
)
def adamw_steps(torch, own, x, g, options):
    parameter = torch.nn.Parameter(x)
    return descend(own, torch.optim.AdamW([parameter], **options), parameter, g)


@optimizer_case(
    "torch.optim.RMSprop",
    rmsprop,
    name="optim.RMSprop-momentum",
    options=dict(momentum=0.9, weight_decay=0.05),
    also=[dict(options=dict(centered=True))],
)
@optimizer_case(
    "torch.optim.RMSprop",
    rmsprop,
    name="optim.RMSprop",
    options={},
    also=[dict(g=TINY_STEPS), dict(options=dict(lr=0.05, alpha=0.9, eps=1e-3))],
)
def rmsprop_steps(torch, own, x, g, options):
    parameter = torch.nn.Parameter(x)
    return descend(own, torch.optim.RMSprop([parameter], **options), parameter, g)


@optimizer_case(
    "torch.optim.Adagrad",
    adagrad,
    name="optim.Adagrad",
    options={},
    also=[
        dict(g=TINY_STEPS),
        dict(options=dict(lr=0.1, lr_decay=0.25, weight_decay=0.05, initial_accumulator_value=0.5, eps=1e-3)),
    ],
)
def adagrad_steps(torch, own, x, g, options):
    parameter = torch.nn.Parameter(x)
    return descend(own, torch.optim.Adagrad([parameter], **options), parameter, g)


def accumulate(own, optimizer, parameter, g, passes):
    for gradient in g:
        for _ in range(passes):
            own.backward((parameter * gradient).sum() / passes, optimizer)
        optimizer.step()
        optimizer.zero_grad()
    return parameter


@optimizer_case(
    "torch.optim.Adam", lambda x, g, options, passes: adam(x, g, options), options=dict(lr=0.01), passes=2
)
def adam_steps_on_accumulated_gradients(torch, own, x, g, options, passes):
    parameter = torch.nn.Parameter(x)
    return accumulate(own, torch.optim.Adam([parameter], **options), parameter, g, passes)


@optimizer_case(
    "torch.optim.AdamW",
    lambda x, g, options, passes: adamw(x, g, options),
    options=dict(lr=0.01, weight_decay=0.25),
    passes=2,
)
def adamw_steps_on_accumulated_gradients(torch, own, x, g, options, passes):
    parameter = torch.nn.Parameter(x)
    return accumulate(own, torch.optim.AdamW([parameter], **options), parameter, g, passes)


@optimizer_case("torch.optim.SGD", lambda x, g: x - 0.1 * g.cumsum(0).sum(0))
def gradients_outlive_a_step(torch, own, x, g):
    parameter = torch.nn.Parameter(x)
    optimizer = torch.optim.SGD([parameter], lr=0.1)
    for gradient in g:
        own.backward((parameter * gradient).sum(), optimizer)
        optimizer.step()
    return parameter


@scenario("torch.optim.SGD", lambda x, y: (x - 0.1 * y, y - 0.5 * (x + 0.25 * y)), x=X, y=X)
def groups_have_their_own_options(torch, own, x, y):
    first, second = torch.nn.Parameter(x), torch.nn.Parameter(y)
    groups = [{"params": [first]}, {"params": [second], "lr": 0.5, "weight_decay": 0.25}]
    optimizer = torch.optim.SGD(groups, lr=0.1)
    own.backward((first * second).sum(), optimizer)
    optimizer.step()
    return first, second


@scenario("torch.optim.SGD", lambda x, g: x - 0.05 * g.sum(0), x=X, g=STEPS)
def learning_rate_is_edited_in_its_group(torch, own, x, g):
    parameter = torch.nn.Parameter(x)
    optimizer = torch.optim.SGD([parameter], lr=0.1)
    for group in optimizer.param_groups:
        group["lr"] *= 0.5
    return descend(own, optimizer, parameter, g)


@scenario("torch.optim.SGD", lambda x: x * 0.8**3, x=X)
def the_usual_training_loop(torch, x):
    parameter = torch.nn.Parameter(x)
    optimizer = torch.optim.SGD([parameter], lr=0.1)
    for _ in range(3):
        optimizer.zero_grad()
        (parameter * parameter).sum().backward()
        optimizer.step()
    return parameter


def clipped_by_norm(x, y, max_norm, options):
    total = np.linalg.norm(np.concatenate([x.ravel(), y]), options.get("norm_type", 2))
    factor = np.minimum(max_norm / (total + 1e-6), 1)
    return total, x * factor, y * factor


def with_gradient(torch, gradient):
    parameter = torch.nn.Parameter(gradient.clone())
    parameter.grad = gradient
    return parameter


clipping_case = partial(scenario, x=tensor("m n"), y=tensor("k"), classes=("ordinary", "ties", "long"))


@clipping_case(
    "torch.nn.utils.clip_grad_norm_",
    clipped_by_norm,
    name="nn.utils.clip_grad_norm_",
    max_norm=1.5,
    options={},
    also=[dict(max_norm=100.0), *(dict(options=dict(norm_type=order)) for order in (1, 3, np.inf))],
)
def clip_by_norm(torch, x, y, max_norm, options):
    first, second = with_gradient(torch, x), with_gradient(torch, y)
    total = torch.nn.utils.clip_grad_norm_([first, second], max_norm, **options)
    return total, first.grad, second.grad


@clipping_case("torch.nn.utils.clip_grad_norm_", lambda x, y: clipped_by_norm(x, y, 1.5, {})[1:])
def clip_by_norm_takes_an_iterator(torch, x, y):
    first, second = with_gradient(torch, x), with_gradient(torch, y)
    torch.nn.utils.clip_grad_norm_(filter(lambda p: p.requires_grad, [first, second]), 1.5)
    return first.grad, second.grad


@clipping_case(
    "torch.nn.utils.clip_grad_value_",
    lambda x, y: (x.clip(-1.5, 1.5), y.clip(-1.5, 1.5)),
    name="nn.utils.clip_grad_value_",
)
def clip_by_value(torch, x, y):
    first, second = with_gradient(torch, x), with_gradient(torch, y)
    torch.nn.utils.clip_grad_value_([first, second], 1.5)
    return first.grad, second.grad
