"""Scoring models, and other tools' predictions, against labels."""
