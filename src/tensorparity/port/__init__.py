"""Checks a ported model against its original."""
