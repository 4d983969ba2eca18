"""Comparisons, and tests for special values."""

from functools import partial

import numpy as np

from tensorparity import ALL, EXACT, binary

compares = partial(binary, dtypes=("float32", "int64"), tolerance=EXACT)
compares("x == y", np.equal, dtypes=ALL)
compares("x != y", np.not_equal)
compares("x < y", np.less, dtypes=ALL)
compares("x <= y", np.less_equal)
compares("x > y", np.greater)
compares("x >= y", np.greater_equal)
