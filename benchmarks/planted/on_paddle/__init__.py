"""The real paddle driver, with a bug planted in the framework."""
