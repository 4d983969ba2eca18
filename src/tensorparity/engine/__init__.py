"""Targets, workers, trials and the catalogue: all that the suite, `audit` and `check_port` share."""
