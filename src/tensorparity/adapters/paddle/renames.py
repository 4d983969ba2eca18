"""PyTorch names that need only another name here."""

RENAMES: dict[str, str] = {}
