"""Comparing runs, and writing the comparison as tables, figures and data."""
