"""Runs the catalogue on its targets, and records what happened."""
