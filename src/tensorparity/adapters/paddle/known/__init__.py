"""Known differences. Each Python file holds the longer formulas of the TOML file of its name."""
