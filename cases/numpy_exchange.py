"""NumPy arrays in and out: whether the dtype is kept, and whether memory is shared."""

from functools import partial

from tensorparity import ALL, EXACT, array, numpy_result, operation, scenario, tensor

exchanges = partial(operation, dtypes=ALL, tolerance=EXACT, gradient=False, zero_d=True)
probes = partial(scenario, aspect="aliasing", tolerance=EXACT, needs="cpu")


def same(x):
    return x


# The constructor reads a 0-d integer array as a size.
exchanges(
    "torch.Tensor(x)", same, x=array("m n"), name="Tensor-array", dtype="float32", lives="cpu", zero_d=False
)
exchanges("torch.tensor(x)", same, x=array("m n"), name="tensor-array")
exchanges(
    "torch.tensor(x.T)", lambda x: x.T, x=array("m n"), name="tensor-transposed-array", dtypes=("float32",)
)
exchanges("torch.as_tensor(x)", same, x=array("m n"), name="as_tensor-array")
exchanges("torch.from_numpy(x)", same, x=array("m n"), lives="cpu")
exchanges("x.numpy()", same, x=tensor("m n"), dtype=numpy_result, needs="cpu")


@probes("torch.from_numpy", lambda x: x * 0 + 9, x=array("m n"))
def from_numpy_shares_memory(torch, x):
    result = torch.from_numpy(x)
    x[...] = 9
    return result


@probes("torch.as_tensor", lambda x: x * 0 + 9, x=array("m n"))
def as_tensor_shares_an_array(torch, x):
    result = torch.as_tensor(x)
    x[...] = 9
    return result


@probes("torch.Tensor", lambda x: x * 0 + 9, x=array("m n"))
def float32_array_is_shared_by_the_constructor(torch, x):
    result = torch.Tensor(x)
    x[...] = 9
    return result


@probes("torch.tensor", same, x=array("m n"))
def tensor_copies_an_array(torch, x):
    result = torch.tensor(x)
    x[...] = 9
    return result


@probes("torch.Tensor.numpy", lambda x: x * 0 + 9, x=tensor("m n"))
def numpy_shares_memory(torch, x):
    x.numpy()[...] = 9
    return x
