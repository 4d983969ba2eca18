"""Paddle's kernels."""
