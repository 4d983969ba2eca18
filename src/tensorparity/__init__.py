"""Runs the same PyTorch call in several frameworks, and shows where the answers part."""
