"""Watching matches, playing them, and exporting them."""
