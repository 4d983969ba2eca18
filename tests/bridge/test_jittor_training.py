"""Jittor differentiates only towards what it is asked for. A gradient that is left out must be heard of."""

import gc

import numpy as np
import pytest
from bridge.kits import assert_close, kit, random_array, with_frameworks

from tensorparity import bridge

others = pytest.mark.parametrize("other", ["torch", "paddle"])


def jittor_layer(seed=0):
    return kit("jittor").linear(random_array(5, 4, seed=seed), random_array(5, seed=seed))


def batch():
    return kit("jittor").tensor(random_array(8, 4))


@others
@with_frameworks
def test_an_optimizer_that_is_not_attached_warns_of_the_gradient_it_did_not_send(other):
    import jittor as jt

    layer, x = jittor_layer(), kit(other).tensor(random_array(8, 4), trainable=True)

    def step():
        jt.optim.SGD(layer.parameters(), 0.125).step(layer(bridge.convert(x, "jittor")).sum())
        jt.sync_all()
        gc.collect()

    with pytest.warns(bridge.LostGradientWarning, match=r"no gradient was sent back.*attach"):
        step()
    assert x.grad is None


@others
@with_frameworks
def test_an_optimizer_that_is_not_attached_warns_of_the_gradient_it_did_not_get(other):
    import jittor as jt

    layer = jittor_layer()
    optimizer = jt.optim.SGD(layer.parameters(), 0.125)
    with pytest.warns(bridge.LostGradientWarning, match=r"nothing collects it for \(bias, weight\)"):
        bridge.convert(layer(batch()), other).sum().backward()
    bridge.attach(optimizer)
    bridge.convert(layer(batch()), other).sum().backward()
    assert_close(layer.bias.opt_grad(optimizer).numpy(), np.full(5, 8.0))


@with_frameworks
def test_a_forgotten_layer_is_named_even_when_the_rest_of_the_gradient_arrives():
    jittor, x = kit("jittor"), kit("torch").tensor(random_array(8, 4), trainable=True)
    attached, forgotten = jittor_layer(), jittor.module.nn.Sequential(jittor_layer())
    optimizer = jittor.optimizer(attached.parameters(), 0.125)
    assert len(forgotten.parameters()) == 2
    with pytest.warns(bridge.LostGradientWarning, match=r"\(0.bias, 0.weight\)"):
        bridge.wrap(lambda v: attached(v) + forgotten(v), "jittor", "torch")(x).sum().backward()
    assert x.grad is not None
    assert_close(attached.bias.opt_grad(optimizer).numpy(), np.full(5, 8.0))


@with_frameworks
def test_a_gradient_for_a_variable_that_has_been_updated_warns():
    jittor = kit("jittor")
    v = jittor.tensor(np.ones(3), trainable=True)
    result = bridge.jittor2torch(v * v)
    v.update(jittor.module.array64(np.zeros(3)))
    with pytest.warns(bridge.LostGradientWarning, match="since updated"):
        result.sum().backward()


@with_frameworks
def test_input_data_and_wrapped_constants_raise_no_alarm():
    jittor, torch = kit("jittor"), kit("torch")
    layer, data = jittor_layer(), jittor.module.array64(random_array(8, 4))
    optimizer = jittor.optimizer(layer.parameters(), 0.125)
    constant = bridge.wrap(lambda v: v * v, "jittor", "torch")(torch.tensor(np.full(5, 2.0)))
    (bridge.jittor2torch(layer(data)) * constant).sum().backward()
    assert_close(layer.bias.opt_grad(optimizer).numpy(), np.full(5, 32.0))


@with_frameworks
def test_two_optimizers_each_get_their_part_and_the_source_gets_its_once():
    jittor, x = kit("jittor"), kit("torch").tensor(random_array(8, 4), trainable=True)
    layers = [jittor_layer(0), jittor_layer(1), jittor_layer(2)]
    optimizers = [jittor.optimizer(layer.parameters(), 0.125) for layer in layers]
    v = bridge.torch2jittor(x)
    bridge.jittor2paddle(layers[0](v) + layers[1](v)).sum().backward()
    for layer, optimizer in zip(layers[:2], optimizers, strict=False):
        assert_close(layer.bias.opt_grad(optimizer).numpy(), np.full(5, 8.0))
    assert optimizers[2].n_step == 0
    assert_close(x.grad.numpy(), np.ones((8, 5)) @ (random_array(5, 4) + random_array(5, 4, seed=1)))


@with_frameworks
def test_adam_counts_one_step_however_many_conversions_feed_it():
    import jittor as jt

    def run(to):
        v = jt.array64(random_array(3))
        optimizer = bridge.attach(jt.optim.Adam([v], 0.125))
        for _ in range(3):
            loss = (bridge.convert(v * v, to) + bridge.convert(v, to)).sum()
            optimizer.backward(loss) if to == "jittor" else loss.backward()
            optimizer.step()
            v.sync()
        return v.numpy()

    assert_close(run("torch"), run("jittor"))


@with_frameworks
def test_attach_keeps_the_inputs_that_the_optimizer_was_given():
    jittor, calls = kit("jittor"), []
    v, extra = jittor.module.array64(np.ones(3)), jittor.module.array64(np.ones(3))
    optimizer = jittor.module.optim.SGD([v], 0.125)
    optimizer.set_input_into_param_group([extra])
    bridge.attach(bridge.attach(optimizer))
    hooked = extra * extra
    hooked.register_hook(lambda gradient: calls.append(1))
    optimizer.backward((hooked * v).sum())
    assert calls == [1]


@with_frameworks
def test_a_watch_adds_up_and_clears():
    v = kit("jittor").module.array64(random_array(3))
    watch = bridge.Watch([v])
    assert watch.gradients == [None]
    for _ in range(2):
        bridge.jittor2torch(v * v).sum().backward()
    assert_close(watch.gradients[0].numpy(), 4 * random_array(3))
    watch.clear()
    assert watch.gradients == [None]
    with pytest.raises(TypeError, match="floating-point variables, not int32"):
        bridge.Watch(kit("jittor").tensor(np.ones(3, "int32")))


@with_frameworks
def test_a_hand_written_update_must_stop_its_gradient():
    jittor, x = kit("jittor"), kit("torch").tensor(np.ones(3), trainable=True)
    v = jittor.module.array64(np.ones(3))

    def step(prepare):
        v.update(v - prepare(bridge.jittor_grad((bridge.torch2jittor(x) * v).sum(), v)))

    for _ in range(3):
        step(lambda gradient: gradient.stop_grad())
    assert_close(x.grad.numpy(), np.full(3, 1.0 + 0 - 1))
    assert_close(v.numpy(), np.full(3, -2.0))
    step(lambda gradient: gradient)
    with pytest.raises(RuntimeError, match=r"call stop_grad\(\) on a gradient"):
        bridge.jittor_grad((v * v).sum(), v)
