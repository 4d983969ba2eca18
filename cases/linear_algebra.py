"""Products of matrices."""

import numpy as np

from tensorparity import NUMBERS, operation, tensor

MISFITS = [dict(x=tensor("2 3"), y=tensor("2 3")), dict(x=tensor("2 3"), y=tensor("1"))]
MATRICES = dict(x=tensor("m k"), y=tensor("k n"), invalid=MISFITS)
OTHER_RANKS = [
    dict(x=tensor("k"), y=tensor("k")),
    dict(x=tensor("m k"), y=tensor("k")),
    dict(x=tensor("k"), y=tensor("k n")),
    dict(x=tensor("b m k"), y=tensor("k n")),
    dict(x=tensor("b m k"), y=tensor("b k n")),
    dict(x=tensor("k"), y=tensor("b k n")),
    dict(x=tensor("b 1 m k"), y=tensor("2 k n")),
]
operation("torch.matmul(x, y)", np.matmul, **MATRICES, also=OTHER_RANKS, dtypes=NUMBERS, method=True)
operation("x @ y", np.matmul, **MATRICES)
