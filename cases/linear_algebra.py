"""Products of matrices."""

import numpy as np

from tensorparity import NUMBERS, operation, tensor

MATRICES = dict(x=tensor("m k"), y=tensor("k n"), invalid=[dict(x=tensor("2 3"), y=tensor("2 3"))])
OTHER_RANKS = [
    dict(x=tensor("k"), y=tensor("k")),
    dict(x=tensor("m k"), y=tensor("k")),
    dict(x=tensor("k"), y=tensor("k n")),
    dict(x=tensor("b m k"), y=tensor("k n")),
    dict(x=tensor("b m k"), y=tensor("b k n")),
]
operation("torch.matmul(x, y)", np.matmul, **MATRICES, also=OTHER_RANKS, dtypes=NUMBERS, method=True)
operation("x @ y", np.matmul, **MATRICES)
