"""Runs programs in a framework's own process. That process needs only NumPy and its adapter."""
