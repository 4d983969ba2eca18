"""The catalogue. Each file is one family, and is loaded by path."""
