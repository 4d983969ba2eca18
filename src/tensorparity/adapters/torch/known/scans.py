"""The formulas of scans.toml."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.adapters.formulas.rounding import fits_a_gradient_in_log_space
from tensorparity.core.values import Array
