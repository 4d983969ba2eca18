import copy

import torch
from support_programs import values
from torch.optim import lr_scheduler as L

OPTIONS = {
    "SGD": [{}, dict(momentum=0.9, dampening=0.2, weight_decay=0.1), dict(momentum=0.8, nesterov=True)],
    "Adam": [dict(maximize=True), dict(amsgrad=True, weight_decay=0.1, betas=(0.5, 0.6))],
    "AdamW": [dict(weight_decay=0.3, eps=1e-2)],
    "Adamax": [dict(weight_decay=0.1)],
    "NAdam": [dict(weight_decay=0.1, decoupled_weight_decay=True)],
    "RAdam": [dict(betas=(0.9, 0.9), weight_decay=0.1)],
    "RMSprop": [dict(momentum=0.5, centered=True, alpha=0.8)],
    "Adagrad": [dict(lr_decay=0.1, initial_accumulator_value=0.3)],
    "Adadelta": [dict(rho=0.7, eps=1e-2)],
}
SCHEDULERS = [
    lambda o: L.StepLR(o, 3, 0.5),
    lambda o: L.MultiStepLR(o, [2, 2, 7]),
    lambda o: L.ExponentialLR(o, 0.8),
    lambda o: L.ConstantLR(o, 0.3, 4),
    lambda o: L.LinearLR(o, 0.2, 0.9, 6),
    lambda o: L.PolynomialLR(o, 8, 2.0),
    lambda o: L.LambdaLR(o, [lambda e: 1 / (e + 1), lambda e: 0.9**e]),
    lambda o: L.MultiplicativeLR(o, lambda e: 0.9),
    lambda o: L.CosineAnnealingLR(o, 4, 0.01),
    lambda o: L.CosineAnnealingWarmRestarts(o, 2, 2, 0.01),
    lambda o: L.CyclicLR(o, 0.01, [0.5, 0.7], 2, 3, "triangular2"),
    lambda o: L.CyclicLR(o, 0.01, 0.5, 3, mode="exp_range", gamma=0.9, cycle_momentum=False),
    lambda o: L.OneCycleLR(o, [0.5, 1.0], 13),
    lambda o: L.OneCycleLR(o, 0.5, epochs=7, steps_per_epoch=2, anneal_strategy="linear", three_phase=True),
    lambda o: L.SequentialLR(
        o, [L.LinearLR(o, 0.1, 1, 3), L.CosineAnnealingLR(o, 6), L.StepLR(o, 2)], [3, 8]
    ),
    lambda o: L.ChainedScheduler([L.ConstantLR(o, 0.5, 3), L.ExponentialLR(o, 0.9)]),
]


def descend(optimizer, p, gradients):
    for gradient in gradients:
        optimizer.zero_grad()
        (p * p * gradient).sum().backward()
        optimizer.step()


def check_each_optimizer_steps_saves_and_resumes():
    found = {}
    for name, settings in OPTIONS.items():
        for options in settings:
            start, gradients = values(5), [values(5) for _ in range(9)]
            p, unused = torch.nn.Parameter(start.clone()), torch.nn.Parameter(values(2))
            first = getattr(torch.optim, name)([p, unused], lr=0.05, **options)
            descend(first, p, gradients[:4])
            second = getattr(torch.optim, name)([p, unused], lr=9.0)
            second.load_state_dict(copy.deepcopy(first.state_dict()))
            descend(second, p, gradients[4:])
            saved = second.state_dict()
            state = dict(sorted(saved["state"].get(0, {}).items()))
            found[f"{name} {options}"] = p - start, state, dict(sorted(saved["param_groups"][0].items()))
    return found


def two_groups(kind=torch.optim.SGD, **options):
    first, second = (torch.nn.Parameter(torch.zeros(1)) for _ in range(2))
    return kind([{"params": [first]}, {"params": [second], "lr": 0.3}], lr=0.1, **options)


def settings_of(optimizer):
    return [
        (float(g["lr"]), float(g.get("momentum", g.get("betas", [0])[0]))) for g in optimizer.param_groups
    ]


def check_each_scheduler_resumes_from_its_state():
    found = []
    for make in SCHEDULERS:
        optimizer = two_groups(momentum=0.9)
        scheduler, rates = make(optimizer), []
        for epoch in range(12):
            if epoch == 5:
                states = optimizer.state_dict(), scheduler.state_dict()
                optimizer = two_groups(momentum=0.9)
                scheduler = make(optimizer)
                optimizer.load_state_dict(states[0])
                scheduler.load_state_dict(states[1])
            rates.append(settings_of(optimizer))
            optimizer.step()
            scheduler.step()
        found.append(
            (torch.tensor(rates, dtype=torch.float64), scheduler.last_epoch if make != SCHEDULERS[-1] else 0)
        )
    return found


def check_schedulers_resume_from_last_epoch_and_jump():
    found = []
    kinds = [(L.StepLR, 3), (L.MultiStepLR, [2, 6]), (L.ExponentialLR, 0.9), (L.LinearLR, 0.2)]
    for kind, setting in [*kinds, (L.CosineAnnealingLR, 9), (L.PolynomialLR, 9), (L.ConstantLR, 0.5)]:
        for last_epoch in (2, 3):
            optimizer = two_groups()
            for group in optimizer.param_groups:
                group["initial_lr"] = 0.5
            scheduler = kind(optimizer, setting, last_epoch=last_epoch)
            rates = [scheduler.get_last_lr()]
            for epoch in (None, None, 8, 1):
                scheduler.step(epoch)
                rates.append(scheduler.get_last_lr())
            found.append(torch.tensor(rates, dtype=torch.float64))
    return found


def check_one_cycle_moves_adams_first_beta():
    optimizer = two_groups(torch.optim.Adam)
    scheduler = L.OneCycleLR(optimizer, 0.1, 10)
    return [(scheduler.step(), settings_of(optimizer)) for _ in range(5)]


def check_an_optimizer_and_a_scheduler_of_ones_own():
    class Sign(torch.optim.Optimizer):
        def __init__(self, params):
            super().__init__(params, dict(lr=0.1))

        @torch.no_grad()
        def step(self):
            for group in self.param_groups:
                for p in group["params"]:
                    mean = self.state[p].setdefault("mean", torch.zeros_like(p.data))
                    mean.mul_(0.5).add_(p.grad.data, alpha=0.5)
                    p.data.add_(mean.sign(), alpha=-group["lr"])

    class Warmup(L._LRScheduler):
        def get_lr(self):
            return [rate * min(1, (self.last_epoch + 1) / 3) for rate in self.base_lrs]

    p = torch.nn.Parameter(values(5))
    optimizer = Sign([p])
    scheduler = Warmup(optimizer)
    for _ in range(4):
        descend(optimizer, p, [values(5)])
        scheduler.step()
    return p, optimizer.state_dict()


def check_a_closure_hooks_and_zeroed_gradients():
    p, seen = torch.nn.Parameter(values(5)), []
    optimizer = torch.optim.SGD([("weight", p)], lr=0.1)
    optimizer.register_step_pre_hook(lambda *_: seen.append("before"))
    optimizer.register_step_post_hook(lambda *_: seen.append("after"))

    def closure():
        loss = (p * p).sum()
        loss.backward()
        return loss

    loss, gradient = optimizer.step(closure), p.grad
    optimizer.zero_grad(set_to_none=False)
    return loss, p, gradient, seen, optimizer.param_groups[0]["param_names"]


def check_a_parameter_in_two_groups_raises():
    p = torch.nn.Parameter(values(2))
    torch.optim.SGD([{"params": [p]}, {"params": [p]}])


def check_another_number_of_parameters_raises():
    two_groups().load_state_dict(torch.optim.SGD([torch.nn.Parameter(values(2))]).state_dict())
