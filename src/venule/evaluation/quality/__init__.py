"""Scoring the quality models."""
