"""Decides whether what a framework did is right, and whether a known difference explains it."""
