"""Deciding what is left to do, and doing it in parallel."""
