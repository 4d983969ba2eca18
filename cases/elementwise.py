"""Functions of one tensor."""

import numpy as np

from tensorparity import ALL, EXACT, NUMBERS, POSITIVE, ROUNDED, unary

unary("torch.exp(x)", np.exp, dtypes=ALL)
unary("torch.log(x)", np.log, domain=POSITIVE, dtypes=ALL)
unary("torch.sqrt(x)", np.sqrt, domain=POSITIVE, dtypes=ALL, tolerance=ROUNDED)
unary("torch.abs(x)", np.abs, dtypes=NUMBERS, tolerance=EXACT)
unary("torch.round(x)", np.round, dtypes=NUMBERS, tolerance=EXACT)
unary("torch.floor(x)", lambda x: x if x.dtype.kind == "i" else np.floor(x), dtypes=NUMBERS, tolerance=EXACT)
unary("-x", np.negative, dtypes=NUMBERS, tolerance=EXACT)
