"""The formulas of network.toml."""

from __future__ import annotations

from tensorparity.adapters.formulas.normalisation import Norm, squares_overflow
from tensorparity.adapters.formulas.rounding import where_terms_of_a_sum_overflow
