"""Training models. The only part of venule that imports torch."""
