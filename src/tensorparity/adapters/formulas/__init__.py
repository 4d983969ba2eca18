"""Helpers that the known-difference files of several frameworks import."""
