import copy
import pickle

import torch
from support_programs import gradients, values
from torch.autograd import Function, Variable
from torch.utils.checkpoint import checkpoint


def leaf(*shape):
    return values(*shape).requires_grad_()


def check_a_result_that_is_listed_twice():
    w = leaf(3)
    total = (w * w).sum()
    return torch.autograd.grad([total, total], w)


def check_a_write_to_data_between_the_passes():
    w = leaf(3)
    early = w * 3
    w.data.clamp_(-0.1, 0.1)
    (early + w * w).sum().backward()
    return w, w.grad


def check_assigning_data_keeps_the_parameter():
    p, other = torch.nn.Parameter(values(3)), values(4)
    old_view = p.data[:2]
    p.data = other
    other.mul_(3)
    (p * p).sum().backward()
    return p, p.grad, old_view, p.is_leaf


def check_a_straight_through_write():
    x = leaf(4)
    y = x * 3
    y.data = y.data.round()
    (y * y).sum().backward()
    return x.grad


def check_gradients_accumulate_in_place():
    x = leaf(3)
    (x * x).sum().backward()
    first = x.grad
    (x * 3).sum().backward()
    return first, first is x.grad


def check_equal_gradients_are_not_shared():
    x, y = leaf(3), leaf(3)
    (x + y).sum().backward()
    x.grad.mul_(3)
    return x.grad, y.grad


def check_a_kept_view_serves_several_passes():
    w = leaf(2, 3)
    turned = w.t()
    for _ in range(2):
        (turned * turned).sum().backward()
    return w.grad


def check_a_second_pass_raises():
    x = leaf(3)
    loss = (x * x).sum()
    loss.backward()
    loss.backward()


def check_writing_to_a_leaf_raises():
    leaf(3)[0] = 1


def check_an_unused_input_raises():
    torch.autograd.grad(leaf(3).sum(), leaf(3))


def check_grad_of_inner_and_unused_tensors():
    x, unused = leaf(3), leaf(3)
    inner = x * x
    found = torch.autograd.grad((inner * x).sum(), [inner, x, unused], allow_unused=True)
    return found, x.grad


def check_backward_for_some_inputs_only():
    x, y = leaf(3), leaf(3)
    (x * y).sum().backward(inputs=[y])
    return x.grad, y.grad


def check_several_results_with_weights():
    x = leaf(3)
    torch.autograd.backward([x * x, x.sum()], [values(3), None])
    return x.grad


def check_hooks_before_and_after_use():
    x, seen = leaf(3), []
    first, second = x * x, x * 3
    first.register_hook(lambda gradient: gradient * 3)
    loss = (first * second).sum()
    second.register_hook(seen.append)
    second.retain_grad()
    loss.backward()
    return x.grad, seen, second.grad


class Split(Function):
    @staticmethod
    def forward(ctx, x, scale, bias):
        ctx.save_for_backward(x)
        ctx.scale, signs = scale, x.sign()
        ctx.mark_non_differentiable(signs)
        return x * x * scale + bias, x * 3, signs, x.argmax()

    @staticmethod
    def backward(ctx, first, second, *rest):
        (x,) = ctx.saved_tensors
        return first * 2 * x * ctx.scale + second * 3, None, first if ctx.needs_input_grad[2] else None


def check_a_function_with_several_results():
    x, bias = leaf(3), leaf(1)
    results = Split.apply(x, 0.5, bias)
    results[0].sum().backward()
    return [result.requires_grad for result in results], x.grad, bias.grad


def check_a_function_twice_differentiated():
    x = leaf(3)
    (slope,) = torch.autograd.grad(Split.apply(x, 0.5, values(3))[0].sum(), x, create_graph=True)
    (slope * slope).sum().backward()
    return x.grad


def check_grad_modes_as_decorators():
    x = leaf(3)

    @torch.no_grad()
    def items():
        yield (x * x).requires_grad
        yield torch.enable_grad()(lambda: (x * x).requires_grad)()

    return [(inside, (x * x).requires_grad) for inside in items()], torch.no_grad(
        lambda: x * x
    )().requires_grad


def check_copies_are_independent():
    p = torch.nn.Parameter(values(3))
    copies = [copy.deepcopy([p, p]), pickle.loads(pickle.dumps([p, p]))]
    p.data.zero_()
    return [(a, a is b, type(a).__name__, a.requires_grad) for a, b in copies], isinstance(p, Variable)


def check_a_checkpointed_function():
    x = leaf(3)
    checkpoint(lambda a, k: a * a * k, x, 3, use_reentrant=False).sum().backward()
    return x.grad


def check_a_given_gradient_stays_its_own():
    x, given = values(3).requires_grad_(), values(3)
    y = x + 0
    torch.autograd.backward([y, y * 2], [given, given])
    (through,) = torch.autograd.grad([z := x + 0, z * 2], x, [given, given])
    x.backward(given)
    x.grad.mul_(2)
    return x.grad, through, given


class Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, fails):
        ctx.fails = fails
        ctx.save_for_backward(y := x.softmax(0))
        return y

    @staticmethod
    def backward(ctx, gradient):
        if ctx.fails:
            raise KeyError("as it was raised")
        return torch._softmax_backward_data(gradient, *ctx.saved_tensors, 0, torch.float32), None


def check_a_hand_written_softmax():
    x = values(3).requires_grad_()
    return gradients(Softmax.apply(x, False), x)


def check_a_backward_method_can_raise():
    x = values(3).requires_grad_()
    Softmax.apply(x, True).sum().backward()
