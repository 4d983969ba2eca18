"""The formulas of norms.toml."""

from __future__ import annotations

from tensorparity.adapters.formulas.rounding import fits_an_expanded_square
from tensorparity.adapters.formulas.rows import of_input, squared_lengths
