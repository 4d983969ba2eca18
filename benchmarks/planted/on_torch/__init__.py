"""The real torch driver, with a bug planted in the framework."""
