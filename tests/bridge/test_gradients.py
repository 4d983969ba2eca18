"""Each graph is run across frameworks and in PyTorch alone, and the gradients must agree."""

import itertools

import numpy as np
import pytest
from bridge.kits import FRAMEWORKS, PAIRS, assert_close, kit, random_array, with_frameworks
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tensorparity import bridge

pairs = pytest.mark.parametrize(("first", "second"), PAIRS)
REFUSAL = "second derivatives do not pass"


# A graph takes two kits and a leaf of each, and gives its loss with the kit that owns it.
def one_way(a, b, x, w):
    return b, b.take(x * x) * w


def shared_ancestor(a, b, x, w):
    h = x * x
    return b, b.take(h * x) * w + b.take(h * h)


def shared_ancestor_in_one_batch(a, b, x, w):
    h = x * x
    p, q, again, _unused = b.take([h, h * x, h, h * h])
    return b, p * w + q * again


def there_and_back(a, b, x, w):
    return a, a.take(b.take(x * x) * w) * x


def skip_connection(a, b, x, w):
    h = x * x
    return a, h * h + a.take(b.take(h) * w) + h


def skip_connections_on_both_sides(a, b, x, w):
    h = x * x
    p = b.take(h) * w
    q = b.take(a.take(p * p) * h) * p
    return a, a.take(q) + h


def ends_in_the_second(a, b, x, w):
    p = b.take(x * x) * w
    return b, b.take(a.take(p) * x) * p + p


def written_in_place_afterwards(a, b, x, w):
    h = x + x
    p = b.take(h)
    h += x
    p.add_(w)
    return a, a.take(p * p) * h


def wrapped_with_a_skip_connection(a, b, x, w):
    h = x * x
    return a, h * h + across(lambda p, factor: {"out": p * factor * w}, b, a)(h, factor=x)["out"]


def wrapped_around_a_converted_tensor(a, b, x, w):
    h = x * x
    captured = b.take(h) * w
    return a, h * h + across(lambda p: p * captured, b, a)(x)


def wrapped_between_conversions(a, b, x, w):
    p = b.take(x * x) * w
    return a, a.take(across(lambda h: h * h, a, b)(p) * p) * x


def wrapped_with_a_side_result(a, b, x, w):
    side = []

    def layer(p):
        side.append(p * w)
        return side[0] * p

    h = x * x
    return a, across(layer, b, a)(h) * h + a.take(side[0])


def across(function, guest, host):
    return function if guest.name == host.name else bridge.wrap(function, guest.name, host.name)


GRAPHS = {
    graph.__name__: graph
    for graph in (
        one_way,
        shared_ancestor,
        shared_ancestor_in_one_batch,
        there_and_back,
        skip_connection,
        skip_connections_on_both_sides,
        ends_in_the_second,
        written_in_place_afterwards,
        wrapped_with_a_skip_connection,
        wrapped_around_a_converted_tensor,
        wrapped_between_conversions,
        wrapped_with_a_side_result,
    )
}


def gradients_of(graph, a, b, passes=1):
    x, w = a.tensor(random_array(3), trainable=True), b.tensor(random_array(3, seed=1), trainable=True)
    owner, result = graph(a, b, x, w)
    loss = (result * owner.tensor(random_array(3, seed=2))).sum()
    for remaining in reversed(range(passes)):
        owner.backward(loss, retain_graph=remaining > 0)
    return np.stack([a.gradient(x), b.gradient(w)])


@pairs
@pytest.mark.parametrize("graph", GRAPHS)
@with_frameworks
def test_gradients_match_pytorch_alone(graph, first, second):
    a, b, alone = kit(first), kit(second), kit("torch")
    alone.take = lambda batch: batch.clone() if hasattr(batch, "clone") else batch
    expected = gradients_of(GRAPHS[graph], alone, alone)
    assert np.all(expected != 0)
    assert_close(gradients_of(GRAPHS[graph], a, b), expected)


@pairs
@with_frameworks
def test_a_retained_graph_can_be_run_twice(first, second):
    once = gradients_of(skip_connections_on_both_sides, kit(first), kit(second))
    assert_close(gradients_of(skip_connections_on_both_sides, kit(first), kit(second), passes=2), 2 * once)


@with_frameworks
def test_any_graph_over_three_frameworks_matches_pytorch_alone():
    step = st.tuples(st.sampled_from(FRAMEWORKS), st.integers(0, 7), st.integers(0, 7), st.booleans())

    def run(steps, kits):
        leaves = [kits[name].tensor(random_array(3, seed=i), True) for i, name in enumerate(FRAMEWORKS)]
        nodes = list(leaves)
        for name, left, right, wrapped in steps:
            owner = kits[name]
            operands = owner.take([nodes[-1 - left % len(nodes)], nodes[-1 - right % len(nodes)]])
            guest = kits[FRAMEWORKS[left % 3] if wrapped else name]
            nodes.append(across(lambda p, q: p * q, guest, owner)(*operands))
        loss = sum(owner.take(nodes[1:]), start=owner.take(nodes[0]))
        owner.backward(loss.sum())
        return np.stack([kits[name].gradient(leaf) for name, leaf in zip(FRAMEWORKS, leaves, strict=True)])

    @seed(0)
    @settings(max_examples=60, deadline=None, database=None)
    @given(st.lists(step, min_size=2, max_size=7))
    def check(steps):
        with kit("jittor").module.flag_scope(no_fuse=1):  # else each graph is a new kernel
            actual = run(steps, {name: kit(name) for name in FRAMEWORKS})
        assert_close(actual, run(steps, dict.fromkeys(FRAMEWORKS, kit("torch"))))

    check()


@pairs
@pytest.mark.parametrize("wrapped", [False, True])
@with_frameworks
def test_a_deep_residual_stack_runs_the_host_backward_once(first, second, wrapped):
    a, b = kit(first), kit(second)
    x, w = a.tensor(random_array(3), trainable=True), b.tensor(random_array(3, seed=1), trainable=True)
    h, visits, depth = x * x, [], 24
    h.register_hook(lambda gradient: visits.append(1))
    for _ in range(depth):
        h = h + (across(lambda p: p * w, b, a)(h) if wrapped else a.take(b.take(h) * w))
    a.backward(h.sum())
    assert len(visits) == 1
    assert_close(a.gradient(x), 2 * random_array(3) * (1 + random_array(3, seed=1)) ** depth)
    assert_close(b.gradient(w), random_array(3) ** 2 * depth * (1 + random_array(3, seed=1)) ** (depth - 1))


@pairs
@with_frameworks
def test_the_frameworks_own_grad_function_sees_through_a_round_trip(first, second):
    a, b = kit(first), kit(second)
    x = a.tensor(random_array(3), trainable=True)
    p = b.take(x)
    assert_close(a.numpy(a.differentiate(a.take(p * p).sum(), x)), 2 * random_array(3))
    assert a.gradient(x) is None


@pairs
@with_frameworks
def test_second_derivatives_are_refused(first, second):
    host, guest = kit(first), kit(second)
    x = host.tensor(random_array(3), trainable=True)

    def second_derivative():
        # The plain x * x keeps the gradient differentiable, which is when a missing term would go unseen.
        loss = (across(lambda p: p * p, guest, host)(x) + x * x).sum()
        return host.differentiate(host.differentiate(loss, x, again=True).sum(), x)

    with pytest.raises((RuntimeError, OSError), match=REFUSAL):
        second_derivative()
    assert_close(
        host.numpy(host.differentiate(across(lambda p: p * p, guest, host)(x).sum(), x)), 2 * random_array(3)
    )


@pairs
@with_frameworks
def test_no_gradient_follows_detaches_or_starts(first, second):
    a, b = kit(first), kit(second)
    for trainable, no_gradient in itertools.product([False, True], [None, True, False]):
        x = a.tensor(np.ones(3), trainable)
        result = b.take(x, no_gradient=no_gradient)
        expected = trainable if no_gradient is None else not no_gradient
        assert b.requires_gradient(result) == expected, (trainable, no_gradient)
        assert a.requires_gradient(x) == trainable
        if expected and trainable:
            b.backward(result.sum())
            assert_close(a.gradient(x), np.ones(3))
        elif expected:
            assert_close(b.numpy(b.differentiate(result.sum(), result)), np.ones(3))
    for dtype in ("int64", "bool"):
        assert not b.requires_gradient(b.take(a.tensor(np.ones(3, dtype)), no_gradient=False))


@pairs
@with_frameworks
def test_no_grad_on_either_side_detaches_unless_a_gradient_is_asked_for(first, second):
    a, b = kit(first), kit(second)
    for side in (a, b):
        x = a.tensor(np.ones(3), trainable=True)
        with side.module.no_grad():
            followed, forced = b.take(x), b.take(x, no_gradient=False)
        assert not b.requires_gradient(followed)
        b.backward(forced.sum())
        assert_close(a.gradient(x), np.ones(3))


@pairs
@with_frameworks
def test_the_hosts_no_grad_applies_inside_a_wrapped_function(first, second):
    host, guest = kit(first), kit(second)
    w, recorded = guest.tensor(np.ones(3), trainable=True), []

    def scale(p):
        recorded.append(guest.requires_gradient(p * w))
        return p * w

    with host.module.no_grad():
        assert not host.requires_gradient(across(scale, guest, host)(host.tensor(np.ones(3))))
    host.backward(across(scale, guest, host)(host.tensor(random_array(3))).sum())
    assert recorded == [False, True]
    assert_close(guest.gradient(w), random_array(3))


@pairs
@pytest.mark.parametrize("shape", [[], [0, 2]])
@with_frameworks
def test_scalars_and_empty_tensors_get_gradients_of_their_own_shape(first, second, shape):
    a, b = kit(first), kit(second)
    x = a.tensor(np.full(shape, 0.5), trainable=True)
    p = b.take(x)
    b.backward((p + p).sum())
    assert_close(a.gradient(x), np.full(tuple(x.shape), 2.0))


@pairs
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
@with_frameworks
def test_gradients_keep_a_narrow_dtype(first, second, dtype):
    a, b, torch = kit(first), kit(second), kit("torch")
    values = torch.tensor(random_array(3)).to(getattr(torch.module, dtype))
    x = a.take(values.clone(), no_gradient=False) if first != "torch" else values.requires_grad_()
    back = a.take(b.take(x))
    widened = back.float() if first != "paddle" else back.astype("float32")
    gradient = a.differentiate((widened * a.tensor(np.float32([1, -2, 0.5]))).sum(), x)
    assert a.dtype(gradient) == dtype
    assert torch.take(gradient, no_gradient=True).tolist() == [1, -2, 0.5]


@pytest.mark.parametrize(("first", "second"), [("torch", "paddle"), ("paddle", "torch")])
@with_frameworks
def test_complex_gradients_match_pytorch_alone(first, second):
    def gradient(a, b):
        x = a.tensor(random_array(3) + 1j * random_array(3, seed=1), trainable=True)
        p = b.take(x * x)
        a.backward(a.module.real(a.take(p * p * b.tensor(np.full(3, 2 - 1j)))).sum())
        return a.gradient(x)

    assert_close(gradient(kit(first), kit(second)), gradient(kit("torch"), kit("torch")))


@pairs
@with_frameworks
def test_an_error_in_the_other_backward_pass_comes_through(first, second):
    a, b = kit(first), kit(second)

    def fail(gradient):
        raise RuntimeError("planted in a hook")

    p = b.take(a.tensor(np.ones(3), trainable=True))
    q = p * p
    q.register_hook(fail)
    with pytest.raises((RuntimeError, OSError), match="planted in a hook"):
        a.backward(a.take(q).sum())


@with_frameworks
def test_a_paddle_pylayer_is_refused_a_second_backward_pass_that_would_crash():
    import paddle

    class Double(paddle.autograd.PyLayer):
        @staticmethod
        def forward(context, x):
            return 2 * x

        @staticmethod
        def backward(context, gradient):
            return 2 * gradient

    x = kit("paddle").tensor(np.ones(3), trainable=True)
    for _ in range(5):  # later graphs reuse the addresses of earlier ones
        h = Double.apply(x)
        sum(bridge.paddle2torch([h, h * h])).sum().backward()
    assert_close(x.grad.numpy(), np.full(3, 5 * 10.0))
    h = Double.apply(x)
    with pytest.raises(RuntimeError, match="PyLayer Double twice"):
        (bridge.paddle2torch(h) + bridge.paddle2torch(h * h)).sum().backward()
