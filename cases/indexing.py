"""Reading and writing by index."""

from functools import partial

import numpy as np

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

reads_floats = partial(reads, x=tensor("m n"), dtypes=("float32",))
FROM_THE_END = dict(x=tensor("m+3 3"), index=constant([-1, 0], "int64"))
reads_floats("x[index]", take, "rows", index=indices("k", below="m"))
reads_floats("x[:, index]", lambda x, index: x[:, index], "columns", index=indices("k", below="n"))
reads_floats("x[[0, 1, 0]]", lambda x: x[[0, 1, 0]], "list", x=tensor("m+2 n"))
reads_floats("x[1, index]", lambda x, index: x[1, index], "negative", **FROM_THE_END)
reads_floats("x[index]", take, "row-mask", index=mask("m"), invalid=[dict(x=tensor("3 2"), index=mask("2"))])
BOUNDS = [dict(start=-2, stop=99), dict(start=-99, stop=-1), dict(start=3, stop=1)]
reads_floats(
    "x[:, start:stop]", lambda x, start, stop: x[:, start:stop], "bounds", start=1, stop=3, also=BOUNDS
)
PAIRS = dict(rows=indices("k", below="m"), columns=indices("k", below="n"))
reads_floats("x[rows, columns]", lambda x, rows, columns: x[rows, columns], "pairs", **PAIRS)
reads_floats(
    "x[:, rows, :, columns]",
    lambda x, rows, columns: x[:, rows, :, columns],
    "apart",
    x=tensor("2 m 3 n"),
    **PAIRS,
)

writes = partial(rearranges, api="torch.Tensor.__setitem__", writes=True, x=tensor("m n"))
writes("x[0] = y; x", lambda x, y: put(x, 0, y), name="Tensor.__setitem__-row", y=tensor("n"))
writes(
    "x[index] = 1; x", lambda x, index: put(x, index, 1), name="Tensor.__setitem__-mask", index=mask("m n")
)
writes_floats = partial(writes, dtypes=("float32",))
writes_floats(
    "x[:, 1:] = y; x",
    lambda x, y: put(x, np.s_[:, 1:], y),
    name="Tensor.__setitem__-broadcast",
    y=tensor("m 1"),
)
# Where an index repeats, PyTorch does not say which write wins.
DISTINCT = dict(index=indices("k", below="m", distinct=True), value=tensor("k n"))
writes_floats("x[index] = value; x", put, name="Tensor.__setitem__-tensor", **DISTINCT)
writes_floats(
    "x[1, index] = 9; x",
    lambda x, index: put(x, (1, index), 9),
    name="Tensor.__setitem__-negative",
    **FROM_THE_END,
)
writes_floats(
    "x[1][0] = 0; x", lambda x: put(x, (1, 0), 0), name="Tensor.__setitem__-chained", x=tensor("m+2 n+1")
)

shares_memory("x[:]", True, x=tensor("m n"))
