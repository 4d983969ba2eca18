"""The formulas of activations.toml."""

from __future__ import annotations

from tensorparity.adapters.formulas.rounding import fits_a_rounded_gate
