"""The built-in agents and learners."""
