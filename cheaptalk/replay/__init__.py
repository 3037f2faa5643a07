"""Watching recorded matches."""
