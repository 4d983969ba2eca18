"""The formulas of library.toml."""

from typing import Any

import numpy as np
from scipy import special

from tensorparity.adapters.formulas import Lookup
from tensorparity.adapters.formulas.normalisation import Norm, squares_overflow
from tensorparity.core.values import Array


def with_the_gate_rounded(api: str, x: Array, argument: Lookup, cast: Lookup) -> Any:
    value, gate = np.split(x, 2, argument("dim", 1, -1)) if api == "F.glu" else (x, x)
    return value * cast(special.expit(gate))
