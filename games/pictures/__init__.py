"""A picture for each built-in game. Each module has a `draw(frame)`, and holds no rules."""
