"""The time and the peak memory of auditing a model of examples/train_step.py."""

import sys
from pathlib import Path

from speed import measure

SCRIPT = Path(__file__).parents[1] / "examples" / "train_step.py"
audit = measure("audit", str(SCRIPT), "--", *sys.argv[1:])
print(f"{' '.join(sys.argv[1:])}: {audit.seconds:.0f} s, {audit.tree_mb:.0f} MB")
