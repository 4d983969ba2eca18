"""Operators, with broadcasting."""

import numpy as np

from tensorparity import ALL, DIVISOR, EXACT, NUMBERS, ROUNDED, binary, unary

binary("x + y", np.add, dtypes=ALL, tolerance=ROUNDED)
binary("x - y", np.subtract, dtypes=NUMBERS, tolerance=ROUNDED)
binary("x * y", np.multiply, dtypes=ALL, tolerance=ROUNDED)
binary("x / y", np.divide, dtypes=NUMBERS, tolerance=ROUNDED)
binary("x // y", np.floor_divide, y_domain=DIVISOR, dtypes=NUMBERS, tolerance=ROUNDED, gradient=False)
binary("x % y", np.remainder, y_domain=DIVISOR, dtypes=NUMBERS)
binary("x == y", np.equal, dtypes=ALL, tolerance=EXACT)
binary("x < y", np.less, dtypes=ALL, tolerance=EXACT)

unary("x + 3", lambda x: x + 3, name="Tensor.__add__-scalar", dtypes=NUMBERS, tolerance=ROUNDED)
unary("x * 0.5", lambda x: x * 0.5, name="Tensor.__mul__-scalar", dtypes=NUMBERS, tolerance=ROUNDED)
unary("x ** 2", np.square, name="Tensor.__pow__-scalar", dtypes=NUMBERS, tolerance=ROUNDED)
