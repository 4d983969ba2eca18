"""What the formulas of several known-difference files share, and the types of the names that they read."""

from collections.abc import Callable, Mapping
from typing import Any

from tensorparity.core.values import Array

Facts = Mapping[str, Any]
Inputs = Mapping[str, Array]
Lookup = Callable[..., Any]  # `argument`, `arg`, `reference` and `cast`
