"""The real jittor driver, with a bug planted in the framework."""
