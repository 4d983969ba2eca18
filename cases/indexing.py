"""Reading and writing by index."""

from functools import partial

from tensorparity import constant, indices, mask, rearranges, shares_memory, tensor


def reads(call, reference, name, **inputs):
    rearranges(call, reference, name=f"Tensor.__getitem__-{name}", **inputs)


def take(x, index):
    return x[index]


def put(x, index, value):
    x[index] = value
    return x


PAST_THE_END = dict(x=tensor("3"), index=constant([0, 5], "int64"))
reads("x[index]", take, "integer", x=tensor("m n"), index=0, also=[dict(index=-1)], invalid=[dict(index=3)])
reads("x[0]", lambda x: x[0], "element", x=tensor("n"))
reads("x[1:, ::2]", lambda x: x[1:, ::2], "slices", x=tensor("m n"))
reads("x[..., None, -1]", lambda x: x[..., None, -1], "ellipsis", x=tensor("m n"))
reads("x[index]", take, "tensor", x=tensor("n"), index=indices("k", below="n"), invalid=[PAST_THE_END])
reads("x[index]", take, "mask", x=tensor("m n"), index=mask("m n"))

writes = partial(rearranges, api="torch.Tensor.__setitem__", writes=True, x=tensor("m n"))
writes("x[0] = y; x", lambda x, y: put(x, 0, y), name="Tensor.__setitem__-row", y=tensor("n"))
writes(
    "x[index] = 1; x", lambda x, index: put(x, index, 1), name="Tensor.__setitem__-mask", index=mask("m n")
)

shares_memory("x[:]", True, x=tensor("m n"))
