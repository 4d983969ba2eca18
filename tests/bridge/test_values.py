import math

import numpy as np
import pytest
from bridge.kits import FRAMEWORKS, PAIRS, kit, random_array, with_frameworks
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tensorparity import bridge

pairs = pytest.mark.parametrize(("source", "destination"), PAIRS)
dlpack_pairs = pytest.mark.parametrize(("source", "destination"), [("torch", "paddle"), ("paddle", "torch")])
EVERYWHERE = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64"]


@pairs
@with_frameworks
def test_any_bits_arrive_with_their_dtype_and_shape(source, destination):
    a, b = kit(source), kit(destination)
    dtypes = list(EVERYWHERE)
    if "jittor" not in (source, destination):
        dtypes += ["complex64", "complex128"]
    if "paddle" not in (source, destination):
        dtypes += ["uint16", "uint32", "uint64"]

    # Random bytes hold NaN payloads, subnormals and integers past 2**53.
    @seed(0)
    @settings(max_examples=15, deadline=None, database=None)
    @given(st.lists(st.integers(0, 3), max_size=4).map(tuple), st.integers(0, 255))
    def check(shape, bytes_seed):
        for dtype in dtypes:
            size = math.prod(shape) * (2 if dtype == "bfloat16" else np.dtype(dtype).itemsize)
            generator = np.random.default_rng(bytes_seed)
            raw = generator.integers(0, 2 if dtype == "bool" else 256, size, dtype="uint8").tobytes()
            result = getattr(bridge, f"{source}2{destination}")(a.from_bytes(raw, dtype, shape))
            expected_shape = (shape or (1,)) if "jittor" in (source, destination) else shape
            assert (b.dtype(result), tuple(result.shape), b.to_bytes(result)) == (dtype, expected_shape, raw)

    check()


@pytest.mark.parametrize("dtype", ["float8_e4m3fn", "float8_e5m2"])
@with_frameworks
def test_float8_survives_paddle(dtype):
    torch, paddle = kit("torch"), kit("paddle")
    there = paddle.take(torch.from_bytes(bytes(range(256)), dtype, (256,)))
    back = torch.take(there)
    assert (paddle.dtype(there), torch.dtype(back), torch.to_bytes(back)) == (dtype, dtype, bytes(range(256)))


@pairs
@pytest.mark.parametrize("trainable", [False, True])
@with_frameworks
def test_views_arrive_as_they_read(source, destination, trainable):
    a, b = kit(source), kit(destination)
    array = random_array(4, 6)
    x = a.tensor(array, trainable)
    views = [(x[1:3], array[1:3]), (x[:, 1::2], array[:, 1::2]), (x.transpose(1, 0), array.T)]
    views.append((x[:1].expand([3, 6]), array[[0, 0, 0]]))
    if source == "paddle":
        views += [(x[:, ::-1], array[:, ::-1]), (x[:1][::-1], array[:1]), (x[::-1][:1], array[3:])]
    results = b.take([view for view, _ in views])
    for result, (_, expected) in zip(results, views, strict=True):
        np.testing.assert_array_equal(b.numpy(result), expected, strict=True)
    if trainable:
        b.backward(results[1].sum())
        np.testing.assert_array_equal(a.gradient(x), np.tile([0.0, 1.0], (4, 3)))


@with_frameworks
def test_lazy_conjugation_and_negation_are_applied():
    import torch

    conjugate = torch.tensor([1 + 2j]).conj()
    assert conjugate.imag.is_neg()
    assert bridge.torch2paddle(conjugate).numpy().tolist() == [1 - 2j]
    assert bridge.torch2paddle(conjugate.imag).numpy().tolist() == [-2]
    assert bridge.torch2jittor(conjugate.imag).numpy().tolist() == [-2]


@pairs
@with_frameworks
def test_memory_is_shared_only_by_dlpack_and_without_a_gradient(source, destination):
    a, b = kit(source), kit(destination)
    plain, trainable = a.tensor(np.zeros(3)), a.tensor(np.zeros(3), trainable=True)
    results = [b.take(plain), b.take(plain, no_gradient=False), b.take(trainable)]
    b.backward(results[2].sum())
    with a.module.no_grad():
        plain[0] = trainable[0] = 7.0
    assert a.numpy(plain)[0] == a.numpy(trainable)[0] == 7
    shared = "jittor" not in (source, destination)
    assert [b.numpy(each)[0] for each in results] == [7 if shared else 0, 0, 0]


@dlpack_pairs
@with_frameworks
def test_shared_memory_outlives_its_source(source, destination):
    a, b = kit(source), kit(destination)
    result = b.take(a.tensor(np.full(1000, 3.0)))
    for _ in range(10):
        a.tensor(np.zeros(1000))
    assert (b.numpy(result) == 3).all()


@with_frameworks
def test_what_the_destination_cannot_hold_is_refused():
    import paddle
    import torch

    with pytest.raises(TypeError, match=r"jittor cannot hold a complex64 .* real and imaginary"):
        bridge.torch2jittor(torch.ones(2, dtype=torch.complex64))
    with pytest.raises(TypeError, match="paddle cannot hold a uint16"):
        bridge.torch2paddle(torch.ones(2, dtype=torch.uint16))
    with pytest.raises(ValueError, match="paddle holds at most 9 dimensions, not 10"):
        bridge.torch2paddle(torch.ones([1] * 10))
    with pytest.raises(ValueError, match="jittor holds at most 10 dimensions, not 11"):
        bridge.torch2jittor(torch.ones([1] * 11))
    assert bridge.torch2paddle(torch.ones([1] * 9)).ndim == 9
    assert bridge.torch2jittor(torch.ones([1] * 10)).ndim == 10
    with pytest.raises(TypeError, match="only dense"):
        bridge.torch2paddle(torch.eye(2).to_sparse())
    with pytest.raises(TypeError, match="only dense"):
        bridge.paddle2torch(paddle.eye(2).to_sparse_coo(2))
    with pytest.raises(ValueError, match="unsupported device 'meta'"):
        bridge.torch2paddle(torch.ones(2, device="meta"))


@pairs
@with_frameworks
def test_a_device_is_honoured_or_refused(source, destination):
    a, b = kit(source), kit(destination)
    x = a.tensor(np.ones(2))
    assert b.numpy(b.take(x, device="cpu")).tolist() == [1, 1]
    with pytest.raises((RuntimeError, ValueError), match=r"(cuda:|gpu:|card )99"):
        b.take(x, device=99)
    if destination == "jittor":
        with pytest.raises(RuntimeError, match="use_cuda is 0"):
            b.take(x, device="cuda")


@pairs
@with_frameworks
def test_a_batch_keeps_its_form_and_converts_each_tensor_once(source, destination):
    a, b = kit(source), kit(destination)
    (third,) = set(FRAMEWORKS) - {source, destination}
    x, array = a.tensor(np.ones(2)), np.ones(2)
    native, foreign = b.tensor(np.ones(2)), kit(third).tensor(np.ones(2))
    batch = {"pair": (x, [x, "text"]), "array": array, "native": native, "foreign": foreign}

    result = getattr(bridge, f"{source}2{destination}")(batch)
    assert isinstance(result["pair"][0], type(native))
    assert result["pair"][0] is result["pair"][1][0]
    assert result["pair"][1][1] == "text"
    assert all(result[key] is batch[key] for key in ("array", "native", "foreign"))
    assert batch["pair"][1][0] is x
    assert isinstance(bridge.convert(batch, b.module)["foreign"], type(native))


@with_frameworks
def test_results_of_torch_max_keep_their_type():
    import paddle
    import torch

    original = torch.eye(2).max(dim=0)
    result = bridge.torch2paddle(original)
    assert type(result) is type(original)
    assert isinstance(result.indices, paddle.Tensor)


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="unknown framework 'jax'"):
        bridge.convert([], "jax")
    with pytest.raises(TypeError, match="no_gradient must be None, True or False, got 'cpu'"):
        bridge.torch2jittor([], "cpu")
    with pytest.raises(ValueError, match="guest and host are both torch"):
        bridge.wrap(abs, "torch", "torch")
    with pytest.raises(TypeError, match="a function or a layer, not str"):
        bridge.wrap("relu", "torch", "paddle")
    with pytest.raises(TypeError, match="attach takes a Jittor optimizer"):
        bridge.attach(object())
    with pytest.raises(TypeError, match="Watch takes Jittor variables"):
        bridge.Watch([1.0])
