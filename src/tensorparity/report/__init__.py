"""Turns stored results into tables, pages and scripts. It needs no framework."""
