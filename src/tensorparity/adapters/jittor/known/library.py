"""The formulas of library.toml."""

from tensorparity.adapters.formulas.normalisation import Norm, squares_overflow
