"""Jittor's kernels."""
