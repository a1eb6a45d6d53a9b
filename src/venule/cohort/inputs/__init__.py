"""What a user gives: files, a manifest, corrections and verdicts."""
