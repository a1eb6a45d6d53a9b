"""Training the quality models."""
