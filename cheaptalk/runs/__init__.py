"""Training, evaluating and saving runs."""
